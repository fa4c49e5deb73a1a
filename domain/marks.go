package domain

import (
	"cmp"
	"reflect"
)

// Mark says what a string in an event is. A field carries it as its log tag,
// which covers all that the field holds:
//
//	Branch  string `json:"branch" log:"name"`
//	Message string `json:"message" log:"text"`
//
// A string type of its own, such as Path or an enumeration, is a Name unless
// it is marked, and so is the key of a map.
type Mark string

const (
	// Name is what state is folded from, compared by or acted on: an id, a
	// branch, a path, a login, a digest. It is stored exactly as it is.
	Name Mark = "name"
	// Text is free text, which anything may have got into. Secrets are taken out
	// before it is stored, so no rule may compare it with its original.
	Text Mark = "text"
	// Command is Text that a shell runs, which shows more of it to be secret.
	Command Mark = "command"
)

// MarkOf returns the mark of a field that lies within one marked as outer.
func MarkOf(field reflect.StructField, outer Mark) Mark {
	if mark := field.Tag.Get("log"); mark != "" {
		return Mark(mark)
	}
	return outer
}

// Rewrite returns a copy of the event in which each string is what replace
// makes of it. A string without a mark counts as Text, so that it cannot leak.
func Rewrite(event Event, replace func(string, Mark) string) Event {
	return rewriter(replace).copyOf(reflect.ValueOf(event), "").Interface().(Event)
}

func markOfType(shape reflect.Type) Mark {
	if shape == reflect.TypeFor[string]() {
		return Text
	}
	return Name
}

type rewriter func(string, Mark) string

func (r rewriter) copyOf(original reflect.Value, mark Mark) reflect.Value {
	value := reflect.New(original.Type()).Elem()
	value.Set(original)
	r.rewrite(value, mark)
	return value
}

// rewrite changes value, but nothing that it shares with the original event.
func (r rewriter) rewrite(value reflect.Value, mark Mark) {
	switch kind := value.Kind(); {
	case value.IsZero():
	case kind == reflect.Struct:
		for field, inner := range value.Fields() {
			if field.IsExported() || field.Anonymous {
				r.rewrite(inner, MarkOf(field, mark))
			}
		}
	case kind == reflect.String:
		value.SetString(r(value.String(), cmp.Or(mark, markOfType(value.Type()))))
	case kind == reflect.Pointer:
		value.Set(r.copyOf(value.Elem(), mark).Addr())
	case kind == reflect.Slice:
		value.Set(reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value))
		for i := range value.Len() {
			r.rewrite(value.Index(i), mark)
		}
	case kind == reflect.Map:
		entries := reflect.MakeMapWithSize(value.Type(), value.Len())
		for key, inner := range value.Seq2() {
			entries.SetMapIndex(key, r.copyOf(inner, mark))
		}
		value.Set(entries)
	}
}
