// Package herald runs /herald in a session: it briefs the model, shows its
// proposals, hears the person's reply and performs what they approved.
package herald

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/executor"
	"docket/cmd/internal/feature/journal"
	"docket/domain"
	"docket/domain/herald"
	"docket/domain/secret"
	"docket/eventstore"
	"docket/forge/local/git"
)

// label marks Herald's messages and its entry in the status line.
const label = "herald"

// Host is what the feature needs of the agent.
type Host interface {
	agent.Asker
	agent.Teller
	agent.Chat
	agent.Models
	agent.Toolbox
}

// Herald is the feature's state in one session.
type Herald struct {
	engine *engine.Engine
	host   Host
	// journal records what hooks edit, and knows whose the changes are.
	journal *journal.Journal
	// Wanted reports whether the model is offered proposals outside a run.
	Wanted func(context.Context, agent.Session) bool
	// offered is Wanted's latest answer, and asked whether the user's latest
	// request goes beyond a commit.
	offered, asked atomic.Bool

	// setup watches the hooks, and changed knows whether the agent has changed them.
	setup   setupWatch
	changed *engine.Stream[herald.HooksChanged, herald.HooksChanged]
	// refused holds the messages that a hook has refused for a branch that does not exist yet.
	refused sync.Map
	// call is the id of Herald's tool call in progress, if there is one.
	call atomic.Pointer[string]

	// lifecycle is held while a run starts, ends or is tidied away.
	lifecycle sync.Mutex
	// run is the latest run, until the chat has its tools and model back.
	run atomic.Pointer[run]
	// starting is a run whose /herald is still reading the repository or the remote.
	starting atomic.Pointer[run]
	// loan is the session's model selection.
	loan *engine.Stream[herald.Loan, herald.SelectionCommand]
}

// run is a run's stream and the means to act on it.
type run struct {
	*engine.Stream[herald.State, herald.Command]
	id      string
	actor   *executor.Actor
	secrets *secret.Detector
	// wishes are the words that followed the mode in /herald.
	wishes string
	// change is amend or rewrite, if that is what /herald was asked for.
	change string
	// more says that the model has work left once a light run is over.
	more atomic.Bool
	// untried says that the latest proposal's hooks wait for the yes.
	untried atomic.Bool
	// byDialog says that only a dialog can approve.
	byDialog bool
	// takenBack holds the journal's steps, of hooks that were tried, that are dealt with.
	takenBack sync.Map
	// deadEnd is the branch, if any, from whose commits no request could follow.
	deadEnd string

	// working is held while steps are performed. They stop when life ends.
	working    sync.Mutex
	performing atomic.Bool
	life       context.Context
	stop       context.CancelFunc
}

// New returns the feature for one session.
func New(eng *engine.Engine, host Host, steps *journal.Journal) *Herald {
	return &Herald{engine: eng, host: host, journal: steps}
}

// Feature returns what Herald adds to the agent.
func (h *Herald) Feature() agent.Feature {
	return agent.Feature{
		Tools:        h.withDialogs(h.tools()),
		MessageKinds: []string{label},
		Commands: []agent.Command{{
			Name:        "herald",
			Description: "Commit, push and open a request, each after your approval",
			Completions: []string{"commit", "request", amend, rewrite, "edit", "resume", "cancel"},
			Run:         h.command,
		}},
		Start:      h.onStart,
		Run:        h.recoverInBackground,
		Stop:       h.onStop,
		Prompt:     h.onPrompt,
		Input:      h.onInput,
		BeforeTool: h.beforeTool,
		Settled:    h.onSettled,
		Navigated:  h.onNavigated,
		Selected:   h.onSelected,
	}.With(advice)
}

// Mode returns the mode of the run in progress (commit, request or full), or ""
// if there is none or it is light. It does no I/O.
func (h *Herald) Mode() string {
	if r, err := h.active(); err == nil && !r.State().Light {
		return string(r.State().Mode)
	}
	return ""
}

func (h *Herald) running() bool {
	_, err := h.active()
	return err == nil
}

func (h *Herald) active() (*run, error) {
	if r := h.run.Load(); r != nil && r.life.Err() == nil && r.State().Active() {
		return r, nil
	}
	return nil, herald.ErrNoRun
}

func (h *Herald) open(id, session string, repo *git.Repo) *run {
	r := &run{
		Stream:  engine.Open(h.engine, herald.Machine, id, eventstore.Scope{Session: session, Repo: repo.Top}),
		id:      id,
		actor:   executor.New(h.engine, repo.Before(h)),
		secrets: h.engine.Secrets,
	}
	r.life, r.stop = context.WithCancel(context.Background())
	return r
}

func (r *run) record(ctx context.Context, event domain.Event) error {
	_, _, err := r.Do(ctx, herald.Record{Event: event})
	return err
}

// within returns a context that also ends with the run.
func (r *run) within(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	release := context.AfterFunc(r.life, cancel)
	return ctx, func() { release(); cancel() }
}

func (h *Herald) showStatus(r *run, doing string) {
	if r.life.Err() == nil && r.State().Active() {
		h.host.Status(label, "Herald "+cmp.Or(r.change, string(r.State().Mode))+": "+doing+" · /herald cancel")
	}
}

// showStatusOrNone is for a run that may not have started.
func (h *Herald) showStatusOrNone(r *run, doing string) {
	h.host.Status(label, "")
	h.showStatus(r, doing)
}

func (h *Herald) show(ctx context.Context, text string) error {
	_, err := h.host.Send(ctx, agent.Message{Kind: label, Text: text})
	return err
}

// instruct gives the model its next task, which the person does not need to read.
func (h *Herald) instruct(ctx context.Context, text string) error {
	_, err := h.host.Send(ctx, agent.Message{Kind: label, Text: text, Hidden: true, Wake: true})
	return err
}
