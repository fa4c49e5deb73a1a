package domain_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"docket/domain"
	"docket/projections"
)

func TestEveryStringOfEveryEventIsMarked(t *testing.T) {
	for name, shape := range projections.Catalog() {
		for _, field := range unmarked(shape, name, "") {
			t.Errorf(`%s needs the tag log:"text" if it is free text, or else log:"name"; see domain.Mark`, field)
		}
	}
}

func unmarked(shape reflect.Type, path string, mark domain.Mark) (fields []string) {
	opaque := shape == reflect.TypeFor[json.RawMessage]() || shape.Kind() == reflect.Interface || shape.Kind() == reflect.Array
	switch kind := shape.Kind(); {
	case mark == domain.Name:
	case opaque, mark != "" && mark != domain.Text && mark != domain.Command, mark == "" && shape == reflect.TypeFor[string]():
		return []string{path}
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		return unmarked(shape.Elem(), path, mark)
	case kind == reflect.Struct:
		for field := range shape.Fields() {
			if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				fields = append(fields, unmarked(field.Type, path+"."+field.Name, domain.MarkOf(field, mark))...)
			}
		}
	}
	return fields
}

type part struct {
	ID    string   `log:"name"`
	Lines []string `log:"text"`
}

type sample struct {
	part
	Forgotten string
	Path      domain.Path
	Next      *part
	ByName    map[string]part
}

func (sample) Type() string { return "sample" }

func newSample(name, text string) sample {
	p := func() part { return part{name, []string{text}} }
	return sample{p(), text, domain.Path(name), new(p()), map[string]part{"key": p()}}
}

func TestRewriteFollowsTheMarksAndLeavesTheOriginal(t *testing.T) {
	original := newSample("x", "x")
	got := domain.Rewrite(original, func(_ string, mark domain.Mark) string { return string(mark) })
	if diff := cmp.Diff([]any{newSample("name", "text"), newSample("x", "x")}, []any{got, original}, cmp.AllowUnexported(sample{})); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"sample.Forgotten"}, unmarked(reflect.TypeFor[sample](), "sample", "")); diff != "" {
		t.Error(diff)
	}
}
