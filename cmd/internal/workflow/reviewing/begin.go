package reviewing

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"docket/cmd/internal/workflow"
	"docket/cmd/internal/workflow/acting"
	"docket/domain"
	"docket/domain/prflow"
	"docket/forge/git"
)

// before is a working tree as it was before the agent changed it.
type before struct {
	top   string
	edits prflow.Edits
	// head is the commit at the start of the latest tool call.
	head string
}

func (f *Flow) earlier() (b *before) {
	f.locked(func() { b = f.before })
	return b
}

// lookBefore notes the edits that are there already, once, and HEAD every time.
func (f *Flow) lookBefore(ctx context.Context, s workflow.Session, call workflow.ToolCall) error {
	return f.alone(ctx, s, func() error { return f.remember(ctx, s, call) })
}

func (f *Flow) remember(ctx context.Context, s workflow.Session, call workflow.ToolCall) error {
	actor, err := f.findClone(ctx, s, call)
	if err != nil {
		return err
	}
	b := before{top: actor.Repo.Top}
	if known, last := f.earlier(), f.state().Grant; known != nil {
		b.edits = known.edits
	} else if ended := f.state().Ended; ended != nil && ended.Why == prflow.SwitchedOff && last.Top == b.top {
		b.edits = last.Earlier
	} else if b.edits, err = actor.Repo.Edits(ctx); err != nil {
		return err
	}
	if b.head, err = actor.Repo.Resolve(ctx, "HEAD"); err == nil {
		f.locked(func() { f.before = &b })
	}
	return err
}

// findClone returns the session's working tree or, if it runs outside any, that
// of the first file that it writes.
func (f *Flow) findClone(ctx context.Context, s workflow.Session, call workflow.ToolCall) (*acting.Actor, error) {
	if b := f.earlier(); b != nil {
		return f.enter(ctx, b.top)
	}
	actor, err := f.enter(ctx, s.Dir)
	var input struct{ Path string }
	if !errors.Is(err, git.ErrNotRepository) || json.Unmarshal(call.Input, &input) != nil || input.Path == "" {
		return actor, err
	}
	dir := input.Path
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Dir, dir)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			break
		}
	}
	return f.enter(ctx, dir)
}

// beginIfChanged starts a flow and opens its draft, if the agent has changed a
// file or made a commit.
func (f *Flow) beginIfChanged(ctx context.Context, s workflow.Session) error {
	b := f.earlier()
	if b == nil || f.state().Live() || !f.on() {
		return nil
	}
	actor, err := f.enter(ctx, b.top)
	if err != nil {
		return err
	}
	work, err := actor.Repo.Since(ctx, b.edits)
	if err != nil || len(work.Paths) == 0 && !committedSince(ctx, actor.Repo, b.head) {
		if len(work.Entangled) > 0 && f.usable(s) {
			f.mentionLeftOut(work)
		}
		return err
	}
	if err := f.begin(ctx, s, actor, work.Paths); err != nil || !f.state().Live() {
		return err
	}
	if err := f.publish(ctx, s, arguments{}); err != nil {
		text := "The PR flow could not open its draft. " + domain.Visible(err.Error())
		f.host.Notify(workflow.Warning, text)
		f.note(text + "\nOnce that is mended, call pr_flow publish with a message.")
	}
	return nil
}

// committedSince tells a new commit from a pull or a switch of branches.
func committedSince(ctx context.Context, repo *git.Repo, old string) bool {
	last, _ := repo.Git(ctx, "rev-list", "--walk-reflogs", "--max-count=1", "--no-commit-header", "--format=%H %gs", "HEAD", "--")
	id, action, _ := strings.Cut(last, " ")
	return id != old && strings.HasPrefix(action, "commit")
}

// begin asks for the grant, and records the answer.
func (f *Flow) begin(ctx context.Context, s workflow.Session, actor *acting.Actor, changed []domain.Path) error {
	if !s.HasUI && !flagged(s) {
		return domain.Refuse("no-ui", "With no UI, only the flag --pr-flow grants it. The changes stay uncommitted.")
	}
	offer, err := f.makeOffer(ctx, actor, changed)
	if err != nil {
		return err
	}
	command, err := f.ask(ctx, s, offer)
	if err == nil {
		_, err = f.do(ctx, command)
	}
	f.offerTool(s)
	f.pollSoon()
	return err
}
