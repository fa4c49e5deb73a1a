//go:build ship

package endurance

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"docket/domain/change"
	"docket/domain/watch"
)

// misconduct is what a forge does instead of its job.
type misconduct struct {
	name string
	do   http.HandlerFunc
}

func saying(body string) misconduct {
	return misconduct{fmt.Sprintf("%.20q", body), func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body)
	}}
}

func repeating(name, part string, pause time.Duration) misconduct {
	return misconduct{name, func(w http.ResponseWriter, req *http.Request) {
		for req.Context().Err() == nil {
			_, _ = io.WriteString(w, part)
			w.(http.Flusher).Flush()
			select {
			case <-time.After(pause):
			case <-req.Context().Done():
			}
		}
	}}
}

var (
	rubbish = []misconduct{
		saying("<html>Sign in to this network</html>"), saying(`{"number": 1, "sta`), saying("\x00\xff\x1b[2J"), saying(""),
		saying("null"), saying("{}"), saying("[null]"), saying("[{}]"), saying(`{"id": [], "number": "x", "state": 7}`),
		saying("[" + strings.Repeat("{},", 1<<20) + "{}]"),
		repeating("an endless body", strings.Repeat(" ", 1<<20), 0),
	}
	hanging  = misconduct{"a hang", stall(func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() })}
	dripping = misconduct{"a drip", stall(repeating("", " ", 10*time.Millisecond).do)}
)

// encounter is a point of a story at which the forge goes wrong.
type encounter struct {
	story story
	// beat is the one that comes next.
	beat int
	// only limits the misconduct to one act.
	only act
	// provoke returns what the person or the agent is told.
	provoke func(*seat) error
}

var encounters = map[string]encounter{
	"Herald reads":     {story: heraldStory, provoke: (*seat).heraldInFull},
	"Herald requests":  {story: heraldStory, only: requesting, provoke: (*seat).heraldInFull},
	"a watch polls":    {story: watchStory, provoke: (*seat).watchUntilItStalls},
	"the flow reads":   {story: flowStory, beat: 4, provoke: func(s *seat) error { return s.flow(args{"action": "status"}) }},
	"the flow answers": {story: flowStory, beat: 4, only: answering, provoke: (*seat).answer},
}

func TestAForgeThatReturnsRubbish(t *testing.T) {
	cases := map[string]func(*testing.T){}
	for name, e := range encounters {
		for _, kind := range []change.Kind{change.GitHub, change.GitLab} {
			cases[name+" on "+string(kind)] = func(t *testing.T) { e.test(t, "docket", kind, rubbish...) }
		}
	}
	together(t, cases)
}

func TestAForgeThatHangsOrDrips(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string]func(*testing.T){}
	for name, e := range encounters {
		if e.story.name == flowStory.name && e.only == "" {
			e.provoke = (*seat).awaitComplaint // A call would wait for the poll's timeout, and then for its own.
		}
		cases[name+" and it hangs"] = func(t *testing.T) { e.test(t, self, change.GitHub, hanging) }
		cases[name+" and it drips"] = func(t *testing.T) { e.test(t, self, change.GitLab, dripping) }
	}
	together(t, cases)
}

func (e encounter) test(t *testing.T, program string, kind change.Kind, misconducts ...misconduct) {
	s := cast(t, e.story, kind)
	s.program = program
	defer s.showLogOnFailure()
	s.connect()
	for _, beat := range e.story.beats[:e.beat] {
		s.must(beat(s))
	}
	for _, m := range misconducts {
		s.forge.misbehave(e.only, m.do)
		told := fmt.Sprint(e.provoke(s))
		if host := s.forge.reroute(s.forge.Host); !strings.Contains(told, host) || strings.Contains(told, "bug in Docket") || strings.ContainsAny(told, "\x00\x1b") {
			t.Fatalf("%s gave no clear error: %q", m.name, told)
		}
	}
	s.forge.misbehave("", nil)
	s.finish(e.story.beats[e.beat:])
	s.judge(e.story)
}

func (s *seat) watchUntilItStalls() error {
	if _, err := s.command("watch-merge", "cancel"); err != nil {
		return err
	}
	var status string
	err := s.watch()
	if err == nil {
		err = s.await("a watch that is retrying", func() bool {
			result, _ := s.tool("watch_merge", args{"action": "status"})
			status = result.Text
			return strings.HasPrefix(status, string(watch.IsRetrying))
		})
	}
	_, reason, _ := strings.Cut(status, "(")
	return cmp.Or(err, errors.New(reason))
}

func (s *seat) awaitComplaint() error {
	s.heed = "will keep trying"
	defer func() { s.heed = "" }()
	return s.await("the flow's complaint", func() bool { return false })
}

func TestAHostAddedToTheConfigNeedsNoRestart(t *testing.T) {
	s := cast(t, watchStory, change.GitHub)
	config, err := os.ReadFile(s.Paths.Config)
	s.must(err)
	s.WriteFile(s.Paths.Config, "")
	s.connect()
	if result, _ := s.tool("watch_merge", args{"url": s.forge.reroute(s.forge.Ref(1).URL())}); strings.HasPrefix(result.Text, string(watch.IsWatching)) {
		t.Fatalf("it needed no entry: %s", result.Text)
	}
	s.WriteFile(s.Paths.Config, string(config))
	s.finish(watchStory.beats)
}
