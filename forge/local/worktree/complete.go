package worktree

import (
	"context"
	"maps"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
)

const mostCommits = "--max-count=100"

// evidence returns what the repository shows about how the part came about.
func (t *tree) evidence(ctx context.Context, p journal.Part, before, after *state, call footprint.Footprint) journal.Evidence {
	stashed := t.stashed(ctx, p, before, call)
	return journal.Evidence{
		Stashed: func(name domain.Path) bool { return stashed[name] != "" },
		AsIndexed: func(name domain.Path) bool {
			return !after.Unstaged[name] && !after.isUntracked(name) && (!after.ignores(name) || after.Index[name] != "")
		},
	}
}

// complete adds to a part what an undo needs beyond its changes, and where its lines may be from.
func (t *tree) complete(ctx context.Context, p *journal.Part, before, after *state, call Call) error {
	p.Folders = foldersFilled(*p, before)
	if err := t.noteSources(ctx, p, before, call); err != nil || before.Reach == footprint.Named {
		return err
	}
	p.Commits = t.commitsMade(ctx, *p, before, after)
	if err := t.saveStaged(ctx, p, before); err != nil {
		return err
	}
	if err := t.saveOrphans(ctx, p, after); err != nil {
		return err
	}
	return t.noteRebase(ctx, p, before, after)
}

func foldersFilled(p journal.Part, before *state) []domain.Path {
	folders := map[domain.Path]bool{}
	for _, c := range p.Files {
		for folder := range journal.Above(c.Path) {
			if !c.Before.Exists() && before.Files[folder].Mode.IsDir() {
				folders[folder] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// commitsMade lists the new commits on the part's branches. One that a remote has
// was fetched, unless HEAD's reflog says that it was made here.
func (t *tree) commitsMade(ctx context.Context, p journal.Part, before, after *state) []string {
	var tips []string
	for _, m := range p.Refs {
		if strings.HasPrefix(string(m.Name), "refs/heads/") && m.After != "" && !strings.HasPrefix(m.After, symbolic) {
			tips = append(tips, m.After)
		}
	}
	if p.To.Branch == "" && p.From != p.To {
		tips = append(tips, p.To.Commit)
	}
	old := append(before.Refs.tips(), before.Head.Commit, before.Rebasing.Commit)
	tips = slices.DeleteFunc(tips, func(id string) bool { return slices.Contains(old, id) })
	if len(tips) == 0 {
		return nil
	}
	list := func(more ...string) []string {
		out, _ := t.feed(ctx, revisions(tips, old), append([]string{"rev-list", mostCommits, "--ignore-missing", "--stdin"}, more...)...) // None, if git cannot say.
		return records(out, "\n")
	}
	fresh := list()
	if len(fresh) == 0 {
		return nil
	}
	local := list("--not", "--remotes")
	reflog, _ := t.git(ctx, "log", "--walk-reflogs", "--no-show-signature", mostCommits, "--format=%H %gs", "HEAD", "--")
	return slices.DeleteFunc(fresh, func(id string) bool { return !slices.Contains(local, id) && !strings.Contains(reflog, id+" commit") })
}

// noteRebase notes the whole of a rebase that the part has finished.
func (t *tree) noteRebase(ctx context.Context, p *journal.Part, before, after *state) error {
	origin := before.Rebasing
	i := slices.IndexFunc(p.Refs, func(m journal.Move) bool { return string(m.Name) == origin.Branch })
	if i < 0 || len(p.Operation) == 0 || len(after.Operation) > 0 || after.Head.Branch != origin.Branch {
		return nil
	}
	whole, err := t.between(ctx, origin, after.Head)
	whole.Refs = p.Refs
	whole.Files = slices.DeleteFunc(whole.Files, func(c journal.Change) bool { return after.Flags[c.Path] == skipWorktree })
	for i := range whole.Files {
		whole.Files[i].Cause = p.Operation[0].Cause
	}
	for i, m := range whole.Index {
		whole.Index[i] = journal.Move{Name: m.Name, Before: after.flagged(m.Name, m.Before), After: after.flagged(m.Name, m.After), Unclear: p.HeadUnclear}
	}
	p.Rebase = &whole
	return err
}

// between returns the change from a clean checkout of one commit to one of another.
func (t *tree) between(ctx context.Context, from, to journal.Head) (p journal.Part, err error) {
	p = journal.Part{Top: t.Top, From: from, To: to}
	if p.Index, err = t.treeDiff(ctx, from.Commit, to.Commit); err != nil {
		return p, err
	}
	was, is := names{}, names{}
	for _, m := range p.Index {
		was[m.Name], is[m.Name] = m.Before, m.After
	}
	before, err := t.checkOut(ctx, was)
	if err != nil {
		return p, err
	}
	after, err := t.checkOut(ctx, is)
	p.Files = journal.Changes(before, after)
	return p, err
}
