package answer

import (
	"time"

	"docket/domain"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/policy"
	"docket/domain/prflow"
	"docket/projections"
)

// Approval is who allowed an act, and how.
type Approval struct {
	// How is reply, dialog, grant, session, rule, retry or background.
	How string `json:"how"`
	// User is a git identity, and Login the account on the forge. Either may be unknown.
	User  string `json:"user,omitempty"`
	Login string `json:"login,omitempty"`
	// Words are those of a reply, and Judge who found that they approve.
	Words string       `json:"words,omitempty"`
	Judge herald.Judge `json:"judge,omitempty"`
	// Rules are those that allowed it.
	Rules []string  `json:"rules,omitempty"`
	Time  time.Time `json:"time"`
	// Origin and Seq find the event.
	Origin string `json:"origin,omitempty"`
	Seq    int64  `json:"seq"`
}

const (
	byReply  = "reply"
	inDialog = "dialog"
)

// approvalBy returns the approval that an event is, or nil.
func approvalBy(e projections.Entry) *Approval {
	a := &Approval{How: inDialog, User: e.User, Login: e.Login, Time: e.Time, Origin: e.Origin, Seq: e.Seq}
	switch event := e.Event().(type) {
	case herald.Approved:
		if event.Judge == herald.ByRule || event.Judge == herald.ByModel {
			a.How, a.Words, a.Judge = byReply, event.Words, event.Judge
		}
	case prflow.Granted:
		a.How = string(policy.UnderGrant)
	case prflow.Ordered:
	case guard.Answered:
		if event.Answer != guard.Allowed {
			return nil
		}
	case guard.Passed:
		if event.Ground == policy.InWarnMode {
			return nil
		}
		if event.Ground != policy.Once {
			a.How = string(event.Ground)
		}
		for _, rule := range event.Rules {
			a.Rules = append(a.Rules, rule.String())
		}
	default:
		return nil
	}
	return a
}

// Who names the user in an inert phrase.
func (a Approval) Who() string { return projections.Name(a.User, a.Login, a.Origin) }

// Manner says in a few inert words how it was given.
func (a Approval) Manner() string {
	if a.How == byReply {
		return domain.OneLine("replying " + domain.Quote(a.Words))
	}
	words, known := map[string]string{
		inDialog: "in a dialog", string(policy.UnderGrant): "under a grant",
		string(policy.ForSession): "for the session", string(policy.ByRule): "by a rule", string(policy.AsRetry): "as a retry",
		string(policy.AsJob): "as a background job",
	}[a.How]
	if !known {
		words = "on the ground " + a.How
	}
	return domain.OneLine(words)
}

func (a Approval) String() string { return "allowed by " + a.Who() + ", " + a.Manner() }

// subject begins a sentence with the user of an event's session.
func subject(e projections.Entry) string {
	if e.User == "" && e.Login == "" {
		return "The user"
	}
	return e.Who()
}
