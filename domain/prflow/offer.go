package prflow

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/policy"
)

const (
	allow        = "Allow"
	allowNoMerge = "Allow, but leave merging to me"
	allowEarlier = "Allow, and include the earlier edits"
	// Deny is the one option that grants nothing.
	Deny = "Don't allow"
)

// Offer is a grant that has yet to be given, with all that it would publish.
type Offer struct {
	Begin
	NewBranch bool
	// Changed lists the files for the first commit, and Kept those with earlier edits.
	Changed, Kept []domain.Path
	// Unpushed counts the commits from before that a push would publish too.
	Unpushed int
	// Shared says that a new request would hold other people's commits.
	Shared bool
	// Refusal is why the forge will not merge by the method that is set, if that is known.
	Refusal string
}

// Topic returns a word for a branch's name, from the first file that changed.
func Topic(changed []domain.Path) string {
	stem := ""
	if len(changed) > 0 {
		stem, _, _ = strings.Cut(path.Base(string(changed[0])), ".")
	}
	return cmp.Or(Slug(stem), "change")
}

// Slug returns as much of a text as suits a branch's name, which may be nothing.
func Slug(text string) string {
	slug := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	return strings.TrimSuffix(slug[:min(len(slug), 30)], "-")
}

// Within narrows the offer to what the request's author and the rules leave of it,
// so that the question is true.
func (o Offer) Within(terms policy.Terms) Offer {
	always, unapproved := rulesOnMerging(terms)
	o.Settings.AutoMerge = o.Settings.AutoMerge && always == "" && o.Owner == ""
	o.Settings.Unattended = o.Settings.Unattended && o.Owner == ""
	o.CleanUp = o.NewBranch && o.Owner == ""
	o.Settings.RequireApproval = o.Settings.RequireApproval || unapproved != ""
	return o
}

// ByFlag grants the offer with nobody to ask, unless it holds a surprise.
func (o Offer) ByFlag() (Command, error) {
	o.By = "flag"
	switch {
	case o.NewBranch && o.Unpushed > 0:
		return nil, domain.Refuse("unpushed-commits", "A new branch would publish %s from before the session. Push them, or switch to a branch that is meant to hold them.",
			domain.Count(o.Unpushed, "commit"))
	case o.Shared:
		return nil, domain.Refuse("shared-branch", "A request from here would bring other people's commits into %s. Open it yourself, with the target that you mean, and run again.",
			domain.OneLine(o.Target))
	}
	return o.Begin, nil
}

// Question says what the grant is for.
func (o Offer) Question() string {
	if o.Owner != "" {
		return domain.OneLine(fmt.Sprintf("Let the PR flow commit to and push %s, the branch of %s's %s, without asking again?", o.Branch, o.Owner, o.Repo.Kind.Noun()))
	}
	acts := "commit to and push %s, and open a %s into %s"
	if o.Settings.AutoMerge {
		acts = "commit to and push %s, and open and merge a %s into %s"
	}
	if len(o.Below) > 0 {
		acts += " after " + o.Below[0].Request.Short()
	}
	return domain.OneLine(fmt.Sprintf("Let the PR flow "+acts+", without asking again%s?", o.Branch, o.Repo.Kind.Noun(), o.Destination(),
		either(o.Settings.Unattended, ", also while no agent is open", "")))
}

// Warnings name what it would publish besides the session's work, and what it cannot do.
func (o Offer) Warnings() []string {
	var s sentences
	s.say(o.Unpushed > 0, "The push also publishes %s that you have not pushed yet.", domain.Count(o.Unpushed, "commit"))
	s.say(o.Shared, "The request would also bring other people's commits into %s.", o.Target)
	s.say(o.Refusal != "", "The merge will fail with merge-method %s: %s.", o.Settings.MergeMethod, o.Refusal)
	return s
}

// Terms spells the grant out.
func (o Offer) Terms() string {
	var s sentences
	s.say(len(o.Changed) > 0, "The first commit takes %s%s.", SomeOf(o.Changed), either(o.Message != "", ", as "+domain.Quote(o.Message), ""))
	s.say(len(o.Kept) > 0, "The earlier edits to %s stay out.", SomeOf(o.Kept))
	if o.Owner != "" {
		s.say(true, "It may commit the agent's changes in %s and fast-forward push them to %s.", o.Top, strings.Join(o.URLs, " and "))
		s.say(true, "The request is %s's, so it does not edit it, answer on it, mark it ready or merge it.", o.Owner)
		return strings.Join(s, "\n")
	}
	s.say(o.Settings.AutoMerge && o.Settings.RequireApproval, "It may merge (%s) once the request is approved.", o.Settings.MergeMethod)
	s.say(o.Settings.AutoMerge && !o.Settings.RequireApproval, "It may merge (%s) once the request is approved, or has been ready for %g minutes with nothing left to address.",
		o.Settings.MergeMethod, o.Settings.ReviewMinutes)
	s.say(!o.Settings.AutoMerge, "It may not merge.")
	s.say(o.Settings.Unattended, "It is unattended: with this session closed, docket serve may keep the request up to date%s. Its pushes run no git hooks.", either(o.Settings.AutoMerge, " and merge it", ""))
	s.say(len(o.Below) > 0, "The request targets %s until that has merged. It is then moved on to %s, and brought up to date.", o.Target, o.Into)
	s.say(true, "It may commit the agent's changes in %s, merge %s into that branch, and fast-forward push it to %s.", o.Top, o.Target, strings.Join(o.URLs, " and "))
	s.say(true, "On that one request of %s it may edit, answer, run a failed job again once for each push, ask %s for a review, and resolve fixed threads if it must.",
		o.Repo, strings.Join(append(o.Settings.reviewers(), "whoever objects"), ", "))
	s.say(len(o.Settings.Bots) > 0, "The agent also acts on the comments of %s.", strings.Join(o.Settings.Bots, ", "))
	s.say(o.Repo.Kind == change.GitLab && !o.CleanUp && !o.Existing, "GitLab deletes its copy of the branch at the merge.")
	s.say(o.CleanUp, "After the merge it deletes that branch, here and on %s, and returns you to %s, which it fast-forwards.", o.Remote, o.Destination())
	s.say(true, "It never forces a push or %s another branch.", either(o.CleanUp, "commits to", "touches"))
	return strings.Join(s, "\n")
}

type sentences []string

func (s *sentences) say(applies bool, format string, args ...any) {
	if applies {
		*s = append(*s, domain.OneLine(fmt.Sprintf(format, args...)))
	}
}

// Options are the dialog's answers.
func (o Offer) Options() []string {
	return slices.DeleteFunc([]string{allow, allowNoMerge, allowEarlier, Deny}, func(option string) bool {
		return option == allowNoMerge && !o.Settings.AutoMerge || option == allowEarlier && len(o.Kept) == 0
	})
}

// Answer returns the command that records the user's choice.
func (o Offer) Answer(choice string) Command {
	o.By = "dialog"
	switch choice {
	case allow:
	case allowNoMerge:
		o.Settings.AutoMerge = false
	case allowEarlier:
		o.Includes = o.Kept
	case Deny:
		return Decline{Why: "the user said no"}
	default:
		return Decline{Why: "nobody was there to answer", Unanswered: true}
	}
	return o.Begin
}
