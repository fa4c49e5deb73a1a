// Package verify checks that a log is as it was written: this machine's, those
// in a team store, or an export.
package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/forget"
	"docket/eventstore"
)

// Verdict is what checking one log found.
type Verdict struct {
	Origin string `json:"origin,omitempty"`
	// Events counts the good events, and Hash is that of the last of them.
	Events int64  `json:"events"`
	Hash   string `json:"hash"`
	// Withheld counts those of them of which only the hash was forwarded.
	Withheld int64 `json:"withheld,omitempty"`
	// Pruned counts the events before them, which are gone.
	Pruned int64 `json:"pruned,omitempty"`
	// Key is the public key that has signed the log's head, if one has.
	Key string `json:"key,omitempty"`
	// Role is the database role that forwards it.
	Role       string      `json:"role,omitempty"`
	Retired    string      `json:"retired,omitempty"`
	Amendments []Amendment `json:"amendments,omitempty"`
	// FirstBad is the first event that is not as it was written, or 0.
	FirstBad int64 `json:"firstBad,omitempty"`
	// Problems is empty if all is well.
	Problems []string `json:"problems,omitempty"`

	// continues says that the log holds the earlier head, and otherwise says why not.
	continues bool
	otherwise string
}

// Amendment is an erasure or a pruning that a log records.
type Amendment struct {
	Seq  int64        `json:"seq"`
	Time time.Time    `json:"time"`
	Type string       `json:"type"`
	Data domain.Event `json:"data"`
}

func (v *Verdict) problem(format string, args ...any) {
	v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
}

// Trust is what an auditor holds. The zero Trust is nothing.
type Trust struct {
	// Keys are public keys. Each must have signed a log, and no other may have.
	Keys []string
	// Head is an earlier head, which one of the logs must continue. It may be only a Hash.
	Head eventstore.Head
}

// Problems returns what is wrong with the logs as a whole.
func (t Trust) Problems(verdicts []Verdict) (problems []string) {
	for _, key := range t.Keys {
		if !slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.Key == key }) {
			problems = append(problems, "no log here is signed with the key "+key)
		}
	}
	if t.Head.Hash == "" || slices.ContainsFunc(verdicts, func(v Verdict) bool { return v.continues }) {
		return problems
	}
	verdicts = slices.DeleteFunc(slices.Clone(verdicts), func(v Verdict) bool { return len(verdicts) > 1 && v.Key != t.Head.Key })
	if len(verdicts) == 1 {
		return append(problems, verdicts[0].otherwise)
	}
	return append(problems, "no log here continues the earlier head: its log was removed, rewritten or shortened")
}

// check is the check of one log, while it goes on.
type check struct {
	Verdict
	trust Trust
	base  forget.Position
}

func begin(origin string, base forget.Position, trust Trust) *check {
	c := &check{Verdict: Verdict{Origin: origin, Pruned: base.Seq}, trust: trust, base: base}
	c.reach(base)
	return c
}

// see is told of each good event.
func (c *check) see(r eventstore.Record, at forget.Position) {
	if event := r.Amendment(); event != nil {
		c.Amendments = append(c.Amendments, Amendment{r.Seq, r.Time, r.Type, event})
	}
	c.reach(at)
}

func (c *check) reach(at forget.Position) {
	head := c.trust.Head
	c.continues = c.continues || at.Hash == head.Hash && (head.Root == "" || at.Root == head.Root)
}

// conclude records where the chain ends and why. The log is known to have reached
// the event last. An error that is not about the chain is returned.
func (c *check) conclude(end forget.Position, last int64, err error) error {
	c.Events, c.Hash, c.Withheld, c.otherwise = end.Seq-c.base.Seq, end.Hash, end.Withheld-c.base.Withheld, c.lacksHead(end)
	if err == nil && end.Seq < last {
		err = &eventstore.BrokenChain{Seq: end.Seq + 1, Problem: fmt.Sprintf("is missing: the log once went up to event %d", last)}
	}
	if broken, ok := errors.AsType[*eventstore.BrokenChain](err); ok {
		c.FirstBad = broken.Seq
		c.problem("%v", broken)
		return nil
	}
	return err
}

func (c *check) lacksHead(end forget.Position) string {
	switch seq := c.trust.Head.Seq; {
	case seq == 0:
		return "no event has the earlier hash: the log was rewritten, shortened, or pruned past it"
	case seq < c.base.Seq:
		return fmt.Sprintf("the earlier head is at event %d, and the log has been pruned up to event %d, so it cannot be compared", seq, c.base.Seq)
	case seq > end.Seq:
		return fmt.Sprintf("the log was shortened: it ends at event %d, and the earlier head is at event %d", end.Seq, seq)
	default:
		return fmt.Sprintf("the log was rewritten: its first %d events are not those of the earlier head", seq)
	}
}

// concludeCopy is conclude for a log away from its machine, which its signed head must cover.
func (c *check) concludeCopy(end forget.Position, last int64, signed string, err error) error {
	head, forged := eventstore.OpenHead(signed)
	if err := c.conclude(end, max(last, head.Seq), err); err != nil {
		return err
	}
	c.Key = head.Key
	switch {
	case c.FirstBad > 0:
	case signed == "" && end.Withheld > 0:
		c.problem("events have been replaced by their hashes, and no signed head says that they were withheld")
	case signed == "" && len(c.trust.Keys) > 0:
		c.problem("it is not signed")
	case signed == "":
	case forged != nil:
		c.problem("its head cannot be trusted: %v", forged)
	case end.Seq > head.Seq:
		c.FirstBad = head.Seq + 1
		c.problem("event %d was added after the head was signed", c.FirstBad)
	case end != head.Position:
		c.problem("its events are not those that were signed: it was rewritten")
	case head.Origin != c.Origin:
		c.problem("its head was signed for %s: the log was given another name", cmp.Or(head.Origin, "a machine's own log"))
	case len(c.trust.Keys) > 0 && !slices.Contains(c.trust.Keys, head.Key):
		c.problem("it is signed with %s, which is not a key that you gave", head.Key)
	}
	return nil
}
