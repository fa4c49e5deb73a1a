package inprocess

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/testkit"
)

// options is Pi's command line.
type options struct {
	print bool
	// own holds Pi's options by name, and flags holds Docket's.
	own     map[string]string
	flags   map[string]any
	prompts []string
}

func parseOptions(tb testing.TB, args []string) options {
	tb.Helper()
	o := options{own: map[string]string{}, flags: map[string]any{}}
	for ; len(args) > 0; args = args[1:] {
		name, value, joined := strings.Cut(strings.TrimPrefix(args[0], "--"), "=")
		switch {
		case !strings.HasPrefix(args[0], "-"):
			o.prompts = append(o.prompts, args[0])
		case name == "-p":
			o.print = true
		case name == "approve", name == "no-approve":
			o.own["trust"] = name
		case slices.Contains([]string{"mode", "session", "fork", "model", "thinking"}, name):
			o.own[name], args = args[1], args[1:]
		case !isFlag(name):
			tb.Fatalf("%s needs real Pi: use testkit.New", args[0])
		case joined:
			o.flags[name] = value
		case len(args) > 1 && !strings.HasPrefix(args[1], "-"):
			o.flags[name], args = args[1], args[1:]
		default:
			o.flags[name] = true
		}
	}
	return o
}

func isFlag(name string) bool {
	return slices.ContainsFunc(feature.All(engine.New(settings.Paths{}), nil), func(f agent.Feature) bool {
		return slices.ContainsFunc(f.Flags, func(flag agent.Flag) bool { return flag.Name == name })
	})
}

// trusts is true also of a project that has nothing to trust at the start.
func (o options) trusts(dir string) bool {
	_, err := os.Stat(settings.ProjectSettings(dir))
	return o.own["trust"] == "approve" || o.own["trust"] == "" && err != nil
}

func (o options) openSession(tb testing.TB, w *testkit.World) *session {
	tb.Helper()
	s := newSession(w)
	if file := cmp.Or(o.own["session"], o.own["fork"]); file != "" {
		if err := s.load(file); err != nil {
			tb.Fatal(err)
		}
	}
	if o.own["fork"] != "" {
		s = s.fork(w)
	}
	s.model, s.thinking = cmp.Or(o.own["model"], s.model), cmp.Or(o.own["thinking"], s.thinking)
	s.thinking = levelFor(s.model, s.thinking)
	return s
}
