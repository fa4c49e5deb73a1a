package prflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/change"
)

// Clock writes a time, in its own zone, as every message of the flow does.
func Clock(t time.Time) string { return t.Format("2006-01-02 15:04:05 MST") }

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func list[T any](items []T, separator string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}

// SomeOf names the first few paths.
func SomeOf(paths []domain.Path) string {
	const few = 3
	names := list(paths[:min(len(paths), few)], ", ", domain.Path.String)
	return either(len(paths) > few, fmt.Sprintf("%s and %d more", names, len(paths)-few), names)
}

func (s Settings) String() string {
	names := func(label string, all []string) string {
		return either(len(all) > 0, "; "+label+" "+list(all, ", ", domain.OneLine), "")
	}
	return fmt.Sprintf("%s %g, %s %s, %s %s, %s %s%s%s", ReviewMinutes, s.ReviewMinutes, MergeMethod, s.MergeMethod,
		WaitForChecks, either(s.WaitForChecks, "on", "off"), AutoMerge, either(s.AutoMerge, "on", "off"),
		either(s.RequireApproval, ", "+RequireApproval+" on", "")+either(s.Unattended, ", "+Unattended+" on", ""),
		names("bots", s.Bots)+names("hold labels", s.HoldLabels)+names("reviewers", s.Reviewers))
}

func (e Switched) String() string   { return "PR flow switched " + either(e.On, "on", "off") }
func (e Declined) String() string   { return "PR flow not granted: " + e.Why }
func (e Configured) String() string { return "settings changed: " + e.Settings.String() }

func (e Held) String() string {
	return "put on hold by " + either(e.By == "agent", "the agent", "the user") + either(e.Why != "", ": "+e.Why, "")
}

func (e Released) String() string {
	if e.By == "flow" {
		return "the hold passed to the new flow"
	}
	return "the user lifted the hold" + either(e.Words != "", ": "+e.Words, "")
}

func (e Ordered) String() string {
	return fmt.Sprintf("the user decided to merge %s into %s%s", domain.ShortID(e.Head), e.Target,
		either(len(e.Despite) > 0, ", although "+list(e.Despite, "; ", Reason.String), ""))
}

func (e Granted) String() string {
	if e.Owner != "" {
		return fmt.Sprintf("granted by %s: commit and push %s, the branch of %s's %s", e.By, e.Branch, e.Owner, e.Repo.Kind.Noun())
	}
	return fmt.Sprintf("granted by %s: commit and push %s, update its %s%s%s", e.By, e.Branch, e.Repo.Kind.Noun(),
		either(e.Settings.AutoMerge, " and merge it into "+e.Destination()+either(e.Settings.Unattended, ", also unattended", ""), ", but not merge it"),
		either(e.CleanUp, ", and remove the branch once that has merged", ""))
}

func (e Planned) String() string {
	return "planned " + domain.Count(len(e.Steps), "step") + " under the grant"
}

func (e HandedOver) String() string {
	return "handed over to the user: " + list(e.Reasons, "; ", Reason.String)
}

func (e Reported) String() string {
	return fmt.Sprintf("report %d%s", e.Number, either(e.Wake, ", with work for the agent", ""))
}

func (e Relayed) String() string { return fmt.Sprintf("report %d is in the outbox", e.Number) }

func (e Ended) String() string {
	return fmt.Sprintf("flow and grant ended: %s%s", e.Why, either(e.Commit != "", " as "+domain.ShortID(e.Commit), ""))
}

func (e Observed) String() string {
	return fmt.Sprintf("the forge says: %s%s%s, %s", either(e.Draft, "draft, ", ""), either(e.Queued, "queued, ", ""),
		cmp.Or(e.Blocker, string(e.Mergeability)), domain.Count(len(e.Checks), "check"))
}

func (e Worked) String() string {
	out := slices.Concat(e.Entangled, e.KeptOut)
	return either(e.Unpublished || e.Rewritten || e.UsersCommits > 0, "the working tree has unpublished work", "the work is published") +
		either(len(out) > 0, "; left out: "+SomeOf(out), "") + either(len(e.Unclear) > 0, "; unclear: "+SomeOf(e.Unclear), "")
}

func (e Pushed) String() string {
	return "the head is now " + domain.ShortID(e.Head) + either(e.Foreign, ", pushed by someone else", "") + either(len(e.Same) > 0, ", the same change brought up to date", "")
}

func (e Readied) String() string { return "ready for review, says the " + e.By }
func (Redrafted) String() string { return "a draft again" }

func (e WindowStarted) String() string {
	return fmt.Sprintf("review window until %s (cause: %s)", Clock(e.End.UTC()), e.Cause)
}

func (e Reviewed) String() string {
	switch e.Verdict {
	case change.Approved:
		return e.Author.Login + " approved " + cmp.Or(domain.ShortID(e.Commit), "an unknown head")
	case change.ChangesRequested:
		return e.Author.Login + " requested changes"
	default:
		return "the review by " + e.Author.Login + " no longer stands"
	}
}

func (e Commented) String() string {
	return fmt.Sprintf("comment %s by %s%s", e.ID, e.Author.Login, either(e.Role == Outsider, ", who has no write access", ""))
}

func (e CommentSettled) String() string {
	return fmt.Sprintf("comment %s settled by %s%s", e.Comment, e.By, either(e.Outcome != "", " ("+string(e.Outcome)+")", ""))
}

func (e CheckFailed) String() string {
	return fmt.Sprintf("check %s failed on %s", e.Name, domain.ShortID(e.Head))
}

func (e Conflicted) String() string {
	return domain.ShortID(e.Head) + " must take in the target branch"
}
