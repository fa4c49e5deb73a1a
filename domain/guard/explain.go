package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/command/refspec"
	"docket/domain/policy"
	"docket/domain/step"
)

// mostListed bounds each list of files or commits in an explanation.
const mostListed = 50

// Explanation says what a command will really do. All of it is inert text.
type Explanation struct {
	Summary string
	// Warnings are the reasons to look twice, and Facts the files, commits and addresses.
	Warnings, Facts []string
	Irreversible    bool
	// Undoable says that it discards work which docket undo can bring back.
	Undoable bool
}

// Explain puts the findings of a command that starts in dir into words.
func Explain(findings []Finding, dir string) Explanation {
	acts := Weigh(findings)
	e := Explanation{Summary: classify.Summary(policy.Texts(acts))}
	var lost []string
	for i, f := range findings {
		e.Warnings = append(e.Warnings, f.warnings()...)
		e.Facts = append(e.Facts, f.facts(dir)...)
		lost = append(lost, f.lost()...)
		if f.Risk.Has(classify.Published) || f.forced() {
			lost = append(lost, "what it overwrites or deletes on the remote")
		}
		e.Irreversible = e.Irreversible || slices.ContainsFunc(acts[i].Names, staysPublished)
		e.Undoable = e.Undoable || f.Top != "" && f.Risk.Has(classify.Saveable)
	}
	if len(lost) > 0 {
		e.Irreversible, e.Warnings = true, append([]string{"Cannot be saved or undone: " + strings.Join(distinct(lost), "; ") + "."}, e.Warnings...)
	}
	e.Warnings = distinct(e.Warnings)
	return e.inert()
}

// ExplainStep says what a step of the PR flow will do.
func ExplainStep(act policy.Act) Explanation {
	e := Explanation{Summary: "The PR flow is about to " + act.Effect + "."}
	if commit := act.Step.Commit; commit != nil {
		for _, file := range commit.Files {
			e.Facts = append(e.Facts, file.Status+"  "+file.Path.String())
		}
		e.Facts = listing("The commit takes:", e.Facts, len(e.Facts))
	} else if push := act.Step.Push; push != nil {
		e.Facts = append([]string{"To " + strings.Join(push.URLs, " and ")}, commits("The branch holds:", step.Span{Newest: push.Outgoing, Count: push.OutgoingCount})...)
	}
	return e.inert()
}

func (e Explanation) inert() Explanation {
	for _, lines := range [][]string{e.Warnings, e.Facts} {
		for i := range lines {
			lines[i] = domain.OneLine(lines[i])
		}
	}
	return e
}

func staysPublished(name policy.Name) bool {
	return name == policy.MergeRequest || name == policy.PushDefault || name == policy.PushTags
}

// String returns all of it, as the log keeps it.
func (e Explanation) String() string {
	return strings.Join(slices.Concat([]string{e.Summary}, e.Warnings, e.Facts), "\n")
}

// effect makes the text's account exact, as far as the finding allows.
func (f Finding) effect() string {
	switch {
	case f.unsure():
		return f.Effect
	case f.pushes():
		return f.pushEffect()
	case f.Kind == classify.Commit && f.Top != "":
		effect := f.Effect + " on " + cmp.Or(f.Branch, "a detached HEAD")
		if len(f.Files) > 0 {
			effect += " with " + domain.Count(len(f.Files), "file")
		}
		return effect
	case f.Branch != "":
		return strings.Replace(f.Effect, "the current branch", f.Branch, 1)
	}
	return f.Effect
}

func (f Finding) pushEffect() string {
	var pushed, renamed, deleted []string
	for _, update := range f.Push.Updates {
		switch update.From {
		case "":
			deleted = append(deleted, short(update.To))
		case update.To:
			pushed = append(pushed, short(update.To))
		default:
			renamed = append(renamed, fmt.Sprintf("%s to %s on %s", short(update.From), short(update.To), f.remote()))
		}
	}
	if len(pushed) > 0 {
		renamed = append([]string{domain.Some(pushed, 4) + " to " + f.remote()}, renamed...)
	}
	var effects []string
	if len(renamed) > 0 && f.forced() {
		effects = append(effects, "force-pushes "+domain.Some(renamed, 4)+", overwriting what is there")
	} else if len(renamed) > 0 {
		effects = append(effects, "pushes "+domain.Some(renamed, 4))
	}
	if len(deleted) > 0 {
		effects = append(effects, "deletes "+domain.Some(deleted, 4)+" from "+f.remote())
	}
	return strings.Join(effects, " and ")
}

// remote keeps the credentials in a URL out of the question.
func (f Finding) remote() string {
	if strings.Contains(f.Push.Remote, ":") {
		return strings.Join(f.URLs, " and ")
	}
	return f.Push.Remote
}

func short(ref string) string {
	if tag, ok := (refspec.Update{To: ref}).Tag(); ok {
		return "the tag " + tag
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

func (f Finding) warnings() (warnings []string) {
	warn := func(applies bool, format string, args ...any) {
		if applies {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	byFlag, flags, users := map[string][]domain.Path{}, []string(nil), []domain.Path(nil)
	for _, file := range f.Files {
		byFlag[file.Flag], flags = append(byFlag[file.Flag], file.Path), append(flags, file.Flag)
		if file.Users {
			users = append(users, file.Path)
		}
	}
	for _, flag := range distinct(flags) {
		warn(flag != "", "It takes %s (%s).", domain.Some(byFlag[flag], 3), flag)
	}
	warn(len(users) > 0, "It takes your own changes to %s.", domain.Some(users, 3))
	warn(len(f.Unclaimed()) > 0, "It takes changes to %s that may be yours, and the PR flow would publish them.", domain.Some(f.Unclaimed(), 3))
	warn(f.defaultBranch() != "", "It moves %s, the default branch.", f.defaultBranch())
	warn(f.Push.FollowsTags, "It also pushes the annotated tags on those commits.")
	warn(f.Dropped.Count > 0 && f.pushes(), "It overwrites %s on the remote.", domain.Count(f.Dropped.Count, "commit"))
	warn(f.Dropped.Count > 0 && !f.pushes(), "It drops %s from the branch.", domain.Count(f.Dropped.Count, "commit"))
	warn(f.SkipsHooks, "It skips the repository's hooks.")
	warn(f.Merged != "", "This branch's request has already merged: %s", f.Merged)
	warn(f.unsure() && f.Kind != classify.Unknown, "Where it acts is only decided as it runs.")
	return warnings
}

func (f Finding) facts(dir string) (facts []string) {
	if f.Dir != "" && f.Dir != dir {
		facts = append(facts, strings.Join(f.Args[:min(len(f.Args), 2)], " ")+" runs in "+f.Dir)
	}
	files := make([]string, len(f.Files))
	for i, file := range f.Files {
		files[i] = strings.TrimSpace(file.Status + "  " + file.Path.String() + "  " + file.Flag)
	}
	facts = append(facts, listing("The commit takes:", files, len(files))...)
	if f.pushes() && !f.unsure() {
		facts = append(facts, "To "+strings.Join(f.URLs, " and "))
		facts = append(facts, commits("The push takes "+domain.Count(f.Outgoing.Count, "commit")+":", f.Outgoing)...)
		if f.Operands.Push.AfterCommit {
			facts = append(facts, "The push takes what this command commits first.")
		}
	}
	return append(facts, commits("No longer on the branch afterwards:", f.Dropped)...)
}

func commits(title string, span step.Span) []string {
	lines := make([]string, len(span.Newest))
	for i, commit := range span.Newest {
		lines[i] = domain.ShortID(commit.ID) + " " + commit.Subject
	}
	return listing(title, lines, span.Count)
}

func listing(title string, items []string, count int) []string {
	if count == 0 {
		return nil
	}
	lines := []string{title}
	for _, item := range items[:min(len(items), mostListed)] {
		lines = append(lines, "  "+item)
	}
	if more := count - len(lines) + 1; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines
}

func distinct(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}
