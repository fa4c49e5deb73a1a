package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/step"
)

// maxLeft is how many of the paths that stay uncommitted a plan names.
const maxLeft = 200

// Plan works out the commits that drafts ask for. It changes no ref, no
// working file and not the index. With a newBranch other than the current
// branch, the first commit creates that branch and switches to it.
func (r *Repo) Plan(ctx context.Context, drafts []step.Draft, newBranch string) (step.Plan, error) {
	if err := checkDrafts(drafts); err != nil {
		return step.Plan{}, err
	}
	p, err := r.newPlanner(ctx, newBranch)
	if err != nil {
		return step.Plan{}, err
	}
	defer p.index.discard()
	for i, draft := range drafts {
		if made, err := p.add(ctx, draft); err != nil {
			return step.Plan{}, err
		} else if !made {
			return step.Plan{}, domain.Refuse("empty-commit", "Commit %d would change nothing. Give it changed files, or leave it out.", i+1)
		}
	}
	return p.plan(), nil
}

// add puts a draft's commit in the plan, and reports whether it changes anything.
func (p *planner) add(ctx context.Context, draft step.Draft) (made bool, err error) {
	message, err := p.aim(ctx, draft)
	if err != nil {
		return false, err
	}
	stage := p.stage
	if len(p.next.Merges) > 0 {
		stage = p.stageMerge
	}
	hunked, err := stage(ctx, draft)
	if err != nil {
		return false, err
	}
	return p.commit(ctx, message, hunked)
}

func checkDrafts(drafts []step.Draft) error {
	if len(drafts) == 0 {
		return domain.Refuse("no-commits", "The proposal has no commits. Give at least one, with a message and files.")
	}
	if len(drafts) > step.MaxCommits {
		return domain.Refuse("too-many-commits", "A proposal holds at most %d commits, and this one has %d. Propose them in batches.", step.MaxCommits, len(drafts))
	}
	paths := 0
	for i, draft := range drafts {
		if step.CleanMessage(draft.Message) == "" && draft.Into == "" || strings.Contains(draft.Message, nul) {
			return domain.Refuse("bad-message", "The message of commit %d is empty or holds a NUL character. Write one in plain text.", i+1)
		}
		paths += len(draft.Files)
	}
	return checkPathCount(paths)
}

func checkPathCount(paths int) error {
	if paths <= step.MaxPaths {
		return nil
	}
	return domain.Refuse("too-many-paths", "A proposal holds at most %d paths, and this one has %d. Propose them in batches, or ignore generated files.", step.MaxPaths, paths)
}

// planner chains commits in a private index.
type planner struct {
	repo  *Repo
	index index
	// next is the part of the next commit that is known before its content.
	next    step.Commit
	commits []step.Commit

	changes status
	staged  entries
	// submodules are those with uncommitted changes of their own.
	submodules []domain.Path
	// renamed pairs the two names of each staged rename, both ways round.
	renamed map[domain.Path]domain.Path
	// taken holds the paths that the commits so far change, and whole those
	// that they take as they are on disk.
	taken, whole map[domain.Path]bool
	// partial says that some file may be taken in part, and unfinished lists
	// the paths that are.
	partial    bool
	unfinished map[domain.Path]bool
	paths      int
	// search may look for secrets until searchUntil.
	search      search
	searchUntil time.Time
}

func (r *Repo) newPlanner(ctx context.Context, newBranch string) (*planner, error) {
	p := &planner{repo: r, taken: map[domain.Path]bool{}, whole: map[domain.Path]bool{}}
	p.search, p.searchUntil = r.newSearch(ctx), time.Now().Add(searchTime)
	merges, err := r.merging(ctx)
	if err != nil {
		return nil, err
	}
	err = together(func() (err error) {
		if p.next, err = r.firstCommit(ctx, newBranch); err == nil {
			p.index, err = r.privateIndex(ctx, p.next.Base)
		}
		return err
	}, func() (err error) { p.changes, err = r.status(ctx); return err })
	p.next.Merges = merges
	if err == nil {
		err = p.readChanges(ctx)
	}
	if err != nil {
		p.index.discard()
	}
	return p, err
}

func (r *Repo) firstCommit(ctx context.Context, newBranch string) (step.Commit, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return step.Commit{}, err
	}
	c := step.Commit{Number: 1, Branch: head.Branch, Parent: head.Commit}
	if newBranch != "" && newBranch != head.Branch {
		c.Branch, c.NewBranch, c.OldBranch = newBranch, true, head.Branch
		if err := r.checkNewBranch(ctx, newBranch); err != nil {
			return c, err
		}
	}
	if c.Branch == "" {
		return c, domain.Refuse("detached-head", "HEAD is detached, so the commits would be on no branch. Name a new branch for them, or switch to one.")
	}
	if _, err := r.author(ctx); err != nil {
		return c, err
	}
	setup, err := r.commitSetup(ctx)
	if err != nil {
		return c, err
	}
	c.Sign, c.ForceUTF8, c.Hooks = setup.sign, setup.forceUTF8, setup.hooks
	c.Base, err = r.treeOf(ctx, head.Commit)
	return c, err
}

func (r *Repo) checkNewBranch(ctx context.Context, name string) error {
	// Git expands a name such as @{-1}, so a valid one comes back unchanged.
	if valid, _ := r.git(ctx, "check-ref-format", "--branch", name); valid != name || strings.HasPrefix(name, "refs/") {
		return domain.Refuse("bad-branch", "%q is not a valid branch name. Use letters, digits, dashes and slashes.", name)
	}
	// Branches are named like files, so fix and fix/typo cannot both exist.
	first, _, _ := strings.Cut(name, "/")
	related, err := r.git(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", step.BranchRef(first))
	for _, other := range lines(related) {
		if strings.HasPrefix(name+"/", other+"/") || strings.HasPrefix(other, name+"/") {
			return domain.Refuse("branch-exists", "The branch %s already exists, so the name %s is not free. Choose another.", domain.OneLine(other), domain.OneLine(name))
		}
	}
	return err
}

func (p *planner) readChanges(ctx context.Context) (err error) {
	if p.submodules, err = p.repo.editedSubmodules(ctx); err != nil {
		return err
	}
	if i := slices.IndexFunc(p.changes, change.conflicted); i >= 0 && len(p.next.Merges) == 0 {
		return domain.Refuse("conflict", "%s has an unresolved conflict. Resolve it and stage it, then propose again.", p.changes[i].path)
	}
	if !slices.ContainsFunc(p.changes, change.isStaged) {
		return nil
	}
	if p.staged, err = p.repo.staged(ctx, nil, p.next.Base); err != nil {
		return err
	}
	renames, err := p.repo.deltas(ctx, nil, "diff-index", "--cached", "--ita-invisible-in-index", "-M", "--diff-filter=R", p.next.Base)
	p.renamed = map[domain.Path]domain.Path{}
	for _, d := range renames {
		p.renamed[d.Path], p.renamed[d.From] = d.From, d.Path
	}
	return err
}

// commit adds what the private index now holds to the plan, and reports
// whether that changes anything.
func (p *planner) commit(ctx context.Context, message string, hunked map[domain.Path]bool) (made bool, err error) {
	c := p.next
	c.Message = message
	if c.Tree, err = p.index.writeTree(ctx); err != nil || c.Tree == c.Base && !c.MayBeEmpty() {
		return false, err
	}
	if p.partial {
		if p.unfinished, err = p.index.modified(ctx); err != nil {
			return false, err
		}
	}
	if c.Files, err = p.files(ctx, c, hunked); err != nil {
		return false, fmt.Errorf("commit %d: %w", c.Number, err)
	}
	if len(c.Merges) > 0 {
		if err := p.describeMerge(ctx, &c); err != nil {
			return false, err
		}
	}
	p.commits = append(p.commits, c)
	p.next = step.Commit{Number: c.Number + 1, Branch: c.Branch, Follows: true, Base: c.Tree, Sign: c.Sign, ForceUTF8: c.ForceUTF8, Hooks: c.Hooks}
	return true, nil
}

func (p *planner) plan() step.Plan {
	plan := step.Plan{Commits: p.commits, Left: slices.Clip(p.submodules[:min(len(p.submodules), maxLeft)]), LeftCount: len(p.submodules)}
	for _, c := range p.changes {
		if p.whole[c.path] || p.taken[c.path] && !p.unfinished[c.path] || slices.Contains(p.submodules, c.path) {
			continue
		}
		plan.LeftCount++
		if plan.LeftCount <= maxLeft {
			plan.Left = append(plan.Left, c.path)
		}
	}
	return plan
}
