//go:build ship

package main

import (
	"database/sql"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"docket/cmd/internal/testkit"
	"docket/eventstore"
	"docket/projections/logtest"
)

const recordingName = "recording.json"

// recording is what a test must know of the archive of a home.
type recording struct {
	// Watching and Flowing are the sessions' files.
	Watching, Flowing, Snapshot string
	Places                      []string
	Time                        time.Time
}

func archive() string { return filepath.Join(testkit.Root(), "testdata", "home-format-1.tar.gz") }

// places returns the names that differ from one run to the next.
func (h home) places() []string {
	return []string{h.Paths.Data, h.Paths.Agent, h.Repo.Dir, h.team.Address, h.forge.Host, h.forge.Project}
}

// restore puts the recorded home in this one's places, as if it had just been left, and the forge as it then was.
func (h home) restore() (notes recording) {
	stage := h.t.TempDir()
	h.run("tar", []string{"--no-same-owner", "-xzf", archive(), "-C", stage})
	logtest.Must(0, json.Unmarshal(logtest.Must(os.ReadFile(filepath.Join(stage, recordingName))), &notes))
	move := h.mover(notes)
	hashes := moveLog(filepath.Join(stage, "docket", "docket.db"), move)
	logtest.Must(0, filepath.WalkDir(stage, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && regexp.MustCompile(`\.(jsonl?|toml|sql)$`).MatchString(path) {
			h.WriteFile(path, hashes.Replace(move(string(logtest.Must(os.ReadFile(path))))))
		}
		return err
	}))
	h.run("sh", []string{"-ec", `cd "$0"; cp -R docket/. "$1"; cp -R agent/. "$2"; cp -Rf clone/. "$3"`, stage, h.Paths.Data, h.Paths.Agent, h.Repo.Dir})
	h.WriteFile(h.Paths.Binary(), "The archive leaves the program out.")
	h.team.Load(filepath.Join(stage, "team.sql"))

	h.Repo.Git("push", "--force", "--set-upstream", "origin", "main", "HEAD")
	h.openTheirRequest()
	h.forge.Open(h.Repo.Git("branch", "--show-current"))
	h.comment()
	notes.Watching, notes.Flowing = move(notes.Watching), move(notes.Flowing)
	return notes
}

// mover returns a function that brings a recorded text to this home's places and to today.
func (h home) mover(notes recording) func(string) string {
	var pairs []string
	for i, place := range h.places() {
		pairs = append(pairs, notes.Places[i], place)
	}
	places, later := strings.NewReplacer(pairs...), time.Since(notes.Time)-time.Minute
	const seconds = "2006-01-02T15:04:05"
	times := regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)
	return func(text string) string {
		return times.ReplaceAllStringFunc(places.Replace(text), func(then string) string {
			return logtest.Must(time.Parse(seconds, then)).Add(later).Format(seconds)
		})
	}
}

// moveLog rewrites the events without opening the log, which would migrate it. It returns what became of their hashes.
func moveLog(path string, move func(string) string) *strings.Replacer {
	db := logtest.Must(sql.Open("sqlite", path))
	defer db.Close()
	var trigger, previous string
	logtest.Must(0, db.QueryRow("SELECT sql FROM sqlite_schema WHERE name = 'events_no_update'").Scan(&trigger))
	logtest.Must(db.Exec("DROP TRIGGER events_no_update"))
	var pairs []string
	for r := (eventstore.Record{Seq: 1}); ; r.Seq++ {
		var at, data string
		if db.QueryRow("SELECT stream, version, type, time, session, repo, key, data, hash FROM events WHERE seq = ?", r.Seq).
			Scan(&r.Stream, &r.Version, &r.Type, &at, &r.Session, &r.Repo, &r.Key, &data, &r.Hash) != nil {
			break
		}
		at, data, r.Stream, r.Repo, r.Key = move(at), move(data), move(r.Stream), move(r.Repo), move(r.Key)
		r.Time, r.Data = logtest.Must(time.Parse(eventstore.TimeFormat, at)), []byte(data)
		previous = r.Digest(previous)
		pairs = append(pairs, r.Hash, previous)
		logtest.Must(db.Exec("UPDATE events SET stream = ?, time = ?, repo = ?, key = ?, data = ?, hash = ? WHERE seq = ?", r.Stream, at, r.Repo, r.Key, data, previous, r.Seq))
	}
	logtest.Must(db.Exec(trigger))
	return strings.NewReplacer(pairs...)
}
