package forward_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"docket/cmd/internal/feature/forward"
	"docket/cmd/internal/testkit"
	"docket/eventstore"
	"docket/eventstore/team/teamtest"
	"docket/forge/local/gittest"
	"docket/projections"
	"docket/projections/logtest"
)

func must[T any](value T, err error) T { return logtest.Must(value, err) }

// machine is one origin, with the real docket command.
type machine struct {
	*testkit.World
	t        *testing.T
	log      *eventstore.Store
	server   *teamtest.Server
	messages string
	// address names the store with the machine's own role, if it has one.
	address string
}

func newMachine(t *testing.T, server *teamtest.Server, address string) *machine {
	m := &machine{World: testkit.NewWithoutPi(t), t: t, server: server, messages: filepath.Join(t.TempDir(), "messages")}
	m.WriteFile(m.Paths.Config, fmt.Sprintf("forward_to = %q\nforward_repos = [\"*\"]\n", address))
	m.log = must(eventstore.Open(t.Context(), m.Paths.Database()))
	t.Cleanup(func() { _ = m.log.Close() })
	return m
}

func (m *machine) serve() (stop func()) {
	command, messages := m.Command("docket", "serve"), must(os.Create(m.messages))
	command.Stderr = messages
	must(0, command.Start())
	stop = func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_, _ = command.Wait(), messages.Close()
	}
	m.t.Cleanup(stop)
	return stop
}

func (m *machine) awaitMessage(part string) {
	m.t.Helper()
	m.Eventually(part, func() bool { return strings.Contains(string(must(os.ReadFile(m.messages))), part) })
	if text := string(must(os.ReadFile(m.messages))); strings.Contains(text, "sesame") {
		m.t.Errorf("a password shows in:\n%s", text)
	}
}

func (m *machine) awaitForwarded(count int64) {
	m.t.Helper()
	team := m.server.Store()
	m.Eventually("the events to be forwarded", func() bool {
		heads, _ := team.Origins(m.t.Context())
		return heads[forward.Origin(m.Paths)].Seq >= count
	})
}

// grow adds copies of a recording, each in streams of its own.
func (m *machine) grow(name string, copies int) int64 {
	recording, head := logtest.Recording(name), must(m.log.Head(m.t.Context()))
	var records []eventstore.Record
	for i := range copies {
		for _, r := range recording {
			r.Stream, r.Key = fmt.Sprint(r.Stream, "-", head, "-", i), ""
			records = append(records, r)
		}
	}
	logtest.Add(m.log, records...)
	return head + int64(len(records))
}

func (m *machine) expect(status int, part string, args ...string) string {
	m.t.Helper()
	result := m.Docket(args...)
	if all := result.Stdout + result.Stderr; result.Status != status || !strings.Contains(all, part) || strings.Contains(all, "sesame") {
		m.t.Errorf("docket %s: want status %d and %q, got %d:\n%.2000s", args[0], status, part, result.Status, all)
	}
	return result.Stdout
}

// signedHead names the origin only in a team's store.
var signedHead = regexp.MustCompile(`"head":"docket log head.*`)

func TestThreeOriginsOutlastARestart(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	server := teamtest.Start(t)
	recordings, machines := []string{"herald-request", "prflow-merge", "guard-undo"}, []*machine{}
	for _, name := range recordings {
		m := newMachine(t, server, server.Address)
		m.grow(name, 1)
		m.serve()
		machines = append(machines, m)
	}
	for i, m := range machines {
		m.awaitForwarded(1)
		m.grow(recordings[i], 60)
	}
	server.Stop()
	for i, m := range machines {
		m.grow(recordings[i], 20)
		m.awaitMessage("Not forwarding for now")
	}
	server.Restart()

	reader := machines[0]
	for _, m := range machines {
		// serve's own reactions add events too.
		m.awaitForwarded(must(m.log.Head(t.Context())))
		origin, local := forward.Origin(m.Paths), ""
		m.Eventually("both exports to be the same", func() bool {
			local = m.expect(0, "", "export")
			shared := strings.ReplaceAll(reader.expect(0, "", "export", "--db", server.Address, "--origin", origin), `{"origin":"`+origin+`",`, "{")
			return signedHead.ReplaceAllString(shared, "") == signedHead.ReplaceAllString(local, "")
		})
		m.expect(0, fmt.Sprintf("%s: %d events verified", origin, strings.Count(local, "\n")), "verify", "--db", server.Address)
	}
	third := forward.Origin(machines[2].Paths)
	reader.expect(0, third, "log", "--db", server.Address, "-n", "1", "reset --hard")
	reader.expect(1, third, "log", "--db", server.Address, "--origin", "nobody")

	var merged projections.Entry
	must(0, json.Unmarshal([]byte(reader.expect(0, "", "log", "--db", server.Address, "--type", "watch.merged", "-n", "1", "--json")), &merged))
	reader.expect(0, "approved by reviewer", "why", merged.Request().MergeCommit, "--db", server.Address)
	reader.expect(1, "no record", "why", merged.Request().MergeCommit, "--db", server.Address, "--origin", third)
}

func TestARewrittenOrTruncatedLogIsDetected(t *testing.T) {
	t.Parallel()
	server := teamtest.Start(t)
	m := newMachine(t, server, server.Address)
	m.expect(1, "holds no log", "log", "--db", server.Address)
	stop := m.serve()
	m.awaitForwarded(m.grow("guard-undo", 2))
	stop()

	logtest.Tamper(m.log, "DELETE FROM events WHERE seq > 15; DELETE FROM checkpoints")
	m.expect(0, "OK", "verify")
	m.expect(1, "event 16 was forwarded, but this machine's log has lost it", "verify", "--db", server.Address)

	m.grow("herald-own-words", 1)
	m.expect(0, "OK", "verify")
	m.expect(1, "event 16 differs from the one that was forwarded", "verify", "--db", server.Address)
	m.serve()
	m.awaitMessage("is no longer the one that was forwarded")
	newMachine(t, server, "").expect(1, "it has stopped forwarding, because in its own log event 20", "verify", "--db", server.Address)

	db := server.Store().DB()
	if _, err := db.Exec("DELETE FROM docket_events"); err == nil {
		t.Error("the team store let its events be deleted")
	}
	must(db.Exec("ALTER TABLE docket_events DISABLE TRIGGER ALL; UPDATE docket_events SET repo = '' WHERE seq = 4"))
	m.expect(1, "event 4 does not match its hash", "verify", "--db", server.Address)
}

func TestAStoreThatLostEventsGetsThemAgain(t *testing.T) {
	t.Parallel()
	server := teamtest.Start(t)
	m := newMachine(t, server, server.Address)
	m.serve()
	m.awaitForwarded(m.grow("guard-undo", 2))
	must(server.Store().DB().Exec("DROP TABLE docket_events, docket_origins, docket_versions CASCADE; DROP FUNCTION docket_append_only, docket_append, docket_flag, docket_retire"))
	m.awaitForwarded(m.grow("guard-undo", 1))
	m.expect(0, "30 events verified", "verify", "--db", server.Address)
}

func TestAPasswordNeverShows(t *testing.T) {
	t.Parallel()
	server := teamtest.Start(t)
	with := func(password string) string { return strings.Replace(server.Address, teamtest.Password, password, 1) }
	for _, address := range []string{with("a/sesame"), with("12?sesame"), with("a@sesame"), with("a#sesame"), with("%sesame"),
		server.Address + "&connect_timeout=sesame", "password=sesame", strings.Replace(server.Address, "postgres:", "mysql:", 1)} {
		m := newMachine(t, server, address)
		m.expect(1, "forward_to is not a PostgreSQL address", "serve")
		m.expect(2, "--db is not a PostgreSQL address", "log", "--db", address)
	}
	m := newMachine(t, server, with("wrong-sesame"))
	m.expect(1, "password authentication failed", "verify", "--db", with("wrong-sesame"))
	m.serve()
	m.awaitMessage("password authentication failed")
}
