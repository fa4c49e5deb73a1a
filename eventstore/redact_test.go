package eventstore_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/step"
)

// tokenLike is built here so that no scanner takes this file for a leak.
var tokenLike = strings.Repeat("aB3", 12)

func TestNoCredentialReachesTheFile(t *testing.T) {
	t.Setenv("EXAMPLE_TOKEN", tokenLike)
	path := logPath(t)
	store := open(t, path)
	records := mustAppend(t, store, note("a", 0, "curl "+tokenLike))
	written, err := os.ReadFile(path + "-wal")
	if err != nil || !bytes.Contains(written, records[0].Data) || bytes.Contains(written, []byte(tokenLike)) {
		t.Errorf("stored %s, %v", records[0].Data, err)
	}
}

func TestNamesAreStoredAsTheyAre(t *testing.T) {
	t.Setenv("EXAMPLE_TOKEN", tokenLike)
	batch := note("a", 0)
	batch.Events = []domain.Event{step.Built{Commit: tokenLike, Message: "Use " + tokenLike}}
	stored, err := step.Events.Decode("step.built", mustAppend(t, open(t, logPath(t)), batch)[0].Data)
	if want := (step.Built{Commit: tokenLike, Message: "Use [redacted]"}); err != nil || stored != want {
		t.Errorf("stored %+v, %v", stored, err)
	}
}
