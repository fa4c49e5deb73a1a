package testkit

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"docket/eventstore"
)

// record saves the world's log as testdata/logs/NAME.jsonl if DOCKET_RECORD is
// set to NAME. Scratch folders get neutral names, and the hashes follow.
func (w *World) record() {
	name := os.Getenv("DOCKET_RECORD")
	if name == "" || w.tb.Failed() {
		return
	}
	path := filepath.Join(Root(), "testdata", "logs", name+".jsonl")
	if _, err := os.Stat(path); err == nil {
		w.tb.Fatalf("%s exists; choose another name, or delete it unless a release wrote it", path)
	}
	scratch := filepath.Dir(filepath.Dir(w.Paths.Data))
	neutral := strings.NewReplacer(w.Repo.Dir, "/home/author/project", scratch, "/home/author", Root(), "/home/author/docket")
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	var last eventstore.Record
	store, err := eventstore.Open(context.Background(), w.Paths.Database())
	w.check(err)
	defer store.Close()
	for r, err := range store.Select(context.Background(), "ORDER BY seq") {
		w.check(err)
		r.Stream, r.Repo, r.Key = neutral.Replace(r.Stream), neutral.Replace(r.Repo), neutral.Replace(r.Key)
		r.Remotes = neutral.Replace(r.Remotes)
		r.Data = []byte(neutral.Replace(string(r.Data)))
		r.Hash = r.Digest(last.Hash)
		w.check(encoder.Encode(r))
		last = r
	}
	w.check(os.WriteFile(path, lines.Bytes(), 0o644))
}
