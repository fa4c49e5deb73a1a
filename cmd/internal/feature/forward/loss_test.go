package forward_test

import (
	"os"
	"path/filepath"
	"testing"

	"docket/cmd/internal/feature/forward"
	"docket/eventstore"
	"docket/eventstore/team/teamtest"
)

func TestServeOutlivesItsLog(t *testing.T) {
	t.Parallel()
	server := teamtest.Start(t)
	m := newMachine(t, server, server.Address)
	count := m.grow("guard-undo", 5)
	m.serve()
	m.awaitForwarded(count)
	origin := forward.Origin(m.Paths)

	must(0, os.Rename(m.Paths.Data, filepath.Join(t.TempDir(), "gone")))
	m.awaitMessage("Docket has put it back")
	m.awaitMessage("no longer sets forward_to")
	m.forwardOnly(server.Address, `"*"`)
	m.awaitForwarded(m.grow("guard-undo", 1))
	if now := forward.Origin(m.Paths); now != origin {
		t.Errorf("the origin was %s, and is %s", origin, now)
	}

	other := must(eventstore.Open(t.Context(), m.Paths.Database()+".new"))
	must(0, other.Close())
	must(0, os.Rename(other.Path(), m.Paths.Database()))
	m.awaitMessage("goes on with the one that is there now")
	m.grow("guard-undo", 1)
	m.awaitMessage("is no longer the one that was forwarded")
}
