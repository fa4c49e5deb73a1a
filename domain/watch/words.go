package watch

import (
	"strings"

	"docket/domain"
	"docket/domain/change"
)

// Action is what a tool call or a command asks for.
type Action string

// The values are those of the tools' action field.
const (
	ToArm    Action = "arm"
	ToShow   Action = "status"
	ToCancel Action = "cancel"
)

// Order is an action, and the change that it names if it names one.
type Order struct {
	Action Action
	Change *change.Ref
}

// ParseOrder reads a command's arguments.
func ParseOrder(text string) (Order, error) {
	order, words := Order{Action: ToArm}, strings.Fields(text)
	if len(words) > 0 {
		if action, err := ParseAction(words[0]); err == nil {
			order.Action, words = action, words[1:]
		}
	}
	if len(words) == 0 {
		return order, nil
	}
	ref, err := parseChange(words)
	order.Change = &ref
	return order, err
}

// ParseAction reads an action. None means arm.
func ParseAction(text string) (Action, error) {
	switch action := Action(strings.ToLower(strings.TrimSpace(text))); action {
	case "":
		return ToArm, nil
	case ToArm, ToShow, ToCancel:
		return action, nil
	}
	return "", domain.Refuse("bad-action", "%q is not an action. Use arm, status or cancel.", text)
}

// parseChange reads a link, or a host, project and number. Those are Gerrit's
// unless a kind comes first, and may be followed by a worktree, lease and head,
// which older instructions give and nothing needs.
func parseChange(words []string) (change.Ref, error) {
	if len(words) == 1 && strings.Contains(words[0], "/") {
		return change.ParseLink(words[0])
	}
	kind := change.Gerrit
	if named := change.Kind(strings.ToLower(words[0])); named.Valid() {
		kind, words = named, words[1:]
	}
	if len(words) != 3 && len(words) != 6 {
		return change.Ref{}, domain.Refuse("bad-words", "Those words name no change.")
	}
	return change.NewRef(kind, words[0], words[1], words[2])
}
