package step_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"docket/domain/step"
)

func TestEachFieldIsAKindThatIsStoredUnderItsName(t *testing.T) {
	for field := range reflect.TypeFor[step.Step]().Fields() {
		var made, read step.Step
		reflect.ValueOf(&made).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
		stored, _ := json.Marshal(made)
		if err := json.Unmarshal(stored, &read); err != nil || field.Tag.Get("json") != string(read.Kind())+",omitempty" {
			t.Errorf("%s is read as the kind %q: %v", stored, read.Kind(), err)
		}
	}
}

func TestAnUnknownKindIsNeitherReadNorAttempted(t *testing.T) {
	for _, stored := range []string{
		`{"teleport":{"target":"next"}}`, `{}`, `null`, `{"request":null}`, `{"kind":"retarget","request":{}}`, `{"commit":{},"push":{}}`,
	} {
		if err := json.Unmarshal([]byte(stored), new(step.Step)); !errors.Is(err, step.ErrUnknownKind) {
			t.Errorf("%s gave %v", stored, err)
		}
	}
	for _, s := range []step.Step{{}, {Commit: &step.Commit{}, Push: &step.Push{}}} {
		if events, err := (step.Sequence{Steps: []step.Step{s}}).Attempt(0); !errors.Is(err, step.ErrUnknownKind) {
			t.Errorf("%v gave %v and %v", s, events, err)
		}
	}
}
