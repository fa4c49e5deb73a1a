package verify_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"docket/domain"
	"docket/domain/forget"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/eventstore"
	"docket/eventstore/team"
	"docket/projections"
	"docket/projections/verify"
)

// fixedKey is the same in every process of a fuzzing run.
func fixedKey(tb testing.TB, seed string) eventstore.Key {
	private, public, err := note.GenerateKey(strings.NewReader(strings.Repeat(seed, 32)), "docket")
	path := filepath.Join(tb.TempDir(), "key")
	must(0, errors.Join(err, os.WriteFile(path, []byte(private+"\n"+public), 0o600)))
	return must(eventstore.LoadKey(tb.Context(), path))
}

// chain is a log in the making.
type chain struct {
	origin    string
	entries   export
	base, end forget.Position
}

func (c *chain) add(stream string, events ...domain.Event) {
	batch := eventstore.Batch{Stream: stream, Events: events, Time: time.Date(2027, 1, 2, 3, 4, 5, 6000, time.UTC),
		Scope: eventstore.Scope{Session: "s", Repo: "/r", Identity: eventstore.Identity{User: "Ann"}}}
	for _, r := range must(batch.Following(c.end)) {
		c.entries, c.end = append(c.entries, projections.Entry{Origin: c.origin, Record: r}), eventstore.Next(c.end, r.Hash)
	}
}

// amended returns a log that has lost its first event and a text, and the events that say so.
func amended(origin string) (*chain, []domain.Event) {
	c := &chain{origin: origin}
	c.add("guard/old", guard.Blocked{})
	c.base = c.end
	c.add("herald/run", herald.Started{}, herald.Replied{Text: "hunter2"})
	c.add("guard/new", guard.Passed{})
	reply := &c.entries[2]
	reply.Data = bytes.Replace(reply.Data, []byte("hunter2"), []byte(forget.Marker), 1)
	changed := forget.Changed{Seq: reply.Seq, Hash: reply.Hash, Digest: reply.Digest(c.entries[1].Hash)}
	c.entries = c.entries[1:]
	return c, []domain.Event{forget.Pruned{Origin: origin, Through: c.base}, forget.Erased{Origin: origin, Events: []forget.Changed{changed}}}
}

func (c *chain) export(key eventstore.Key) (lines []byte) {
	c.entries[0].Proof = &projections.Proof{Head: must(key.SignAs(c.origin, c.end)), Base: c.base}
	for _, entry := range c.entries {
		lines = append(append(lines, must(eventstore.Marshal(entry))...), '\n')
	}
	return lines
}

// genuine is an export with the keys that an auditor holds for it.
type genuine struct {
	text  []byte
	trust verify.Trust
}

// genuineExports returns a machine's and a team's.
func genuineExports(tb testing.TB) []genuine {
	ann, bob, lead := fixedKey(tb, "a"), fixedKey(tb, "b"), fixedKey(tb, "c")
	local, amendments := amended("")
	local.add(forget.Stream, amendments...)

	anns, amendments := amended("ann")
	owners, bobs := &chain{origin: team.Owner}, &chain{origin: "bob"}
	owners.add(forget.Stream, amendments...)
	bobs.add("guard/private", guard.Blocked{})
	bobs.add("guard/ours", guard.Passed{})
	bobs.entries[0].Record, bobs.end.Withheld = bobs.entries[0].Withhold(), 1
	return []genuine{
		{local.export(ann), verify.Trust{Keys: []string{ann.Public}}},
		{slices.Concat(owners.export(lead), anns.export(ann), bobs.export(bob)), verify.Trust{Keys: []string{ann.Public, bob.Public, lead.Public}}},
	}
}

// verifies does what `docket verify FILE` does.
func verifies(text []byte, trust verify.Trust) bool {
	check := verify.NewExport(trust)
	for entry, err := range projections.ReadExport(bytes.NewReader(text)) {
		if err != nil {
			return false
		}
		_ = check.Add(entry)
	}
	verdicts := check.Verdicts()
	for _, verdict := range verdicts {
		for _, amendment := range verdict.Amendments {
			_ = amendment.Data.(fmt.Stringer).String()
		}
	}
	return len(trust.Problems(verdicts)) == 0 && !slices.ContainsFunc(verdicts, func(v verify.Verdict) bool { return len(v.Problems) > 0 })
}

// meaning is all that a careful reader finds in an export: for each origin and event, every field
// that is not empty, under its exact name and as often as it is there.
func meaning(text []byte) map[string][][]string {
	logs := map[string][][]string{}
	file := json.NewDecoder(transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(transform.Nop)))
	for _, err := file.Token(); err == nil; _, err = file.Token() {
		var origin string
		var fields []string
		for file.More() {
			var value any
			name := must(file.Token())
			must(0, file.Decode(&value))
			if at, err := time.Parse(time.RFC3339, fmt.Sprint(value)); err == nil && name == "time" {
				value = at.UTC()
			} else if name == "origin" {
				origin, _ = value.(string)
			}
			if name != "proof" && value != nil && !reflect.ValueOf(value).IsZero() {
				fields = append(fields, fmt.Sprintf("%q %#v", name, value))
			}
		}
		must(file.Token())
		logs[origin] = append(logs[origin], slices.Sorted(slices.Values(fields)))
	}
	return logs
}

// edit puts a value in place of a field's, or else before the field, in one line or in all of them.
// Changed bytes alone would seldom leave the JSON whole.
func edit(text []byte, line uint8, field, value string, replace bool) []byte {
	lines := bytes.SplitAfter(text, []byte("\n"))
	for i := range lines {
		var fields map[string]json.RawMessage
		if field == "" || line < 200 && i != int(line)%len(lines) || json.Unmarshal(lines[i], &fields) != nil {
			continue
		}
		name := fmt.Sprintf("%q:", field)
		if old, has := fields[field]; has && replace {
			lines[i] = bytes.Replace(lines[i], append([]byte(name), old...), []byte(name+value), 1)
		} else {
			lines[i] = bytes.Replace(lines[i], []byte("{"), []byte("{"+name+value+","), 1)
		}
	}
	return bytes.Join(lines, nil)
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// FuzzExport holds that no file makes verify or replay panic or take memory out of
// proportion, and that whatever verifies with an export's keys means just what that export does.
func FuzzExport(f *testing.F) {
	exports := genuineExports(f)
	for _, g := range exports {
		windows := bytes.ReplaceAll(g.text, []byte("\n"), []byte("\r\n"))
		for _, saved := range [][]byte{g.text, append([]byte("\ufeff"), windows...), must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(windows))} {
			if !verifies(saved, g.trust) {
				f.Fatalf("this does not verify:\n%s", saved)
			}
			f.Add(saved, uint8(0), "", "", false)
		}
		var table bytes.Buffer
		must(0, projections.WriteCSV(&table, projections.ReadExport(bytes.NewReader(g.text))))
		f.Add(table.Bytes(), uint8(0), "", "", false)
		f.Add(g.text, uint8(1), "user", `"Bob"`, false)
		f.Add(g.text, uint8(1), "User", `"Bob"`, false)
		f.Add(g.text, uint8(1), "approved", `true`, false)
		f.Add(g.text, uint8(1), "time", `"2027-01-02T03:04:05.000006999Z"`, true)
		f.Add(g.text, uint8(5), "data", `{"words":"yes"}`, true)
		f.Add(g.text, uint8(255), "origin", `"eve"`, true)
		f.Add(bytes.ReplaceAll(g.text, []byte(`{"origin":"bob"`), []byte(`{"origin":"eve"`)), uint8(0), "", "", false)
	}
	f.Add(must(os.ReadFile("../../testdata/logs/guard-undo.jsonl")), uint8(0), "", "", false)
	f.Fuzz(func(t *testing.T, text []byte, line uint8, field, value string, replace bool) {
		text = edit(text, line, field, value, replace)
		before := allocated()
		streams, _ := projections.Replay(projections.ReadExport(bytes.NewReader(text)))
		_, _ = json.Marshal(streams)
		passed := slices.DeleteFunc(slices.Clone(exports), func(g genuine) bool { return !verifies(text, g.trust) })
		if took := allocated() - before; took > 4<<20+1000*uint64(len(text)) {
			t.Errorf("%d bytes took %d", len(text), took)
		}
		for _, g := range passed {
			if !reflect.DeepEqual(meaning(text), meaning(g.text)) {
				t.Errorf("an edited export verifies:\n%s", text)
			}
		}
	})
}

type endless struct{ read int }

func (e *endless) Read(into []byte) (int, error) {
	e.read += len(into)
	clear(into)
	return len(into), nil
}

func TestAFileThatIsNoExportIsNotReadToItsEnd(t *testing.T) {
	t.Parallel()
	zeros := &endless{}
	_, err := eventstore.Collect(projections.ReadExport(io.MultiReader(strings.NewReader("\n"), zeros)))
	if !strings.Contains(fmt.Sprint(err), "line 2 is not an event") || zeros.read > 1<<20 {
		t.Errorf("after %d bytes: %v", zeros.read, err)
	}
}
