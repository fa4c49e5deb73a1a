package guard

import (
	"slices"

	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/policy"
)

// blocked tells the model why a command was stopped without a question, and what
// to do instead.
func blocked(c *command, d policy.Decision, heraldMode string) string {
	switch d.Ground {
	case policy.InHerald:
		return "Blocked during this Herald run. " + heraldAdvice(d.Act.Kind, heraldMode)
	case policy.ByRule:
		return "Blocked by Docket. " + c.summary() + " A rule forbids that: " + domain.Some(d.Rules, 3) +
			". Do not try it another way or change the rule; tell the user."
	default:
		return "Blocked by Docket. " + c.summary() +
			" That needs the user's approval, and this session has no way to ask. Tell the user what you meant to run." + mergeAdvice(c) + claimAdvice(c)
	}
}

// notAllowed tells the model how a question ended.
func notAllowed(c *command, answered guard.Answered) string {
	const instead = " Do not try it another way. Go on with other work if there is any, and tell the user what is waiting for them."
	switch {
	case answered.Answer == guard.Unanswered:
		return "Not run. " + c.summary() + " Docket asked the user, and nobody was there to answer, which is not a refusal." + instead
	case answered.Answer == guard.Broken:
		return "Not run. " + c.summary() + " That needs the user's approval, and Docket's dialog failed: " + domain.OneLine(answered.Reason) + "." + instead
	case answered.Answer == guard.Withdrawn:
		return "Not run: it was stopped before the user answered."
	case answered.Reason != "":
		return "Blocked by Docket. " + c.summary() + " The user did not allow it, and said:\n" + domain.Fence(answered.Reason)
	}
	return "Blocked by Docket. " + c.summary() + " The user did not allow it. Do not try it another way; ask them how to go on." + mergeAdvice(c)
}

func mergeAdvice(c *command) string {
	if c.grant == nil || !c.grant.MayMerge || !slices.ContainsFunc(c.findings, func(f guard.Finding) bool { return f.Kind == classify.MergeRequest }) {
		return ""
	}
	return " The PR flow merges its request itself once the checks and reviews allow."
}

func claimAdvice(c *command) string {
	if !slices.ContainsFunc(c.findings, func(f guard.Finding) bool { return len(f.Unclaimed()) > 0 }) {
		return ""
	}
	return " It takes changes that may be the user's. pr_flow publish lists them, and commits those that you name as yours."
}

func heraldAdvice(kind classify.Kind, mode string) string {
	switch {
	case kind == classify.Commit && mode == "request":
		return "Its request mode makes no commits. The user can commit with /herald commit afterwards."
	case kind == classify.Commit:
		return "Propose commits with herald_propose_commits, and once the user approves, make them with herald_run_command."
	case mode == "commit":
		return "Its commit mode neither pushes nor opens requests. The user can do that with /herald request afterwards."
	}
	return "Propose the push and the request with herald_propose_request, and once the user approves, run them with herald_run_command."
}
