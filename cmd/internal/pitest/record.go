package pitest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"docket/eventstore"
)

// Record saves the world's log as testdata/logs/NAME.jsonl if DOCKET_RECORD is
// set to that name. Scratch folders get neutral names, and the hashes follow.
func (w *World) Record(name string) {
	w.tb.Helper()
	if os.Getenv("DOCKET_RECORD") != name {
		return
	}
	scratch := filepath.Dir(filepath.Dir(w.Paths.Data))
	neutral := strings.NewReplacer(w.Repo.Dir, "/home/author/project", scratch, "/home/author", Root(), "/home/author/docket")
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	var last eventstore.Record
	for _, r := range w.Events() {
		r.Stream, r.Repo, r.Key = neutral.Replace(r.Stream), neutral.Replace(r.Repo), neutral.Replace(r.Key)
		r.Data = []byte(neutral.Replace(string(r.Data)))
		r.Hash = r.Digest(last.Hash)
		w.check(encoder.Encode(r))
		last = r
	}
	w.check(os.WriteFile(filepath.Join(Root(), "testdata", "logs", name+".jsonl"), lines.Bytes(), 0o644))
}
