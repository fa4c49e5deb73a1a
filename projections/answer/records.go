package answer

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/journal"
	"docket/domain/lineage"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/projections"
	"docket/projections/query"
	"docket/projections/table"
)

// records is what the log says of the commits that it has been asked about.
type records struct {
	log  *query.Log
	made map[string]*making
	// prints holds those that the log has, and later those that git has worked out.
	prints map[string]lineage.Print
	// patched holds the commits that were made, by their Patch.
	patched map[string][]string
	// requests is keyed by label, requestOf by a commit in one, and mergedAs by the commit that merged one.
	requests, requestOf, mergedAs map[string]*request

	asked map[string]bool
	read  map[query.Mention]bool
}

// making is an agent's act that gave a commit, whether Docket or a command did it.
type making struct {
	// at is the event that says so, without its data.
	at projections.Entry
	// approval is nil if nothing allowed it.
	approval *Approval
	replaces []string
	replayed bool
}

// request is what the log says of one.
type request struct {
	url  string
	head string
	// commits are those of its last push, newest first.
	commits []string
	reviews []review
	// merge is nil unless Docket or the agent merged it.
	merge *making
}

type review struct {
	change.Review
	at projections.Entry
}

// read notes all the verdicts that stood when an event was written, unless a later one has told them.
func (r *request) read(at projections.Entry, standing []change.Review) {
	if slices.ContainsFunc(r.reviews, func(known review) bool { return projections.Chronologically(known.at, at) > 0 }) {
		return
	}
	r.reviews = nil
	for _, given := range standing {
		r.reviews = append(r.reviews, review{given, at})
	}
}

func newRecords(l *query.Log) *records {
	return &records{
		log: l, made: map[string]*making{}, prints: map[string]lineage.Print{}, patched: map[string][]string{},
		requests: map[string]*request{}, requestOf: map[string]*request{}, mergedAs: map[string]*request{},
		asked: map[string]bool{}, read: map[query.Mention]bool{},
	}
}

// Recorded reports whether the log says which agent's act made a commit.
func Recorded(ctx context.Context, l *query.Log, commit string) (bool, error) {
	r := newRecords(l)
	err := r.load(ctx, query.Filter{}, commit)
	return r.made[commit] != nil, err
}

// load reads the workflows in which the terms occur, and those of the requests that they name.
func (r *records) load(ctx context.Context, within query.Filter, terms ...string) error {
	for {
		terms = slices.DeleteFunc(slices.Clone(terms), func(term string) bool {
			asked := r.asked[term]
			r.asked[term] = true
			return asked || term == ""
		})
		if len(terms) == 0 {
			return nil
		}
		mentions, err := r.log.Mentions(ctx, within, terms)
		if err == nil {
			err = r.readAt(ctx, mentions)
		}
		if err != nil {
			return err
		}
		within, terms = query.Filter{}, nil
		for label := range r.requests {
			terms = append(terms, label)
		}
	}
}

// readAt reads whole streams, except those in which each event stands alone.
func (r *records) readAt(ctx context.Context, mentions []query.Mention) error {
	var inStreams, alone []query.Mention
	for _, m := range mentions {
		into := &alone
		switch kind, _, _ := strings.Cut(m.Stream, "/"); kind {
		case herald.Machine.Kind, prflow.Machine.Kind, guard.Machine.Kind:
			into, m.Seq = &inStreams, 0
		case watch.Machine.Kind, prflow.Requests.Kind, journal.Machine.Kind:
		default:
			continue
		}
		if !r.read[m] {
			r.read[m], *into = true, append(*into, m)
		}
	}
	streams, err := r.log.Streams(ctx, inStreams, query.Reading{Skipped: beside, Decodes: bearsOnCommits})
	if err != nil {
		return err
	}
	singles, err := r.log.At(ctx, alone)
	for _, stream := range streams {
		w := &workflow{records: r}
		for _, entry := range stream {
			w.take(entry)
		}
	}
	for _, entry := range singles {
		(&workflow{records: r}).take(entry)
	}
	return err
}

// Bearing lists the types of event that can change a commit's account, beside those with prints.
func Bearing() []string {
	return []string{
		step.Built{}.Type(), step.Finished{}.Type(), guard.Finished{}.Type(), journal.Unpermitted{}.Type(), watch.Merged{}.Type(),
		prflow.Pushed{}.Type(), prflow.Reviewed{}.Type(), prflow.Ended{}.Type(), prflow.Read{}.Type(),
	}
}

// beside lists the frequent events that say nothing of who made or allowed what.
var beside = []string{
	herald.Started{}.Type(), herald.Replied{}.Type(), herald.Reported{}.Type(), herald.Ended{}.Type(), step.Attempted{}.Type(), guard.Asked{}.Type(),
	prflow.Observed{}.Type(), prflow.Worked{}.Type(), prflow.Reported{}.Type(), prflow.Relayed{}.Type(), prflow.Commented{}.Type(),
}

// bearsOnCommits spares decoding a plan of only commits, which is the largest event and adds nothing to their results.
func bearsOnCommits(e projections.Entry) bool {
	if e.Type != (herald.Proposed{}).Type() && e.Type != (prflow.Planned{}).Type() {
		return true
	}
	return !bytes.Contains(e.Data, []byte(`"steps":[{"commit":`)) || bytes.Contains(e.Data, []byte(`{"push":`))
}

func (r *records) notePrints(prints []lineage.Print) {
	for _, p := range prints {
		if _, known := r.prints[p.Commit]; !known {
			r.prints[p.Commit] = p
		}
	}
}

// noteMade lets no later word on a commit take the place of an approval.
func (r *records) noteMade(id string, m making) {
	m.at = projections.Entry{Origin: m.at.Origin, Record: m.at.Record}
	m.at.Data = nil
	if p, printed := r.prints[id]; printed && p.Patch != "" && !slices.Contains(r.patched[p.Patch], id) {
		r.patched[p.Patch] = append(r.patched[p.Patch], id)
	}
	if earlier := r.made[id]; earlier == nil || earlier.approval == nil || earlier.approval == m.approval {
		r.made[id] = &m
	}
}

func (r *records) request(named change.Request) *request {
	label := table.RequestLabel(named.Ref)
	if r.requests[label] == nil {
		r.requests[label] = &request{url: named.Ref.URL()}
	}
	known := r.requests[label]
	known.head = cmp.Or(named.Head, known.head)
	r.requestOf[named.Head] = known
	if named.MergeCommit != "" {
		r.mergedAs[named.MergeCommit] = known
	}
	return known
}

func (r *records) carries(in *request, commits []string) {
	if len(commits) > 0 {
		in.commits = commits
	}
	for _, id := range commits {
		r.requestOf[id] = in
	}
}
