package watch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/domain/change"
	"docket/domain/notice"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/forge/forgetest"
)

const interval = 30 * time.Second

// machine is one user's log and processes, on a clock that the test moves.
type machine struct {
	tb      testing.TB
	forge   *forgetest.Repo
	paths   settings.Paths
	env     []string
	elapsed atomic.Int64
	running []*process
	// reader has the log open for the test, which has seen it up to seen.
	reader *engine.Engine
	seen   int64
}

// setClock tells a time that the test sets, backwards too.
type setClock struct {
	clockwork.Clock
	now func() time.Time
}

func (c setClock) Now() time.Time { return c.now() }

type process struct {
	*Poller
	desk
	m *machine
}

func newMachine(tb testing.TB, r *forgetest.Repo) *machine {
	dir := tb.TempDir()
	m := &machine{tb: tb, forge: r, paths: settings.Paths{Data: dir, Config: filepath.Join(dir, "config.toml")}}
	m.env = append(r.Env(), "HOME="+dir)
	m.check(os.WriteFile(m.paths.Config, []byte(r.Config()), 0o600))
	m.reader = m.engine()
	return m
}

func (m *machine) now() time.Time {
	return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(m.elapsed.Load()))
}

func (m *machine) check(err error) {
	m.tb.Helper()
	if err != nil {
		m.tb.Fatal(err)
	}
}

func (m *machine) engine() *engine.Engine {
	eng := engine.NewIn(m.paths, m.env)
	eng.Clock = setClock{eng.Clock, m.now}
	m.tb.Cleanup(func() { m.check(eng.Close()) })
	return eng
}

// open starts a session's sidecar.
func (m *machine) open(session string) *process {
	m.elapsed.Add(1)
	w := New(m.engine(), nil)
	m.check(w.start(m.tb.Context(), agent.Session{ID: session, Dir: m.paths.Data}, "startup"))
	return m.start(&process{w.poller, w.desk, m})
}

func (m *machine) serve() *process {
	m.elapsed.Add(1)
	return m.start(&process{Poller: ForEveryone(m.engine()), m: m})
}

func (m *machine) start(p *process) *process {
	m.running = append(m.running, p)
	m.tb.Cleanup(p.Close)
	p.tick()
	return p
}

func (p *process) tick() {
	p.m.tb.Helper()
	_, err := p.Step(p.m.tb.Context())
	p.m.check(err)
	p.Wait()
}

func (p *process) quit() {
	p.Close()
	p.m.running = slices.DeleteFunc(p.m.running, func(other *process) bool { return other == p })
}

func (p *process) watch(ref change.Ref) *watch.Watch {
	p.m.tb.Helper()
	p.m.elapsed.Add(1)
	w, err := p.arm(p.m.tb.Context(), p.Poller, ref, checkTimeout)
	p.m.check(err)
	return w
}

// pass lets time go by, a heartbeat at a time, and returns the moments at
// which the forge was called.
func (m *machine) pass(span time.Duration) (polls []time.Duration) {
	m.tb.Helper()
	calls := len(m.forge.Calls())
	for passed := engine.Heartbeat; passed <= span; passed += engine.Heartbeat {
		m.elapsed.Add(int64(engine.Heartbeat))
		for _, p := range m.running {
			p.tick()
		}
		if now := len(m.forge.Calls()); now > calls {
			polls, calls = append(polls, passed), now
		}
	}
	return polls
}

func (m *machine) store() *eventstore.Store {
	store, err := m.reader.Store(m.tb.Context())
	m.check(err)
	return store
}

// news returns the watch events since the last call, and raises their notices.
func (m *machine) news() (types []string) {
	m.tb.Helper()
	records, err := eventstore.Collect(m.store().Select(m.tb.Context(), "WHERE seq > ? ORDER BY seq", m.seen))
	m.check(err)
	for _, record := range records {
		m.seen = record.Seq
		if name, ok := strings.CutPrefix(record.Type, "watch."); ok {
			types = append(types, name)
			m.check(notify(m.tb.Context(), m.reader, record))
		}
	}
	return types
}

func (m *machine) expect(types ...string) {
	m.tb.Helper()
	if diff := cmp.Diff(types, m.news()); diff != "" {
		m.tb.Fatalf("events (-want +got):\n%s", diff)
	}
}

// expectNotices checks that the session's notices contain the parts, one each.
func (m *machine) expectNotices(session string, parts ...string) {
	m.tb.Helper()
	m.news()
	state, err := engine.Open(m.reader, notice.Machine, session, eventstore.Scope{}).Load(m.tb.Context())
	m.check(err)
	if !slices.EqualFunc(state.Unsent, parts, func(n notice.Notice, part string) bool { return strings.Contains(n.Text, part) }) {
		m.tb.Fatalf("%s has the notices %+v, want %q", session, state.Unsent, parts)
	}
}

// expectGaps checks each wait between polls: jitter takes up to a quarter off.
func (m *machine) expectGaps(polls []time.Duration, want func(nth int) time.Duration) {
	m.tb.Helper()
	if len(polls) < 3 {
		m.tb.Fatalf("polled only at %v", polls)
	}
	for i := 1; i < len(polls); i++ {
		if gap := polls[i] - polls[i-1]; gap > want(i) || gap < want(i)*3/4 {
			m.tb.Errorf("wait %d was %v, want about %v; polled at %v", i, gap, want(i), polls)
		}
	}
}

func every(wait time.Duration) func(int) time.Duration {
	return func(int) time.Duration { return wait }
}

func doubling(nth int) time.Duration { return interval << nth }
