//go:build ship

package endurance

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/pi/client"
	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/local/gittest"
)

type args = testkit.Args

const patience = testkit.Patience

var errGone = errors.New("the sidecar has gone")

// machine is a home folder and a clone of a repository on a forge.
type machine struct {
	*testkit.World
	t     *testing.T
	forge *witness
}

func newMachine(t *testing.T, kind change.Kind, pollInterval string) *machine {
	m := &machine{World: testkit.NewWithoutPi(t), t: t, forge: newWitness(t, kind)}
	m.Env = append(m.Env, m.forge.Env()...)
	m.WriteFile(m.Paths.Config, fmt.Sprintf("poll_interval = %q\n%s", pollInterval, m.forge.reroute(m.forge.Config())))
	return m
}

func (m *machine) verify() {
	m.t.Helper()
	if result := m.Docket("verify"); result.Status != 0 {
		m.t.Errorf("the log does not verify: %s%s", result.Stdout, result.Stderr)
	}
}

// seat is a person and their agent in one session, through any number of sidecars.
type seat struct {
	*machine
	repo    *gittest.Repo
	session *client.Session
	// program is what runs as its sidecar.
	program string

	// served says that the session is closed, and that docket serve runs in its place.
	served bool

	// lives counts the processes. The next fields belong to the latest, and reap waits for its end.
	lives   int
	gone    <-chan struct{}
	reap    func(context.Context) error
	reaped  bool
	link    *client.Link
	process *exec.Cmd
	stderr  *strings.Builder

	// scene holds the deeds from before the story.
	scene []deed
	// read counts the messages that have been acted on.
	read int
	// heed, if set, makes a notification that contains it end any wait.
	heed string

	mu sync.Mutex
	// allowed is what the person has approved. With no life, it is for any sidecar.
	allowed []deed
	// promised is what the sidecar's replies have said to be in the log.
	promised []promise
}

// promise is an event of a type whose data contains part.
type promise struct{ eventType, part string }

func (m *machine) seat(id string, repo *gittest.Repo) *seat {
	s := &seat{machine: m, repo: repo, program: "docket", session: client.NewSession(id, repo.Dir)}
	m.t.Cleanup(func() {
		if s.reap != nil && !s.reaped {
			_ = s.process.Process.Kill()
			_ = s.reap(context.Background())
		}
		if m.t.Failed() && s.link != nil {
			m.t.Logf("session %s was told:\n%s\n%s", id, strings.Join(s.session.Notes(), "\n"), s.stderr)
		}
	})
	return s
}

// cast seats a person on a new machine, ready for a story.
func cast(t *testing.T, story story, kind change.Kind) *seat {
	m := newMachine(t, kind, story.pollInterval)
	if story.work != nil {
		m.Repo = m.forge.clone(t)
	}
	s := m.seat("session", m.Repo)
	story.prepare(s)
	return s
}

func (s *seat) life() string { return fmt.Sprint("life-", s.lives) }

// launch runs a sidecar whose name shows in the reflog and in git's calls to the forge.
func (s *seat) launch() (err error) {
	s.lives++
	life := s.life()
	s.forge.life.Store(&life)
	s.process, s.stderr = s.Command(s.program, map[bool]string{false: "sidecar", true: "serve"}[s.served]), &strings.Builder{}
	s.process.Dir, s.process.Stderr = s.repo.Dir, s.stderr
	s.process.Env = append(s.process.Env, "GIT_COMMITTER_NAME="+life, "GIT_HTTP_USER_AGENT="+life)
	if s.served {
		return s.launchServer()
	}
	if s.link, err = s.session.Launch(s.t.Context(), s.process); err == nil {
		s.follow(s.link.Gone, s.link.Close)
	}
	return err
}

func (s *seat) follow(gone <-chan struct{}, reap func(context.Context) error) {
	s.gone, s.reaped = gone, false
	s.reap = func(ctx context.Context) error {
		s.reaped = true
		return reap(ctx)
	}
}

// launchServer drops what the process prints, since it tells of each thing that it does.
func (s *seat) launchServer() error {
	process, gone := s.process, make(chan struct{})
	process.Stderr = nil
	if err := process.Start(); err != nil {
		return err
	}
	var ended error
	go func() {
		defer close(gone)
		ended = process.Wait()
	}()
	s.follow(gone, func(context.Context) error {
		_ = process.Process.Signal(syscall.SIGTERM) // It may have been killed.
		<-gone
		if process.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGTERM {
			return nil // There was nothing left to do, and it had only just started.
		}
		return ended
	})
	return nil
}

func (s *seat) start() error {
	if s.served {
		return nil
	} else if s.lives > 1 {
		return s.link.Start(s.ctx(), "restart")
	}
	return s.link.Start(s.ctx(), "startup")
}

func (s *seat) connect() {
	s.t.Helper()
	s.must(s.launch())
	s.must(s.start())
}

func (s *seat) quit() error {
	if err := s.reap(s.ctx()); err != nil || s.stderr.Len() > 0 {
		return errors.Join(err, fmt.Errorf("the sidecar did not end cleanly: %s", s.stderr))
	}
	return nil
}

// ctx bounds one call.
func (s *seat) ctx() context.Context {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	s.t.Cleanup(cancel)
	return ctx
}

func (s *seat) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// await waits for as long as the sidecar lives.
func (s *seat) await(what string, holds func() bool) error {
	for deadline := time.After(patience); ; {
		_, grown := s.session.Messages()
		if holds() {
			return nil
		}
		for _, note := range s.session.Notes() {
			if s.heed != "" && strings.Contains(note, s.heed) {
				return errors.New(note)
			}
		}
		select {
		case <-grown:
		case <-time.After(20 * time.Millisecond):
		case <-s.gone:
			return errGone
		case <-deadline:
			return fmt.Errorf("gave up waiting for %s", what)
		}
	}
}

func (s *seat) messages() []agent.Message {
	messages, _ := s.session.Messages()
	return messages
}

// saying returns the messages that contain part.
func (s *seat) saying(part string) []agent.Message {
	return slices.DeleteFunc(s.messages(), func(m agent.Message) bool { return !strings.Contains(m.Text, part) })
}

// command runs a slash command and returns the notifications that came with it.
func (s *seat) command(name, words string) (string, error) {
	before := len(s.session.Notes())
	err := s.link.Command(s.ctx(), name, words)
	return strings.Join(s.session.Notes()[before:], "\n"), err
}

// tool turns a failed call into an error.
func (s *seat) tool(name string, input args) (agent.ToolResult, error) {
	result, err := s.link.Tool(s.ctx(), name, input)
	if result.Failed {
		err = fmt.Errorf("%s failed: %s", name, result.Text)
	}
	return result, err
}

func (s *seat) promise(eventType, part string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.promised = append(s.promised, promise{eventType, part})
}

// together runs subtests all at once. They mostly wait, so -parallel would only slow them.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var all sync.WaitGroup
	for name, test := range tests {
		all.Go(func() { t.Run(name, test) })
	}
	all.Wait()
}
