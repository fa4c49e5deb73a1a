package prflow

import (
	"slices"
	"strings"

	"docket/domain/change"
	"docket/domain/step"
)

// reviewRequests asks the user's reviewers once the request is ready, and each objector
// once their objection is fixed. Each has a step, so that one bad name stops no other.
func (f Flow) reviewRequests(o Observe) (steps []step.Step) {
	if f.Window == nil || f.Seen.Draft {
		return nil
	}
	names := slices.DeleteFunc(f.Settings.reviewers(), func(name string) bool {
		return slices.ContainsFunc(o.Snapshot.Reviews, func(r change.Review) bool { return strings.EqualFold(r.Author.Login, name) })
	})
	for _, r := range f.Reviews {
		fixed := r.Commit != "" && !f.Head.Is(r.Commit) && len(f.OpenComments()) == 0 && !f.Work.Unpublished
		if r.Verdict == change.ChangesRequested && r.Role == Writer && fixed {
			names = append(names, r.Author.Login)
		}
	}
	for _, name := range names {
		awaited := slices.ContainsFunc(o.Snapshot.Awaited, func(r change.ReviewRequest) bool { return r.Asks(name) })
		if !awaited && !strings.EqualFold(name, o.Self.Login) {
			steps = append(steps, step.Step{AskReview: &step.AskReview{Subject: f.subject(), Reviewers: []string{name}}})
		}
	}
	return steps
}

// askKey differs for each review of theirs.
func (f Flow) askKey(name string) string {
	key := "ask " + strings.ToLower(name)
	if i := slices.IndexFunc(f.Reviews, func(r Reviewed) bool { return strings.EqualFold(r.Author.Login, name) }); i >= 0 {
		key += " " + f.Reviews[i].ID
	}
	return key
}

func (s Settings) reviewers() (names []string) {
	for _, name := range s.Reviewers {
		if name = strings.TrimPrefix(strings.TrimSpace(name), "@"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// askedItself reports whether a request for a review is Docket's. The user has the same account.
func (f Flow) askedItself(r change.ReviewRequest, self change.User) bool {
	return (r.By == self || r.By == change.User{}) && slices.ContainsFunc(f.Asked, r.Asks)
}

// resolutions resolves, where the forge demands it, each thread whose last word is the
// agent's that it is fixed, and in which nothing holds the merge.
func (f Flow) resolutions(read change.Snapshot) (steps []step.Step) {
	if !read.MustResolve {
		return nil
	}
	seen := map[string]bool{"": true}
	for _, c := range slices.Backward(read.Comments) {
		last, known := f.Comment(c.ID)
		if !known || seen[c.Thread] { // Docket's own answers are not known.
			continue
		}
		seen[c.Thread] = true
		unsettled := slices.ContainsFunc(f.unsettled(), func(p Comment) bool { return p.Thread == c.Thread })
		if !c.Resolved && last.By == "answer" && last.Outcome == step.Fixed && !unsettled {
			last.Body = ""
			steps = append(steps, step.Step{Resolve: &step.Resolve{Subject: f.subject(), Comment: last.Comment}})
		}
	}
	return steps
}

// resolved lifts nothing. It lets the thread be known for a new comment if it is opened again.
func (f *Flow) resolved(comment string) {
	f.Comments = slices.Clone(f.Comments)
	if i := slices.IndexFunc(f.Comments, func(p Comment) bool { return p.ID == comment }); i >= 0 {
		f.Comments[i].By = "resolution"
	}
}

// takeResolution settles a comment whose thread is resolved. That lifts its hold only if it
// is the word of the comment's author or of the user, or the forge does not say whose it is.
func (d *decision) takeResolution(p Comment, by, self change.User) {
	dockets := (by == self || by == change.User{}) && slices.ContainsFunc(d.Comments, func(other Comment) bool {
		return other.Thread == p.Thread && d.Chores["resolve "+other.ID] > 0
	})
	if !dockets && (by == p.Author || by == self || by == change.User{}) {
		d.settle(p.ID, "resolution")
	} else if now, _ := d.Comment(p.ID); now.Open {
		d.emit(CommentSettled{Comment: p.ID, By: "resolution", Stands: true})
	}
}
