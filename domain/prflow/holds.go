package prflow

import (
	"cmp"
	"slices"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
)

// maxWords is how many characters of what the user typed are kept.
const maxWords = 200

// Hold keeps the request from merging until the user lifts it. Before a flow
// has begun, it is for the next one.
type Hold Held

func (c Hold) decide(d *decision) error {
	if d.Held == nil {
		d.emit(Held{By: c.By, Why: domain.OneLine(clipTo(c.Why, maxWords, "…"))})
	}
	return nil
}

// Release lifts the hold. Only the user's own word may lead to it.
type Release Released

func (c Release) decide(d *decision) error {
	if d.Held != nil {
		d.emit(Released{By: c.By, Words: clipTo(c.Words, maxWords, "…")})
	}
	return nil
}

// holds lists the ways in which people have said "not yet".
func (f Flow) holds() (r reasons) {
	if held := f.Held; held != nil {
		r.add(true, "held", Person, "%s put it on hold%s", either(held.By == "agent", "the agent", "you"), either(held.Why != "", ": "+held.Why, ""))
	}
	for _, review := range f.Reviews {
		who := review.Author.Login
		r.addFor(who, review.Verdict == change.ChangesRequested, "changes-requested", Person,
			"%s requested changes, which stands until they approve or it is dismissed", who)
		r.addFor(who, review.Relents && !f.Head.Is(review.Commit), "stale-approval", Person,
			"%s requested changes and has approved only %s, not the present head", who, cmp.Or(domain.ShortID(review.Commit), "an unknown commit"))
	}
	for _, p := range f.Comments {
		if why := p.holdsAt(f.Head); why != "" {
			r.addFor(p.ID, true, "comment-holds", Person, "%s %s, which holds until they approve, resolve it or say to go ahead%s", p.Author.Login, why, p.link())
		}
	}
	for _, who := range f.Seen.Awaited {
		r.addFor(who, true, "review-awaited", Person, "%s was asked for a review and has not answered", who)
	}
	for _, label := range f.Seen.Labels {
		r.addFor(label, f.Settings.holdsBy(label), "label", Person, "it has the label %s", domain.Quote(label))
	}
	return r
}

func isHold(r Reason) bool {
	return slices.Contains([]string{"held", "changes-requested", "stale-approval", "comment-holds", "review-awaited", "label"}, r.Code)
}

// holdsAt says what the comment's author did that holds the merge of a head, if anything.
func (p Comment) holdsAt(head Head) string {
	switch {
	case p.Role == Outsider, p.Role == Bot, p.Lifted:
		return ""
	case p.Stance == NotYet:
		return "asked not to merge" + p.place(" on ")
	case p.Stance == GoAhead && p.Outcome != step.Wait, p.Open:
		return ""
	case p.Role == Unconfirmed:
		return "may have write access and left a comment" + p.place(" on ")
	case p.Outcome == step.Wait:
		return "left a comment" + p.place(" on ") + " that the agent says must be waited for"
	case p.Outcome == step.Unstated:
		return "left a comment" + p.place(" on ") + " whose answer gives no outcome"
	case p.Outcome == step.Fixed && head.Is(p.Head):
		return "left a comment" + p.place(" on ") + " that the agent calls fixed with no push since"
	}
	return ""
}

// lifts reports whether a comment is its author's go-ahead for an earlier one.
// One on a line speaks for its own thread only.
func (e Commented) lifts(earlier Comment) bool {
	return e.Stance == GoAhead && e.Author == earlier.Author && !e.Time.Before(earlier.Time) && (e.Path == "" || e.Thread == earlier.Thread)
}

// awaited returns who was asked by name for a review and has given neither one
// nor a go-ahead. Docket's own requests hold nothing.
func (f Flow) awaited(s change.Snapshot, self change.User) (logins []string) {
	for _, asked := range s.Awaited {
		answered := func(p change.Comment) bool {
			return p.Author == asked.Reviewer && !asked.Time.IsZero() && p.Time.After(asked.Time) && StanceOfComment(p.Body) == GoAhead
		}
		if asked.ByName() && !f.askedItself(asked, self) && !slices.ContainsFunc(s.Comments, answered) {
			logins = append(logins, asked.Reviewer.Login)
		}
	}
	return logins
}
