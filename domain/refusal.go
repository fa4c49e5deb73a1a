package domain

import (
	"errors"
	"fmt"
)

// Refusal is a rule saying no. Nothing was changed.
type Refusal struct {
	// Code is stable, for tests and programs.
	Code string
	// Reason names the cause and the next step, for a person or a model.
	Reason string
}

// Refuse returns a *Refusal whose reason is formatted as by fmt.Sprintf.
func Refuse(code, format string, args ...any) error {
	return &Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return r.Reason }

// RefusalCode returns the code of the refusal in err, or "" if it holds none.
func RefusalCode(err error) string {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Code
	}
	return ""
}
