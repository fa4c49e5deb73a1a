package policy

import (
	"strings"

	"docket/domain"
	"docket/domain/command/classify"
)

// Mode is how strictly the guard acts.
type Mode string

// The modes. None of them lifts the blocks of a Herald run, or has a say over
// what Docket does itself.
const (
	// Guarding asks before every act.
	Guarding Mode = "guard"
	// Warning lets acts pass, and records and reports them.
	Warning Mode = "warn"
	// Off lets acts pass unremarked.
	Off Mode = "off"
)

// ParseMode reads the value of classify.ModeVariable. For a value that it does not
// know it returns Guarding, and an error to show.
func ParseMode(value string) (Mode, error) {
	switch mode := Mode(strings.ToLower(strings.TrimSpace(value))); mode {
	case Warning, Off:
		return mode, nil
	case "":
		return Guarding, nil
	default:
		return Guarding, domain.Refuse("unknown-guard-mode",
			"%s=%q is neither warn nor off, so the guard stays on. Correct it or unset it.", classify.ModeVariable, value)
	}
}
