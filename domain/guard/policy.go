package guard

import (
	"slices"
	"time"

	"docket/domain/command/classify"
)

// Verdict is what becomes of a command.
type Verdict int

// The verdicts.
const (
	// Pass lets it run and leaves no record.
	Pass Verdict = iota
	// Record lets it run and logs the ground.
	Record
	// Ask leaves it to the person.
	Ask
	// Block stops it.
	Block
)

// Ground is why a command ran or was stopped without a question. Its values
// are a stored format.
type Ground string

// The grounds.
const (
	UnderGrant Ground = "grant"
	InWarnMode Ground = "warn"
	AsRetry    Ground = "retry"
	AsJob      Ground = "background"
	InHerald   Ground = "herald"
	WithoutUI  Ground = "no-ui"
)

// RetryWindow is how long an approval outlasts its command: for one more run if
// the command failed, and for the background jobs that it left to start.
const RetryWindow = 60 * time.Second

// Situation is all that the policy weighs besides the acts.
type Situation struct {
	Mode  Mode
	HasUI bool
	// Herald is the mode of the Herald run in progress (commit, request or
	// full), or empty.
	Herald string
	// Grant is the PR flow's, or nil. Checkouts, by Act.Dir, matter only with one.
	Grant     *Grant
	Checkouts map[string]Checkout
	// Allowed holds the acts of the commands that were let through and are
	// still running. It is for judging what those commands then start.
	Allowed []classify.Act
	// Failed is when this very command was allowed by the person and failed.
	Failed, Now time.Time
	// Left is when a command that the person allowed returned, if it left this
	// one to start in the background.
	Left time.Time
}

// Decision is the policy's answer.
type Decision struct {
	Verdict Verdict
	Ground  Ground
	// Reason tells the model why it was blocked and what to do instead.
	Reason string
}

// Judge is the one policy that the guard, Herald and the PR flow share.
func Judge(acts []classify.Act, s Situation) Decision {
	for _, act := range acts {
		if reason := heraldObjection(act.Kind, s.Herald); reason != "" {
			return Decision{Verdict: Block, Ground: InHerald, Reason: reason}
		}
	}
	open := slices.DeleteFunc(slices.Clone(acts), func(act classify.Act) bool { return classify.AnyCovers(s.Allowed, act) })
	switch {
	case len(open) == 0 || s.Mode == Off:
		return Decision{Verdict: Pass}
	case !slices.ContainsFunc(open, func(act classify.Act) bool { return !s.Grant.Covers(act, s.Checkouts[act.Dir]) }):
		return Decision{Verdict: Record, Ground: UnderGrant}
	case s.Mode == Warning:
		return Decision{Verdict: Record, Ground: InWarnMode}
	case !s.HasUI:
		return Decision{Verdict: Block, Ground: WithoutUI, Reason: "Blocked by Docket. " + classify.Summary(acts) +
			" That needs the user's approval, and this session has no way to ask. Tell the user what you meant to run." + s.mergeAdvice(acts)}
	case s.recent(s.Left):
		return Decision{Verdict: Record, Ground: AsJob}
	case s.recent(s.Failed):
		return Decision{Verdict: Record, Ground: AsRetry}
	}
	return Decision{Verdict: Ask, Reason: "Blocked by Docket. " + classify.Summary(acts) +
		" The user did not allow it. Do not try it another way; ask them how to go on." + s.mergeAdvice(acts)}
}

func (s Situation) recent(t time.Time) bool { return !t.IsZero() && s.Now.Sub(t) <= RetryWindow }

func (s Situation) mergeAdvice(acts []classify.Act) string {
	if s.Grant == nil || !s.Grant.MayMerge || !slices.ContainsFunc(acts, func(act classify.Act) bool { return act.Kind == classify.MergeRequest }) {
		return ""
	}
	return " The PR flow merges its request itself once the checks and reviews allow."
}

func heraldObjection(kind classify.Kind, mode string) string {
	const prefix = "Blocked during this Herald run. "
	publishes := kind == classify.Push || kind == classify.ForcePush || kind == classify.CreateRequest
	switch {
	case mode == "":
		return ""
	case kind == classify.Commit && mode == "request":
		return prefix + "Its request mode makes no commits. The user can commit with /herald commit afterwards."
	case kind == classify.Commit:
		return prefix + "Propose commits with herald_propose_commits, and once the user approves, make them with herald_run_command."
	case publishes && mode == "commit":
		return prefix + "Its commit mode neither pushes nor opens requests. The user can do that with /herald request afterwards."
	case publishes:
		return prefix + "Propose the push and the request with herald_propose_request, and once the user approves, run them with herald_run_command."
	}
	return ""
}
