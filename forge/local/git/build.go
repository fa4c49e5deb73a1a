package git

import (
	"context"
	"fmt"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// Built is a commit object that no branch has yet.
type Built struct {
	ID string
	// Message is the approved one, plus the Trailers that hooks added.
	Message  string
	Trailers []string
	// Output is the end of what the hooks printed.
	Output string
}

// Build checks that nothing c depends on has changed, runs the hooks and makes
// the commit object. The parent is c.Parent or, if c.Follows, the id of the
// commit before. Record the result's id, then call Land.
//
// No branch moves. A new branch is created and switched to first, so that hooks
// see its name, and it stays if they fail. When hooks alter the commit, the
// error is a *HookChange.
func (r *Repo) Build(ctx context.Context, c step.Commit, parent string) (Built, error) {
	var head Head
	err := together(
		func() (err error) { head, err = r.checkHead(ctx, c, parent); return err },
		func() error { return r.checkMerge(ctx, c) },
		func() error { return r.checkTrees(ctx, c, parent) },
		func() error { return r.checkSetup(ctx, c.Sign, c.Hooks) },
		func() error { return r.CheckWorkingFiles(c) },
		func() error { return r.checkStaged(ctx, c) },
	)
	if err != nil {
		return Built{}, err
	}
	if head.Branch != c.Branch {
		if _, err := r.Run(ctx, raw.Command{Args: c.SwitchArgs()}); err != nil {
			return Built{}, err
		}
	}
	built, author, err := r.throughHooks(ctx, c, parent)
	if err == nil {
		made, parent := c.Made(parent)
		built.ID, err = r.commitTree(ctx, made, parent, built.Message+"\n", author)
	}
	return built, err
}

// throughHooks returns c as its hooks leave it, and the author that they were told of.
func (r *Repo) throughHooks(ctx context.Context, c step.Commit, parent string) (built Built, author []string, err error) {
	if len(c.HooksBefore()) == 0 {
		return Built{Message: c.Message}, nil, nil
	}
	if author, err = r.author(ctx); err == nil {
		built, err = r.runHooks(ctx, c, parent, author)
	}
	return built, author, err
}

// commitTree makes the commit object. Without an author it is the user's.
func (r *Repo) commitTree(ctx context.Context, c step.Commit, parent, message string, author []string) (string, error) {
	id, err := r.Line(ctx, raw.Command{Args: c.BuildArgs(parent), Stdin: strings.NewReader(message), Env: author})
	if c.Sign && ExitCode(err) > 0 {
		err = fmt.Errorf("the commit could not be signed, so none was made; unlock your signing key in a terminal or load it into its agent, then try again: %w", err)
	}
	return id, err
}

func (r *Repo) checkHead(ctx context.Context, c step.Commit, parent string) (Head, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return head, err
	}
	if err := checkBranch(head, c); err != nil {
		return head, err
	}
	if head.Commit != parent {
		return head, refuseMoved(c.Branch)
	}
	return head, nil
}

func checkBranch(head Head, c step.Commit) error {
	if head.Branch == c.Branch || c.NewBranch && head.Branch == c.OldBranch {
		return nil
	}
	return domain.Refuse("branch-changed", "The commit was proposed for the branch %s, but another has been checked out since. Switch back, or propose again.", domain.OneLine(c.Branch))
}

func refuseMoved(branch string) error {
	return domain.Refuse("head-moved", "The branch %s has moved since the proposal. Propose again.", domain.OneLine(branch))
}

var errPruned = domain.Refuse("tree-pruned", "Git has pruned the proposed content. Your files are untouched; propose again.")

func (r *Repo) checkTrees(ctx context.Context, c step.Commit, parent string) error {
	trees, err := r.peel(ctx, "tree", c.Tree, parent)
	if parent == "" && err == nil {
		trees[1], err = r.treeOf(ctx, "")
	}
	switch {
	case err != nil:
		return err
	case trees[1] != c.Base:
		return refuseMoved(c.Branch)
	case trees[0] == "":
		return errPruned
	}
	return nil
}

// CheckWorkingFiles refuses if one of c's files was edited after it was proposed.
func (r *Repo) CheckWorkingFiles(c step.Commit) error {
	for _, f := range c.Files {
		if r.fingerprint(f.Paths()...) != f.Disk {
			return domain.Refuse("input-changed", "%s changed after it was proposed. Propose again.", f.Path)
		}
	}
	return nil
}

func (r *Repo) checkStaged(ctx context.Context, c step.Commit) error {
	staged, err := r.staged(ctx, nil, c.Base)
	if err != nil {
		return err
	}
	for _, f := range c.Files {
		if !f.Again && staged.fingerprint(f.Paths()...) != f.Index {
			return domain.Refuse("input-changed", "%s was staged or unstaged after it was proposed. Propose again.", f.Path)
		}
	}
	return nil
}

// ident returns the user's name, address and time, as git var gives them for that variable.
func (r *Repo) ident(ctx context.Context, variable string) (string, error) {
	ident, err := r.git(ctx, "var", variable)
	if ExitCode(err) > 0 {
		return "", domain.Refuse("no-identity", "Git does not know who you are. Set user.name and user.email with git config, then propose again.")
	}
	return ident, err
}

// author returns the variables by which git commit tells hooks who writes.
func (r *Repo) author(ctx context.Context) ([]string, error) {
	ident, err := r.ident(ctx, "GIT_AUTHOR_IDENT")
	return authorEnv(ident), err
}

func authorEnv(ident string) []string {
	name, rest, _ := strings.Cut(ident, " <")
	email, date, _ := strings.Cut(rest, "> ")
	return []string{"GIT_AUTHOR_NAME=" + name, "GIT_AUTHOR_EMAIL=" + email, "GIT_AUTHOR_DATE=@" + date}
}
