package verify_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/forget"
	"docket/eventstore"
	"docket/projections"
	"docket/projections/logtest"
	"docket/projections/query"
	"docket/projections/verify"
)

func must[T any](value T, err error) T { return logtest.Must(value, err) }

type export = []projections.Entry

// signed links the events up again from the one at index from, as a forger would, and signs them.
func signed(key eventstore.Key, events export, from int) export {
	var end forget.Position
	for i := range events {
		if i >= from {
			events[i].Seq = end.Seq + 1
			events[i].Hash = events[i].Digest(end.Hash)
		}
		end = eventstore.Next(end, events[i].Hash)
	}
	events[0].Proof = &projections.Proof{Head: must(key.Sign(end))}
	return events
}

func problems(events export, trust verify.Trust) string {
	check := verify.NewExport(trust)
	for _, entry := range events {
		_ = check.Add(entry)
	}
	verdicts := check.Verdicts()
	return strings.Join(slices.Concat(verdicts[0].Problems, trust.Problems(verdicts)), "\n")
}

func TestWhatAnAuditorDetects(t *testing.T) {
	t.Parallel()
	store := logtest.Open(t)
	logtest.Add(store, logtest.Recording("guard-undo")...)
	newKey := func() eventstore.Key { return must(eventstore.LoadKey(t.Context(), filepath.Join(t.TempDir(), "key"))) }
	machine, stranger := newKey(), newKey()
	whole := must(eventstore.Collect(query.Local(store).Whole(t.Context(), "", func(context.Context) (eventstore.Key, error) { return machine, nil })))
	nothing, key := verify.Trust{}, verify.Trust{Keys: []string{machine.Public}}
	head := verify.Trust{Head: must(eventstore.OpenHead(strings.ReplaceAll(whole[0].Proof.Head, "\n", "\r\n")))}
	edited := func(e export) export {
		e[2].Session = "other"
		return e
	}
	for name, c := range map[string]struct {
		change  func(export) export
		trust   verify.Trust
		problem string
	}{
		"nothing":        {func(e export) export { return e }, verify.Trust{Keys: key.Keys, Head: head.Head}, ""},
		"an edit":        {edited, nothing, "event 3 does not match its hash"},
		"a removal":      {func(e export) export { return slices.Delete(e, 4, 5) }, nothing, "event 5 is missing"},
		"a lost start":   {func(e export) export { return e[1:] }, nothing, "event 1 is missing"},
		"a lost end":     {func(e export) export { return e[:8] }, nothing, "event 9 is missing"},
		"another's sign": {func(e export) export { return signed(stranger, edited(e), 0) }, key, "not a key that you gave"},
		"a rewrite":      {func(e export) export { return signed(machine, edited(e), 0) }, head, "the log was rewritten"},
		"a shortening":   {func(e export) export { return signed(machine, e[:8], 0) }, head, "the log was shortened"},
		"no signature": {func(e export) export {
			e[0].Proof = nil
			return e[:8]
		}, key, "it is not signed"},
		"an edited head": {func(e export) export {
			e[0].Proof = &projections.Proof{Head: strings.Replace(e[0].Proof.Head, "event 10", "event 8", 1)}
			return e[:8]
		}, nothing, "its signature does not hold"},
		"a pretended pruning": {func(e export) export {
			e[1].Proof = &projections.Proof{Head: e[0].Proof.Head, Base: eventstore.Next(forget.Position{}, e[0].Hash)}
			return e[1:]
		}, nothing, "no event says that it was pruned"},
		"a rewrite behind a pretended erasure": {func(e export) export {
			signed(machine, edited(e)[:3], 0)
			e[3].Data = []byte(`{"error":"[erased]"}`)
			erased := forget.Erased{Events: []forget.Changed{{Seq: 4, Hash: e[3].Hash, Digest: e[3].Digest(e[2].Hash)}}}
			record := must(eventstore.Batch{Stream: forget.Stream, Events: []domain.Event{erased}}.Following(forget.Position{}))[0]
			return signed(machine, append(e, projections.Entry{Record: record}), len(e))
		}, head, "the log was rewritten"},
	} {
		if got := problems(c.change(slices.Clone(whole)), c.trust); !strings.Contains(got, c.problem) || (got == "") != (c.problem == "") {
			t.Errorf("%s: want %q, got %q", name, c.problem, got)
		}
	}
}
