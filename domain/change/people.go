package change

import (
	"strings"
	"time"
)

// User is an account on a forge.
type User struct {
	ID    int64  `json:"id"`
	Login string `json:"login" log:"name"`
}

// Access is what a forge says about an account's place in a repository.
type Access struct {
	Write Confirmation
	// Bot says that the account is a program's. A bot may well have write access.
	Bot bool
}

// Confirmation is a forge's answer to a question that it may decline.
type Confirmation string

// The answers.
const (
	Yes         Confirmation = "yes"
	No          Confirmation = "no"
	Unconfirmed Confirmation = "unconfirmed"
)

// Confirm turns an answer that the forge did give into a Confirmation.
func Confirm(yes bool) Confirmation {
	if yes {
		return Yes
	}
	return No
}

// ReviewRequest asks one account or one team for a review.
type ReviewRequest struct {
	Reviewer User   `json:"reviewer,omitzero"`
	Team     string `json:"team,omitempty" log:"name"`
	// CodeOwner says that the forge asked because of a CODEOWNERS file.
	CodeOwner bool `json:"codeOwner,omitempty"`
	// By and Time are zero if the forge does not say.
	By   User      `json:"by,omitzero"`
	Time time.Time `json:"time,omitzero"`
}

// ByName reports whether someone picked this very reviewer.
func (r ReviewRequest) ByName() bool { return r.Team == "" && !r.CodeOwner }

// Asks reports whether it is for a login, or for a team given as "organization/team".
func (r ReviewRequest) Asks(name string) bool {
	if _, team, isTeam := strings.Cut(name, "/"); isTeam {
		return strings.EqualFold(r.Team, team)
	}
	return strings.EqualFold(r.Reviewer.Login, name)
}
