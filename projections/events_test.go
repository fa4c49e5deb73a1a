package projections_test

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"docket/projections"
)

func TestTheManualListsEveryEventAndField(t *testing.T) {
	documented, declared := map[string]string{}, map[string]string{}
	manual := string(must(os.ReadFile("../docs/events.md")))
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+\\.\\w+)` \\| .+ \\| (.+) \\|$").FindAllStringSubmatch(manual, -1) {
		documented[row[1]] = row[2]
	}
	for name, shape := range projections.Catalog() {
		declared[name] = cmp.Or(strings.Join(fields(shape), ", "), "none")
		if !shape.Implements(reflect.TypeFor[fmt.Stringer]()) {
			t.Errorf("%s has no String method for docket log", name)
		}
	}
	equal(t, documented, declared)
}

func fields(shape reflect.Type) (names []string) {
	for field := range shape.Fields() {
		switch name, _, optional := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "":
			names = append(names, fields(field.Type)...)
		case optional:
			names = append(names, name+"?")
		default:
			names = append(names, name)
		}
	}
	return names
}
