package forward_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/forward"
	"docket/cmd/internal/testkit"
	"docket/domain/guard"
	"docket/eventstore"
	"docket/eventstore/lock"
	"docket/eventstore/team/teamtest"
	"docket/forge/local/gittest"
	"docket/projections/logtest"
)

const (
	leaked  = "zq7hunter2xk9"
	ours    = "github.com/acme/app"
	private = "github.com/alice/diary"
)

var lastYear = time.Now().AddDate(-1, 0, 0)

// ran records a command that the guard let through in a repository.
func (m *machine) ran(at time.Time, repo, command string) int64 {
	batch := eventstore.Batch{Stream: fmt.Sprint("guard/command-", must(m.log.Head(m.t.Context())), "-", at.UnixNano()), Time: at,
		Scope: eventstore.Scope{Session: m.Paths.Data, Repo: "/gone/" + filepath.Base(repo), Identity: eventstore.Identity{Remotes: repo}}}
	batch.Events = append(batch.Events, guard.Passed{Subject: guard.Subject{Via: "bash", Command: command}}, guard.Finished{})
	return must(m.log.Append(m.t.Context(), batch))[1].Seq
}

func (m *machine) forwardOnly(address, patterns string) {
	m.WriteFile(m.Paths.Config, fmt.Sprintf("forward_to = %q\nforward_repos = [%s]\n", address, patterns))
}

func (m *machine) erase(status int, part string, args ...string) {
	m.t.Helper()
	command := m.Command("docket", append([]string{"erase", "--yes"}, args...)...)
	command.Stdin = strings.NewReader(leaked + "\n")
	if result := m.Run(command); result.Status != status || !strings.Contains(result.Stdout+result.Stderr, part) {
		m.t.Errorf("docket erase: want status %d and %q, got %+v", status, part, result)
	}
}

func (m *machine) save(content string) string {
	path := filepath.Join(m.t.TempDir(), "saved")
	m.WriteFile(path, content)
	return path
}

func (m *machine) forwardInProcess() {
	eng := engine.NewIn(m.Paths, m.Env)
	var running sync.WaitGroup
	running.Go(func() { _ = forward.Run(m.t.Context(), eng, func(news string) { m.t.Log(news) }) })
	m.t.Cleanup(func() {
		running.Wait()
		_ = eng.Close()
	})
}

// teamOf returns a store with an owner, and a machine for each forwarding role.
func teamOf(t *testing.T, roles ...string) (server *teamtest.Server, lead *machine, machines []*machine) {
	server = teamtest.Start(t)
	lead = newMachine(t, server, "")
	for _, role := range roles {
		m := newMachine(t, server, "")
		m.address = server.Role(role)
		m.forwardOnly(m.address, `"git@github.com:Acme/*"`)
		machines = append(machines, m)
	}
	lead.expect(0, "is ready", append([]string{"team", "setup", "--db", server.Address}, roles...)...)
	return server, lead, machines
}

func rowsHolding(server *teamtest.Server, text string) (count int) {
	must(0, server.Store().DB().QueryRow(`SELECT (SELECT count(*) FROM docket_events e WHERE strpos(e::text, $1) > 0)
		+ (SELECT count(*) FROM docket_origins o WHERE strpos(o::text, $1) > 0)`, text).Scan(&count))
	return count
}

func filesHolding(root, text string) (found []string) {
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
			found = append(found, path)
		}
		return nil
	})
	return found
}

func TestALeadsQuestionsOnTwoMachines(t *testing.T) {
	t.Parallel()
	server, lead, machines := teamOf(t, "alice", "bob")
	alice, bob, db := machines[0], machines[1], "--db="+server.Address
	for _, m := range machines {
		m.ran(lastYear, ours, "git push origin ancient")
		m.ran(lastYear, private, "git commit -m 'dear diary'")
		m.ran(time.Now(), private, "git commit -m 'dear diary'")
		last := m.ran(time.Now(), ours, "git commit -m 'it is "+leaked+"'")
		m.serve()
		m.awaitForwarded(last)
	}
	if rowsHolding(server, "diary") > 0 || rowsHolding(server, leaked) != 2 {
		t.Fatal("the store has other events than those that forward_repos matches")
	}
	if log := lead.expect(0, "", "log", db, "--json"); strings.Count(log, "\n") != 8 {
		t.Errorf("the log shows withheld events:\n%s", log)
	}

	// Is this record unedited?
	head, key := lead.save(alice.expect(0, "", "head")), lead.save(alice.expect(0, "", "head", "--key"))
	keys := []string{"--key", key, "--key", strings.TrimSpace(bob.expect(0, "", "head", "--key"))}
	lead.expect(0, "8 events verified, 4 of them withheld", append([]string{"verify", db, "--head", head}, keys...)...)
	lead.expect(1, "not a key that you gave", "verify", db, "--key", key)

	// Remove this secret.
	must(server.Store().DB().Exec("ANALYZE"))
	alice.erase(1, "only the team store's owner", "--db", alice.address)
	lead.erase(0, "Erased it from 2 events", db)
	alice.erase(0, "team store's owner runs")
	for _, m := range machines {
		m.awaitForwarded(m.ran(time.Now(), ours, "git push"))
		m.expect(0, "erased a text from 1 event of "+forward.Origin(m.Paths), "verify", "--db", m.address, "--head", head)
	}
	must(server.Store().DB().Exec("CHECKPOINT"))
	if files := filesHolding(server.Files(), leaked); rowsHolding(server, leaked) > 0 || len(files) > 0 {
		t.Errorf("the text is still in the store, in %q", files)
	}
	lead.expect(0, "No events match", "log", db, leaked)

	// Drop last year.
	yesterday := time.Now().AddDate(0, 0, -1).Format(time.DateOnly)
	bob.expect(1, "only the team store's owner", "prune", "--before", yesterday, "--db", bob.address)
	lead.expect(0, "dropped 2 events, up to event 2", "prune", "--before", yesterday, db)
	bob.expect(0, "dropped 4 events", "prune", "--before", yesterday)
	for _, m := range machines {
		m.awaitForwarded(m.ran(time.Now(), ours, "git push"))
		m.expect(0, "4 of them withheld, after 2 pruned", "verify", "--db", m.address, "--head", head)
	}
	if rowsHolding(server, "ancient") > 0 {
		t.Error("last year is still in the store")
	}

	// The export proves the same offline, and any other edit still shows.
	keys = append(keys, "--key", strings.TrimSpace(lead.expect(0, "", "head", "--key")))
	export := lead.expect(0, "", "export", db)
	lead.expect(0, "pruned the events of", append([]string{"verify", lead.save(export), "--head", head}, keys...)...)
	lead.expect(0, "guard/", "replay", lead.save(export))
	lead.expect(1, "does not match its hash", "verify", lead.save(strings.Replace(export, "it is [erased]", "it was [erased]", 1)))
	must(server.Store().DB().Exec("ALTER TABLE docket_events DISABLE TRIGGER ALL; UPDATE docket_events SET type = 'withheld' WHERE seq = 8"))
	lead.expect(1, "something has been put in its place", "verify", db)
	must(server.Store().DB().Exec(`UPDATE docket_events SET stream = '', version = 0, time = '0001-01-01T00:00:00.000000Z', session = '', repo = '', data = '{}', remotes = '' WHERE seq = 8`))
	lead.expect(1, "not those that were signed", "verify", db)
}

func TestAForwarderCanOnlyAppendUnderItsOwnName(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	server, lead, machines := teamOf(t, "alice", "bob")
	alice, bob := machines[0], machines[1]
	last := alice.ran(time.Now(), ours, "git push")
	stop := alice.serve()
	alice.awaitForwarded(last)
	origin := forward.Origin(alice.Paths)
	alice.expect(1, "ok    forward    to 127.0.0.1", "doctor") // there is no Pi

	bob.ran(lastYear, ours, "git push")
	stuck := lock.Exclusive(engine.New(bob.Paths).LockPath("forward", ""))
	must(0, stuck.Wait(t.Context()))
	defer stuck.Release()
	bob.expect(1, "FAIL  forward    2 events behind, the oldest from", "doctor")

	const add = "SELECT docket_append('%s', 'key', %d, '', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}')"
	for statement, m := range map[string]*machine{
		"DELETE FROM docket_events": alice, "DELETE FROM docket_origins": alice, "UPDATE docket_origins SET seq = 0": alice,
		"TRUNCATE docket_events": alice, "DROP TABLE docket_events": alice, "ALTER TABLE docket_events DISABLE TRIGGER docket_append_only": alice,
		"INSERT INTO docket_events SELECT * FROM docket_events WHERE FALSE": alice, "SELECT docket_claim('x', '')": alice,
		fmt.Sprintf(add, origin, last): bob, fmt.Sprintf(add, "(owner)", 0): bob, "SELECT docket_flag('" + origin + "', 'key', 'x')": bob,
	} {
		if _, err := server.As(m.address).DB().Exec(statement); err == nil {
			t.Errorf("a forwarder could run %s", statement)
		}
	}
	bob.expect(1, "only the store's owner, or the role", "team", "retire", origin)
	bob.expect(1, "only the team store's owner", "team", "setup", "bob")
	lead.expect(1, "could still rewrite the store", "team", "setup", "--db", server.Address, "docket")
	lead.expect(1, "there is no role", "team", "setup", "--db", server.Address, "carol")

	lead.expect(0, "is retired", "team", "retire", origin, "--db", server.Address)
	alice.ran(time.Now(), ours, "git push")
	alice.awaitMessage("is retired. Run `docket team retire`")
	alice.expect(1, "FAIL  forward    stopped, and 2 events behind", "doctor")

	// Not even the owner can remove a log unseen.
	stop() // She would send it again.
	key := strings.TrimSpace(alice.expect(0, "", "head", "--key"))
	must(server.Store().DB().Exec("ALTER TABLE docket_events DISABLE TRIGGER ALL; DELETE FROM docket_origins"))
	lead.expect(1, "FAILED", "verify", "--db", server.Address)
	must(server.Store().DB().Exec("DELETE FROM docket_events"))
	lead.expect(1, "no log here is signed with the key", "verify", "--db", server.Address, "--key", key)
}

func TestARestoredLogGoesOnUnderANewName(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	server, lead, machines := teamOf(t, "alice", "bob")
	for i, m := range machines {
		kept := m.ran(time.Now(), ours, "git commit -m "+leaked)
		stop := m.serve()
		m.awaitForwarded(m.ran(time.Now(), ours, "git push --force"))
		stop()
		lead.erase(0, "Erased", "--db", server.Address)
		logtest.Tamper(m.log, fmt.Sprintf("DELETE FROM events WHERE seq > %d; DELETE FROM checkpoints", kept))
		last := m.ran(time.Now(), ours, "git merge")
		m.serve()
		m.awaitMessage("run `docket team retire`")
		lead.expect(1, "it has stopped forwarding", "verify", "--db", server.Address)

		if i == 0 {
			m.expect(0, "is retired", "team", "retire")
		} else {
			must(0, os.Remove(filepath.Join(m.Paths.Data, "origin"))) // as the first release says
		}
		m.awaitForwarded(last)
		m.expect(0, "retired on", "verify", "--db", m.address)
	}
	if log := lead.expect(0, "", "log", "--db", server.Address, "--json", "--type", "guard.passed"); strings.Count(log, "\n") != 6 || strings.Contains(log, leaked) {
		t.Errorf("events are doubled or lost, or the text is back:\n%s", log)
	}
}

func TestNothingIsForwardedUntilARepositoryIsChosen(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	server, lead, machines := teamOf(t, "alice")
	m := machines[0]
	m.WriteFile(m.Paths.Config, "")
	m.ran(lastYear, ours, "git push origin ancient")
	m.ran(time.Now(), ours, "git commit -m "+leaked)
	for range 600 {
		m.ran(time.Now(), private, "git push")
	}
	m.erase(0, "Erased it from 1 event")
	m.expect(0, "dropped 2 events", "prune", "--before", "30d")

	m.forwardOnly(m.address, "")
	m.serve()
	m.awaitMessage("sets no forward_repos")
	m.expect(1, "FAIL  forward", "doctor")
	m.forwardOnly(m.address, `"github.com/amce/*"`)
	m.awaitMessage("No event matches forward_repos yet")
	lead.expect(0, "Nothing has been forwarded", "verify", "--db", server.Address)

	// The first events that the store gets are pruned and erased, more than a page before the log says so.
	m.forwardOnly(m.address, `"/gone/app"`)
	m.awaitForwarded(1)
	m.expect(0, "1204 events verified, 1200 of them withheld, after 2 pruned", "verify", "--db", m.address)
}

func TestAStoreOfFormatOneIsUpgradedAndShutsTheFirstReleaseOut(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	server, released := teamtest.Start(t), filepath.Join(testkit.Root(), "testdata", "logs", "format-1")
	server.Load(filepath.Join(released, "team.sql"))
	address, db := server.Role("author"), "--db="+server.Address
	must(server.Store().DB().Exec("GRANT ALL ON docket_events, docket_origins, docket_versions TO author"))
	m := &machine{World: testkit.NewWithoutPi(t), t: t, server: server, messages: filepath.Join(t.TempDir(), "messages")}
	m.WriteFile(m.Paths.Database(), string(must(os.ReadFile(filepath.Join(released, "docket.db")))))
	m.WriteFile(filepath.Join(m.Paths.Data, "origin"), "author@laptop-k3x9c2m7qa\n")
	before := m.expect(0, "", "export", db)

	m.expect(0, "is ready", "team", "setup", db)
	if m.expect(0, "", "export", db) != before {
		t.Error("the upgrade has changed events")
	}
	// Each write of the first release begins so.
	const claim = "INSERT INTO docket_origins VALUES ('author@laptop-k3x9c2m7qa', 0, '') ON CONFLICT (origin) DO UPDATE SET origin = excluded.origin"
	for _, as := range []string{server.Address, address} {
		if _, err := server.As(as).DB().Exec(claim); err == nil {
			t.Error("the first release can still write")
		}
	}

	// Its links are dead, so the log is forwarded without the rest of serve.
	m.forwardOnly(address, `"*"`)
	m.forwardInProcess()
	m.Eventually("the old events to be signed", func() bool { return must(server.Store().Origins(t.Context()))["author@laptop-k3x9c2m7qa"].Head != "" })
	command := m.Command("docket", "erase", "--yes", db)
	command.Stdin = strings.NewReader("Add a greeting")
	if result := m.Run(command); result.Status != 0 || rowsHolding(server, "Add a greeting") > 0 {
		t.Errorf("the text was not erased: %+v", result)
	}
	m.expect(0, "57 events verified", "verify", db, "--head", "aca1e14f9555c7f433617245456db1ca87b85a60aab4e8eff9744f5318bde520")
	m.expect(0, "dropped 57 events", "prune", "--before", "2100-01-01", db)
	m.expect(0, "after 57 pruned", "verify", db)
}

func TestATeamStoreWorksBehindAPooler(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	server := teamtest.Start(t)
	pool, machines := server.Pool(), []*machine{}
	for range 3 {
		m := newMachine(t, server, pool)
		m.ran(lastYear, ours, "git push")
		m.ran(time.Now(), ours, "git commit -m "+leaked)
		machines = append(machines, m)
	}
	for _, m := range machines {
		m.serve()
	}
	for _, m := range machines {
		m.awaitForwarded(4)
	}
	m := machines[0]
	m.erase(0, "Erased it from 3 events", "--db", pool)
	m.expect(0, "dropped 2 events", "prune", "--before", "30d", "--db", pool)
	m.expect(0, "2 events verified", "verify", "--db", pool)
	m.expect(0, "[erased]", "log", "--db", pool, "--json", "commit")
}
