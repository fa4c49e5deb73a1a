package guard

import (
	"context"
	"path/filepath"
	"slices"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/policy"
	"docket/eventstore"
	"docket/eventstore/lock"
	"docket/forge/local/git"
)

// command follows one command from its survey to its outcome.
type command struct {
	*survey
	// id is that of its call, or one of its own if a script runs it.
	id      string
	subject guard.Subject
	scope   eventstore.Scope
	stream  *engine.Stream[guard.State, domain.Event]
	// note is the file that tells of the command if it outlives this process.
	note *lock.Lock
	// grant is the PR flow's at the time of the decision, or nil.
	grant   *policy.Grant
	effects effects
}

// NewStream returns the stream for a new command in repo, which may be nil.
func NewStream(eng *engine.Engine, session string, repo *git.Repo) *engine.Stream[guard.State, domain.Event] {
	return engine.Open(eng, guard.Machine, engine.NewID("command"), scopeOf(session, repo))
}

func scopeOf(session string, repo *git.Repo) eventstore.Scope {
	if repo == nil {
		return eventstore.Scope{Session: session}
	}
	return eventstore.Scope{Session: session, Repo: repo.Top}
}

func (s *surveyor) newCommand(ctx context.Context, session, id string, subject guard.Subject, acts []classify.Act) *command {
	c := &command{survey: s.survey(ctx, subject.Dir, acts), id: id, subject: subject, effects: effects{trees: map[string]*watched{}}}
	c.subject.Acts, c.scope = guard.Weigh(c.findings), scopeOf(session, c.repoOf(0))
	name := engine.NewID("command")
	c.stream, c.note = engine.Open(s.engine, guard.Machine, name, c.scope), lock.Exclusive(filepath.Join(s.engine.Paths.Commands(), name))
	return c
}

func (c *command) key() policy.Command {
	return policy.Command{Text: c.subject.Command, Dir: c.dir, Started: c.started(), Unshimmed: c.subject.Via == guard.ViaHook}
}

// started tells a program that was caught running from the text of a call.
func (c *command) started() bool {
	return c.subject.Via == guard.ViaScript || c.subject.Via == guard.ViaHook
}

// leftOpen reports whether the command lists a run without knowing its folder.
func (c *command) leftOpen(run policy.Act) bool {
	return slices.ContainsFunc(c.subject.Acts, func(act policy.Act) bool { return act.Dir == "" && act.Matches(run.Act) })
}

func (c *command) summary() string { return classify.Summary(policy.Texts(c.subject.Acts)) }

func (c *command) record(ctx context.Context, event domain.Event) error {
	_, _, err := c.stream.Do(ctx, event)
	return err
}

// enterFlow weighs the acts again, given that the flow publishes what is committed.
func (c *command) enterFlow() {
	for i, f := range c.findings {
		c.findings[i].InFlow = f.Top == c.grant.Top && f.Branch == c.grant.Branch
	}
	c.subject.Acts = guard.Weigh(c.findings)
}

// traceMerges asks the remote where a merge comes from, which only a grant needs to know.
func (c *command) traceMerges(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	for i, f := range c.findings {
		if act, repo := &c.subject.Acts[i], c.repoOf(i); f.Merges != "" && f.Plain && repo != nil {
			act.Brings.URL, act.Brings.Name, _ = repo.Provenance(ctx, f.Merges) // In doubt it asks.
		}
	}
}
