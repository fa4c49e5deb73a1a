package projections

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/policy"
	"docket/domain/prflow"
)

// Who names the user of the event's session, in an inert phrase.
func (e Entry) Who() string { return Name(e.User, e.Login, "") }

// from names the user after a permission of theirs, if the log can.
func (e Entry) from() string {
	if e.User == "" || !slices.Contains([]string{herald.Approved{}.Type(), prflow.Granted{}.Type(), prflow.Ordered{}.Type(), policy.Permitted{}.Type()}, e.Type) {
		return ""
	}
	return ", from " + e.Who()
}

// Name names a user as well as the log can: events of format 1 have at most an origin.
func Name(user, login, origin string) string {
	if user == "" && login == "" && origin != "" {
		return domain.OneLine("the user of " + origin)
	}
	if user != "" && login != "" {
		return domain.OneLine(user + " (@" + login + ")")
	} else if login != "" {
		return domain.OneLine("@" + login)
	}
	return domain.OneLine(cmp.Or(user, "the user"))
}

// Worker names the agent and its model, or is "" if the log has neither.
func Worker(agent, model string) string {
	if agent != "" && model != "" {
		return domain.OneLine(agent + " with " + model)
	}
	return domain.OneLine(strings.TrimSpace(agent + model))
}
