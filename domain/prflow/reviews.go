package prflow

import (
	"slices"
	"strings"

	"docket/domain/change"
	"docket/domain/step"
)

// maxText is how many characters of a comment or a check's summary are kept.
const maxText = 8000

// Strangers returns the authors of what is new in a snapshot, whose access
// Observe needs to know.
func (s State) Strangers(snapshot change.Snapshot, self change.User) []change.User {
	var users []change.User
	add := func(user change.User) {
		if user != self && !slices.Contains(users, user) {
			users = append(users, user)
		}
	}
	for _, p := range s.newComments(s.editions(snapshot.Comments)) {
		add(p.Author)
	}
	for _, r := range s.newReviews(snapshot) {
		add(r.Author)
	}
	return users
}

func (s State) newComments(comments []change.Comment) []change.Comment {
	known := map[string]bool{}
	for _, p := range s.Comments {
		known[p.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(comments), func(p change.Comment) bool { return known[p.ID] })
}

func (s State) newReviews(snapshot change.Snapshot) []change.Review {
	return slices.DeleteFunc(change.Standing(snapshot.Reviews), func(r change.Review) bool {
		return slices.ContainsFunc(s.Reviews, func(known Reviewed) bool {
			return known.Author == r.Author && known.ID == r.ID && known.Verdict == r.Verdict && known.Commit == r.Commit
		})
	})
}

func (d *decision) role(o Observe, author change.User) Role {
	access := o.Access[author]
	switch {
	case author == o.Self:
		return Writer
	case d.Settings.lists(author) && access.Write != change.Yes, access.Bot && access.Write == change.Yes:
		return Bot
	case access.Bot:
		return Outsider
	case access.Write == change.Yes:
		return Writer
	case access.Write == change.Unconfirmed:
		return Unconfirmed
	}
	return Outsider
}

func (d *decision) takeComments(o Observe) {
	for _, p := range d.newComments(o.Snapshot.Comments) {
		if step.MarkerIn(p, o.Self) == "" && strings.TrimSpace(p.Body) != "" {
			e := Commented{Comment: p, Role: d.role(o, p.Author), Digest: digest(p.Body), Stance: StanceOfComment(p.Body)}
			e.Body = clip(p.Body)
			d.emit(e)
		}
	}
	answers, read, edited := o.answers(), map[string]change.Comment{}, map[string]bool{}
	for _, p := range o.Snapshot.Comments {
		read[p.ID], edited[forgeID(p.ID)] = p, true
	}
	// Newest first, because an answer settles what came before it in its thread.
	for _, p := range slices.Backward(d.unsettled()) {
		switch now, present := read[p.ID]; {
		case p.Open && answers[step.Marker(p.ID)]:
			d.answered(p.ID, d.outcomeOf(p.ID))
		case !present:
			d.settle(p.ID, either(edited[forgeID(p.ID)], "edit", "deletion"))
		case now.Resolved && !d.mayFollowResolution(p):
			d.takeResolution(p, now.ResolvedBy, o.Self)
		}
	}
}

// unsettled returns the comments that await an answer, or hold the merge.
func (f Flow) unsettled() []Comment {
	return slices.DeleteFunc(slices.Clone(f.Comments), func(p Comment) bool { return !f.isUnsettled(p) })
}

func (f Flow) isUnsettled(p Comment) bool { return p.Open || p.holdsAt(f.Head) != "" }

// outcomeOf returns that of an answer which turned up after it was given up for lost.
func (f Flow) outcomeOf(comment string) step.Resolution {
	if steps := f.Sequence.Steps; len(steps) > 0 && steps[0].Answer != nil && steps[0].Answer.Comment.ID == comment {
		return steps[0].Answer.Outcome
	}
	return step.Unstated
}

// mayFollowResolution reports whether the comment turned up in a thread that had
// been resolved meanwhile. Forges leave a thread resolved when somebody replies.
func (f Flow) mayFollowResolution(p Comment) bool {
	return p.Resolved && slices.ContainsFunc(f.Comments, func(other Comment) bool { return other.Thread == p.Thread && !other.Resolved })
}

// answered settles a comment and those before it in its thread.
func (d *decision) answered(id string, outcome step.Resolution) {
	comment, _ := d.Comment(id)
	for _, p := range d.Comments {
		if p.Open && (p.ID == id || p.Thread != "" && p.Thread == comment.Thread) {
			d.emit(CommentSettled{Comment: p.ID, By: "answer", Outcome: outcome})
		}
		if p.ID == id {
			return
		}
	}
}

func (d *decision) settle(id, by string) {
	if comment, _ := d.Comment(id); d.isUnsettled(comment) {
		d.emit(CommentSettled{Comment: id, By: by})
	}
}

func (d *decision) takeReviews(o Observe, before State) {
	for _, r := range d.newReviews(o.Snapshot) {
		d.emit(Reviewed{Review: r, Role: d.role(o, r.Author), Relents: d.relents(r, o.Snapshot.Reviews)})
		if r.Verdict == change.Approved {
			d.settleByApproval(r, o.Snapshot.Reviews, before)
		}
	}
	standing := change.Standing(o.Snapshot.Reviews)
	for _, known := range d.Reviews {
		if !slices.ContainsFunc(standing, func(r change.Review) bool { return r.Author == known.Author }) {
			known.Verdict, known.Relents = change.Dismissed, false
			d.emit(known)
		}
	}
}

// takeSuperseded records the verdicts that were given and replaced between two reads.
func (d *decision) takeSuperseded(o Observe) {
	standing := change.Standing(o.Snapshot.Reviews)
	for _, r := range o.Snapshot.Reviews {
		replaced := slices.ContainsFunc(standing, func(last change.Review) bool { return last.Author == r.Author && last.ID != r.ID })
		known := slices.ContainsFunc(d.Reviews, func(seen Reviewed) bool {
			return seen.Author == r.Author && (seen.ID == r.ID || !r.Time.After(seen.Time))
		})
		if replaced && !known && r.Verdict != change.Dismissed {
			d.emit(Reviewed{Review: r, Role: d.role(o, r.Author)})
		}
	}
}

// relents reports whether a review is an approval that follows its author's request for changes.
func (f Flow) relents(review change.Review, all []change.Review) bool {
	objects := func(r change.Review) bool { return r.Author == review.Author && r.Verdict == change.ChangesRequested }
	return review.Verdict == change.Approved && (slices.ContainsFunc(all, objects) ||
		slices.ContainsFunc(f.Reviews, func(known Reviewed) bool {
			return objects(known.Review) || known.Relents && known.Author == review.Author
		}))
}

// settleByApproval settles the approval's own text and what its author is known
// to have written before it. Its comments on lines still want an answer, and
// what it says against merging stands. One of an older head lifts no hold.
func (d *decision) settleByApproval(approval change.Review, all []change.Review, before State) {
	current := d.Head.Is(approval.Commit) || approval.Commit == ""
	for _, p := range d.unsettled() {
		if p.holdsAt(d.Head) != "" && (!current || p.Stance == NotYet && (p.Review == approval.ID || p.Time.After(approval.Time))) {
			continue
		}
		_, seen := before.Comment(p.ID)
		// An edit keeps the comment's time, so only one seen before is known to be earlier.
		dated := seen || p.ID == forgeID(p.ID)
		earlier := p.Time.Before(approval.Time) || seen && p.Time.Equal(approval.Time) ||
			slices.ContainsFunc(all, func(r change.Review) bool { return r.ID == p.Review })
		if p.Author == approval.Author && dated && earlier && (p.Review != approval.ID || p.Path == "") {
			d.settle(p.ID, "approval")
		}
	}
}

func clip(text string) string { return clipTo(text, maxText, "\n[The rest is on the forge.]") }

func clipTo(text string, length int, ending string) string {
	if runes := []rune(text); len(runes) > length {
		return string(runes[:length]) + ending
	}
	return text
}
