package inprocess

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/testkit"
)

// session is a conversation, and the choices that are kept with it.
type session struct {
	id, file        string
	model, thinking string
	// tools holds the tools that have been turned on or off.
	tools   map[string]bool
	entries []entry
	// saved counts the entries that are in the file.
	saved int
}

// entry is a line of the session's file: a message if it has a role, otherwise a change.
type entry struct {
	Role    string            `json:"role,omitempty"`
	Kind    string            `json:"customType,omitempty"`
	Text    string            `json:"content,omitempty"`
	Details map[string]string `json:"details,omitempty"`

	ID       string          `json:"id,omitempty"`
	Model    string          `json:"model,omitempty"`
	Thinking string          `json:"thinking,omitempty"`
	Tools    map[string]bool `json:"tools,omitempty"`
}

func newSession(w *testkit.World) *session {
	id := engine.NewID("session")
	s := &session{file: filepath.Join(w.Paths.Agent, "sessions", id+".jsonl"), tools: map[string]bool{}}
	s.apply(entry{ID: id, Model: "mock/main", Thinking: defaultThinking})
	return s
}

func (s *session) apply(e entry) {
	s.entries = append(s.entries, e)
	s.id, s.model, s.thinking = cmp.Or(s.id, e.ID), cmp.Or(e.Model, s.model), cmp.Or(e.Thinking, s.thinking)
	maps.Copy(s.tools, e.Tools)
}

func (s *session) load(file string) error {
	text, err := os.ReadFile(file)
	*s = session{file: file, tools: map[string]bool{}}
	for decoder := json.NewDecoder(bytes.NewReader(text)); err == nil; {
		var e entry
		err = decoder.Decode(&e)
		if err == nil {
			s.apply(e)
		}
	}
	s.saved = len(s.entries)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// fork returns a session with a new id and the same entries.
func (s *session) fork(w *testkit.World) *session {
	fork := newSession(w)
	for _, e := range s.entries {
		fork.apply(e)
	}
	_ = fork.save() // a failure shows in the next save
	return fork
}

// save keeps the entries in memory until the user or the model has said something.
func (s *session) save() error {
	if !slices.ContainsFunc(s.entries, func(e entry) bool { return e.Role == "user" || e.Role == "assistant" }) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(s.file), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(s.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	for ; s.saved < len(s.entries) && err == nil; s.saved++ {
		err = json.NewEncoder(file).Encode(s.entries[s.saved])
	}
	return errors.Join(err, file.Close())
}

func (s *session) find(mark agent.Mark) agent.Presence {
	at := slices.IndexFunc(s.entries, func(e entry) bool { return e.Details[mark.Field] == mark.Value })
	if mark.Field == "" || at < 0 {
		return agent.Presence{}
	}
	presence := agent.Presence{Stored: true, OnBranch: true, OnDisk: s.saved > 0}
	for _, e := range s.entries[at:] {
		if e.Role == "assistant" {
			presence.LastSaid = e.Text
		}
	}
	return presence
}

// store adds entries to the session and shows them. The caller holds the lock.
func (d *double) store(entries ...entry) {
	if d.killed {
		return
	}
	for _, e := range entries {
		d.session.apply(e)
		if err := d.session.save(); err != nil {
			d.tb.Error(err)
		}
		if e.Role != "" {
			d.emit(testkit.Args{"type": "message_end", "message": e})
		}
	}
}
