package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// HookChange says that the hooks passed but altered the commit, so that it is
// no longer what was approved. Replan turns it into a fresh proposal.
type HookChange struct {
	// Tree and Message are the hooks' result.
	Tree, Message string
	// Paths lists where Tree differs from the approved tree.
	Paths []domain.Path
	// Reworded says that the message differs by more than added trailers.
	Reworded bool
	// Output is the end of what the hooks printed.
	Output string
	// Number is that of the commit, if it is one of a rewrite's.
	Number int
}

func (h *HookChange) Error() string {
	changed := listPaths(h.Paths)
	if h.Reworded {
		changed = strings.TrimSuffix("the message and "+changed, " and ")
	}
	return "A commit hook changed " + changed + ", so nothing was committed. The result needs a fresh approval."
}

// HookFailure says that a commit's hook did not pass.
type HookFailure struct {
	Hook  string
	Cause error
}

func (h *HookFailure) Error() string {
	return fmt.Sprintf("the %s hook did not pass, so nothing was committed: %v", h.Hook, h.Cause)
}

func (h *HookFailure) Unwrap() error { return h.Cause }

func listPaths(paths []domain.Path) string { return domain.Some(paths, 10) }

// runHooks runs the hooks against a private index that holds c's tree.
func (r *Repo) runHooks(ctx context.Context, c step.Commit, parent string, author []string) (Built, error) {
	x, err := r.privateIndex(ctx, c.Tree)
	if err != nil {
		return Built{}, err
	}
	defer x.discard()
	if err := x.refresh(ctx); err != nil {
		return Built{}, err
	}
	built, err := r.passHooks(ctx, c, slices.Concat(author, x.env()))
	if err != nil {
		return Built{}, err
	}
	tree, err := x.writeTree(ctx)
	if err != nil {
		return Built{}, err
	}
	if _, err := r.checkHead(ctx, c, parent); err != nil {
		return Built{}, err
	}
	var onlyTrailers bool
	built.Trailers, onlyTrailers = step.AddedTrailers(c.Message, built.Message)
	if onlyTrailers && tree == c.Tree {
		return built, nil
	}
	deltas, err := r.between(ctx, c.Tree, tree)
	if err != nil {
		return Built{}, err
	}
	change := &HookChange{Tree: tree, Message: built.Message, Reworded: !onlyTrailers, Output: built.Output}
	for _, d := range deltas {
		change.Paths = append(change.Paths, d.Path)
	}
	return Built{}, change
}

// passHooks returns the message and the output that the hooks leave.
func (r *Repo) passHooks(ctx context.Context, c step.Commit, env []string) (Built, error) {
	// Some hooks ignore their operand and read the file by this name.
	file := filepath.Join(r.GitDir, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(c.Message+"\n"), 0o666); err != nil {
		return Built{}, err
	}
	var output tail
	for _, hook := range c.HooksBefore() {
		printed, err := r.Run(ctx, raw.Command{Args: step.HookArgs(hook, file), Env: env})
		if err != nil {
			return Built{}, &HookFailure{Hook: hook, Cause: err}
		}
		_, _ = output.Write([]byte(printed.Stdout + printed.Stderr)) // A tail takes everything.
	}
	text, err := os.ReadFile(file)
	built := Built{Message: step.CleanMessage(string(text)), Output: strings.TrimSpace(output.String())}
	if err == nil && built.Message == "" {
		err = domain.Refuse("bad-message", "A commit hook emptied the message, so nothing was committed. Check the repository's message hooks.")
	}
	return built, err
}
