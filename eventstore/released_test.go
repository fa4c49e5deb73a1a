package eventstore_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/eventstore"
)

// The statements are those of the first release, on a connection from before the migration.
func TestARunningFirstReleaseCanOnlyAppend(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "docket.db")
	released, err := os.ReadFile("../testdata/logs/format-1/docket.db")
	if err == nil {
		err = os.WriteFile(path, released, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	old, _ := sql.Open("sqlite", path)
	defer old.Close()
	const seek, advance = "REPLACE INTO checkpoints (name, seq) VALUES ('forward', 40)",
		"INSERT INTO checkpoints (name, seq) VALUES ('watch', 58) ON CONFLICT (name) DO UPDATE SET seq = excluded.seq WHERE seq < excluded.seq"
	if _, err := old.Exec(seek); err != nil {
		t.Fatal(err)
	}

	store := open(t, path)
	for _, statement := range []string{seek, advance} {
		if _, err := old.Exec(statement); err == nil || !strings.Contains(err.Error(), "has been upgraded") {
			t.Errorf("%s gives %v", statement, err)
		}
	}
	unsent, _ := eventstore.Checkpoint(t.Context(), old, "forward")
	if sent, _ := eventstore.Checkpoint(t.Context(), old, "forwarded"); unsent < 1e18 || sent != 40 {
		t.Errorf("it would forward after event %d, and is known to have reached %d", unsent, sent)
	}
	r := eventstore.Record{Seq: 58, Stream: "a", Version: 1, Type: "b", Data: []byte("{}")}
	r.Hash = r.Digest("aca1e14f9555c7f433617245456db1ca87b85a60aab4e8eff9744f5318bde520")
	_, err = old.Exec("INSERT INTO events (seq, stream, version, type, time, session, repo, key, data, hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", r.Values()[:10]...)
	if count := verified(t, store); err != nil || count != 58 {
		t.Errorf("its append gives %v, and %d events", err, count)
	}
}
