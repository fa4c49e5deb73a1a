package guard

import (
	"slices"

	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/command/refspec"
	"docket/domain/policy"
	"docket/domain/step"
)

// Finding is an act of a command, with what the repository says it would do.
type Finding struct {
	classify.Act
	// Top and Repo are as in policy.Act. Branch is checked out when the act runs.
	Top, Repo, Branch string
	// InFlow is set if a PR flow publishes that branch.
	InFlow bool
	// Failed says that the repository could not be read, so that the rest is not known.
	Failed bool
	// URLs are where the push goes, or where Branch would be pushed.
	URLs []string

	// Files are those that a commit takes.
	Files []File
	// Push is a push as git would resolve it, and Default the names that its
	// remote's default branch may have.
	Push    refspec.Push
	Default []string
	Brings  policy.RemoteBranch
	// Unsaved names what the act destroys and Docket cannot save.
	Unsaved []string

	// The rest only goes into the question. Outgoing are the commits of a push,
	// and Dropped those that leave a branch, here or on the remote.
	Outgoing, Dropped step.Span
	// Merged is the link of the branch's request, if that has already merged.
	Merged string
}

// File is one that a commit takes.
type File struct {
	Path domain.Path
	// Status is git's letter.
	Status string
	// Flag says why to look twice at it, if there is a reason.
	Flag string
	// Users says that it holds lines that the person wrote.
	Users bool
	// Unclear says that it has changes that could be anyone's.
	Unclear bool
}

// Unclaimed lists the files of a commit that the PR flow would go on to publish
// although the agent has not claimed them.
func (f Finding) Unclaimed() (paths []domain.Path) {
	for _, file := range f.Files {
		if f.InFlow && file.Unclear && !file.Users {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// Weighed returns the act as the policy weighs it.
func (f Finding) Weighed() policy.Act {
	act := policy.Act{Act: f.Act, Top: f.Top, Repo: f.Repo, URLs: f.URLs, Brings: f.Brings, Branches: f.branches(), Names: f.names()}
	act.Effect = f.effect()
	for _, file := range f.Files {
		if file.Flag != "" || file.Users {
			act.Flagged = append(act.Flagged, file.Path)
		}
	}
	act.Flagged = append(act.Flagged, f.Unclaimed()...)
	act.Plain = act.Plain && !slices.ContainsFunc(f.Push.Updates, func(u refspec.Update) bool { return u.From != u.To })
	return act
}

func (f Finding) pushes() bool { return f.Kind == classify.Push || f.Kind == classify.ForcePush }

// unsure reports whether the act may go elsewhere than the finding says.
func (f Finding) unsure() bool {
	return f.Operands.Vague || f.Failed || f.pushes() && (f.Push.Unsure || len(f.Push.Updates) == 0)
}

func (f Finding) branches() (branches []string) {
	if f.unsure() {
		return nil
	}
	for _, update := range f.Push.Updates {
		if branch, ok := update.Branch(); ok {
			branches = append(branches, branch)
		} else if _, isTag := update.Tag(); !isTag {
			branches = append(branches, update.To)
		}
	}
	for _, branch := range f.Operands.Branches {
		if branch == classify.Current {
			branch = f.Branch
		}
		if branch == "" {
			return nil
		}
		branches = append(branches, branch)
	}
	return branches
}

// names gives the act its graver names if it has any, and else its own. Skipping
// hooks and going somewhere unknown come on top of either.
func (f Finding) names() (names []policy.Name) {
	add := func(name policy.Name, applies bool) {
		if applies && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	add(policy.ForcePush, f.forced())
	add(policy.PushDefault, f.defaultBranch() != "")
	add(policy.PushTags, f.Push.FollowsTags || len(f.tags()) > 0)
	add(policy.CommitFlagged, slices.ContainsFunc(f.Files, func(file File) bool { return file.Flag != "" }))
	add(policy.CommitUsersLines, slices.ContainsFunc(f.Files, func(file File) bool { return file.Users }) || len(f.Unclaimed()) > 0)
	add(policy.PermanentLoss, f.Kind != classify.Unknown && len(f.lost()) > 0)
	own := policy.NameOf(f.Act)
	add(own, len(names) == 0 || own.Grave() || own == policy.Push && f.pushesOtherBranches())
	add(policy.SkipHooks, f.SkipsHooks)
	add(policy.Unknown, f.unsure())
	return names
}

func (f Finding) forced() bool {
	return f.Kind == classify.ForcePush || slices.ContainsFunc(f.Push.Updates, func(u refspec.Update) bool { return u.Forced })
}

func (f Finding) defaultBranch() string {
	for _, update := range f.Push.Updates {
		if branch, ok := update.Branch(); ok && slices.Contains(f.Default, branch) {
			return branch
		}
	}
	return ""
}

func (f Finding) pushesOtherBranches() bool {
	return !f.forced() && slices.ContainsFunc(f.branches(), func(branch string) bool { return !slices.Contains(f.Default, branch) })
}

func (f Finding) tags() (tags []string) {
	for _, update := range f.Push.Updates {
		if tag, ok := update.Tag(); ok {
			tags = append(tags, tag)
		}
	}
	return tags
}

// lost names what the act destroys on this machine for good.
func (f Finding) lost() (lost []string) {
	for _, limit := range []struct {
		applies bool
		what    string
	}{
		{f.Risk.Has(classify.Ignored), "ignored files"},
		{f.Risk.Has(classify.Reflogs), "reflog entries"},
		{f.Risk.Has(classify.Outside), "what it deletes"},
		{f.Risk.Has(classify.Saveable) && f.Dir == "", "its changes to any repository but this one"},
	} {
		if limit.applies {
			lost = append(lost, limit.what)
		}
	}
	return append(lost, f.Unsaved...)
}

// Weigh returns the findings' acts as the policy weighs them.
func Weigh(findings []Finding) []policy.Act {
	acts := make([]policy.Act, len(findings))
	for i, f := range findings {
		acts[i] = f.Weighed()
	}
	return acts
}
