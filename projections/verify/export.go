package verify

import (
	"iter"

	"docket/domain"
	"docket/domain/forget"
	"docket/eventstore"
	"docket/eventstore/team"
	"docket/projections"
)

// Export checks an export as it is read. A log in it whose first event comes with
// a proof must be whole. Any other may have been filtered, and then only the events
// that follow their predecessors can be checked.
type Export struct {
	trust Trust
	logs  []*exported
	named map[string]*exported
	// owners are the amendments in the log of a team store's owner, by the origin that they changed.
	owners map[string][]domain.Event
}

type exported struct {
	*check
	proof *projections.Proof
	chain eventstore.Chain
	// gap is the first event that a log without a proof lacks, or 0.
	gap    int64
	broken error
}

// NewExport begins the check of an export.
func NewExport(trust Trust) *Export {
	return &Export{trust: trust, named: map[string]*exported{}, owners: map[string][]domain.Event{}}
}

// Checking passes the entries on, and stops with an error at one that was edited.
func (x *Export) Checking(entries iter.Seq2[projections.Entry, error]) iter.Seq2[projections.Entry, error] {
	return func(yield func(projections.Entry, error) bool) {
		for entry, err := range entries {
			if err == nil {
				err = x.Add(entry)
			}
			if !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

// Add checks the next event. Verdicts reports the error too.
func (x *Export) Add(entry projections.Entry) error {
	log := x.named[entry.Origin]
	if log == nil {
		log = &exported{proof: entry.Proof}
		if entry.Proof != nil {
			log.chain = eventstore.ChainAfter(entry.Proof.Base)
		}
		log.check = begin(entry.Origin, log.chain.Position, x.trust)
		x.logs, x.named[entry.Origin] = append(x.logs, log), log
	}
	if log.broken == nil {
		log.broken = log.add(entry)
	}
	if amendment := entry.Amendment(); amendment != nil && entry.Origin == team.Owner {
		origin := forget.OriginOf(amendment)
		x.owners[origin] = append(x.owners[origin], amendment)
	}
	return log.broken
}

func (l *exported) add(entry projections.Entry) (err error) {
	switch {
	case entry.Proof != nil && entry.Proof != l.proof:
		return &eventstore.BrokenChain{Seq: l.chain.Seq + 1, Problem: "begins its log again: two exports were joined. Check each by itself"}
	case l.proof == nil && entry.Seq != l.chain.Seq+1:
		if l.gap == 0 {
			l.gap = l.chain.Seq + 1
		}
		l.chain.Seq, l.chain.Hash = entry.Seq, entry.Hash
		return nil
	case entry.Origin != "":
		err = l.chain.ExtendCopy(entry.Record)
	default:
		err = l.chain.Extend(entry.Record)
	}
	if err == nil && l.gap == 0 {
		l.see(entry.Record, l.chain.Position)
	}
	return err
}

// Signed reports whether the log of that origin came with a signed head.
func (x *Export) Signed(origin string) bool {
	log := x.named[origin]
	return log != nil && log.proof != nil && log.proof.Head != ""
}

// verdicts asks of a log for which lenient holds only that no event is known to be edited.
func (x *Export) verdicts(lenient func(*exported) bool) (verdicts []Verdict) {
	for _, log := range x.logs {
		for _, amendment := range x.owners[log.Origin] {
			log.chain.Explain(amendment, log.Origin)
		}
		signed, err := "", log.broken
		if log.proof != nil {
			signed = log.proof.Head
		}
		switch {
		case err != nil || lenient(log):
		case log.gap > 0:
			err = &eventstore.BrokenChain{Seq: log.gap, Problem: "is missing: the export was filtered or edited. Only a whole export can be verified"}
		default:
			err = log.chain.End()
		}
		_ = log.concludeCopy(log.chain.Position, 0, signed, err) // every error here is about the chain
		verdicts = append(verdicts, log.Verdict)
	}
	return verdicts
}

// Verdicts ends the check, and returns one for each log. All must be whole.
func (x *Export) Verdicts() []Verdict { return x.verdicts(func(*exported) bool { return false }) }

// Edits ends the check, and returns what shows that the export was edited rather than filtered.
func (x *Export) Edits() (problems []string) {
	for _, verdict := range x.verdicts(func(log *exported) bool { return log.proof == nil }) {
		problems = append(problems, verdict.Problems...)
	}
	return problems
}
