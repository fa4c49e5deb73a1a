// Package notify runs the user's notify_command for a question, a hand-over and a merge.
package notify

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/command/argv"
	"docket/domain/herald"
	"docket/domain/prflow"
	"docket/domain/watch"
	"docket/eventstore"
)

// Notice is what the command reads, as one line of JSON.
type Notice struct {
	// Kind is "question", "hand-over" or "merge".
	Kind string `json:"kind"`
	// Title is one line, and Text is all of it, in plain text.
	Title   string    `json:"title"`
	Text    string    `json:"text"`
	URL     string    `json:"url,omitempty"`
	Repo    string    `json:"repo,omitempty"`
	Session string    `json:"session,omitempty"`
	Time    time.Time `json:"time"`
}

// Notifier is the feature's state in one process.
type Notifier struct {
	engine *engine.Engine
	// running holds a place for each command that has not ended.
	running chan struct{}
	// session is the scope of questions, once a session has started.
	session atomic.Pointer[eventstore.Scope]
}

// New returns a notifier that tells of the events which this process writes from now on.
func New(eng *engine.Engine) *Notifier {
	n := &Notifier{engine: eng, running: make(chan struct{}, mostAtOnce)}
	n.session.Store(&eventstore.Scope{})
	eng.OnAppend(n.appended)
	return n
}

// Feature returns what it adds to the agent.
func (n *Notifier) Feature() agent.Feature {
	return agent.Feature{Start: func(_ context.Context, s agent.Session, _ string) error {
		n.session.Store(&eventstore.Scope{Session: s.ID, Repo: s.Dir})
		return nil
	}}
}

// Around returns a host whose questions it tells of, whichever feature asks them.
func (n *Notifier) Around(host agent.Host) agent.Host { return asking{host, n} }

type asking struct {
	agent.Host
	notifier *Notifier
}

// Ask leaves out the detail, which can hold a whole diff or a command's credentials.
func (a asking) Ask(ctx context.Context, q agent.Question) (agent.Reply, error) {
	a.notifier.tell(*a.notifier.session.Load(), Notice{Kind: "question", Title: q.Title}, q.Warnings...)
	return a.Host.Ask(ctx, q)
}

func (n *Notifier) appended(a engine.Appended) {
	flow, _ := a.State.(prflow.State)
	switch e := a.Event.(type) {
	case herald.Proposed:
		n.tell(a.Scope, Notice{Kind: "question", Title: "Herald's proposal awaits your reply"}, texts(e.Steps)...)
	case prflow.HandedOver:
		ref := flow.Request.Ref
		n.tell(a.Scope, Notice{Kind: "hand-over", Title: ref.String() + " is handed over to you", URL: ref.URL()}, texts(e.Reasons)...)
	case prflow.Ended:
		if e.Why == prflow.Merged && flow.Request != nil {
			n.merged(a.Scope, flow.Request.Ref, flow.Seen.Target)
		}
	case watch.Merged:
		n.merged(a.Scope, e.Request.Ref, e.Request.TargetBranch)
	}
}

func (n *Notifier) merged(scope eventstore.Scope, ref change.Ref, target string) {
	if len(n.command()) > 0 && n.first(ref.Key()) {
		n.tell(scope, Notice{Kind: "merge", Title: fmt.Sprintf("%s has merged into %s", ref, target), URL: ref.URL()})
	}
}

func texts[T fmt.Stringer](items []T) (lines []string) {
	for _, item := range items {
		lines = append(lines, item.String())
	}
	return lines
}

// tell completes the notice, and runs the command if there is one.
func (n *Notifier) tell(scope eventstore.Scope, notice Notice, details ...string) {
	const mostLines, longestLine = 10, 300
	command := n.command()
	if len(command) == 0 {
		return
	}
	lines := append([]string{notice.Title}, details[:min(len(details), mostLines)]...)
	for i, line := range lines {
		lines[i] = argv.Shorten(domain.OneLine(n.engine.Redact(line)), longestLine)
	}
	notice.Title, notice.Text = lines[0], strings.TrimSpace(strings.Join(append(lines, notice.URL), "\n"))
	notice.Repo, notice.Session, notice.Time = scope.Repo, scope.Session, n.engine.Now().UTC()
	n.start(command, notice)
}

func (n *Notifier) command() []string {
	config, _ := n.engine.Config() // A bad file names no command, and the guard reports it.
	return config.NotifyCommand
}

func (n *Notifier) trouble(err error) {
	if err != nil {
		n.engine.Log().Warn("notify_command failed", "error", err)
	}
}
