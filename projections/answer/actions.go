package answer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/guard"
	"docket/domain/herald"
	"docket/domain/journal"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/domain/watch"
	"docket/projections"
	"docket/projections/query"
)

// Action is one thing that was done or refused, however many events record it.
type Action struct {
	// Last is its latest event.
	Last projections.Entry
	// Kind is one short word, Text what happened and Standing who allowed it. All are inert.
	Kind, Text, Standing string
	Tone                 projections.Tone
	// Running says that it is allowed and has no result yet.
	Running bool

	events []projections.Address
}

// Actions returns, oldest first, those that the entries are part of. With everything,
// an entry that is part of none is an action by itself.
func Actions(ctx context.Context, l *query.Log, entries []projections.Entry, everything bool) ([]Action, error) {
	var mentions []query.Mention
	picked := map[projections.Address]bool{}
	for _, e := range entries {
		picked[e.Address()] = true
		if e.In(herald.Machine.Kind) || e.In(guard.Machine.Kind) || e.In(prflow.Machine.Kind) {
			mentions = append(mentions, query.Mention{Origin: e.Origin, Stream: e.Stream})
		}
	}
	streams, err := l.Streams(ctx, mentions, query.Reading{Decodes: func(projections.Entry) bool { return true }})
	var actions []Action
	covered := map[projections.Address]bool{}
	for _, stream := range streams {
		for _, a := range actionsIn(stream) {
			if slices.ContainsFunc(a.events, func(at projections.Address) bool { return picked[at] }) {
				actions = append(actions, a)
			}
			for _, at := range a.events {
				covered[at] = true
			}
		}
	}
	for _, e := range entries {
		if e = e.Decoded(); !covered[e.Address()] && (everything || standsAlone(e)) {
			actions = append(actions, Action{Last: e, Kind: kindOf(e), Text: e.Summary(), Tone: e.Tone()})
		}
	}
	slices.SortStableFunc(actions, func(a, b Action) int { return projections.Chronologically(a.Last, b.Last) })
	return joinEdits(actions), err
}

func actionsIn(stream []projections.Entry) (actions []Action) {
	if stream[0].In(guard.Machine.Kind) {
		return commandAction(stream)
	}
	for _, p := range proposalsOf(stream) {
		actions = append(actions, p.actions()...)
	}
	return actions
}

func addresses(entries []projections.Entry) (all []projections.Address) {
	for _, e := range entries {
		all = append(all, e.Address())
	}
	return all
}

// actions returns one for each step that was attempted, and one for all that were not.
func (p *Proposal) actions() (actions []Action) {
	own := slices.DeleteFunc(slices.Clone(p.events), func(e projections.Entry) bool { return e.Proposal() == "" })
	with := func(index int) []projections.Entry {
		return slices.DeleteFunc(slices.Clone(own), func(e projections.Entry) bool {
			at, isStep := e.Step()
			return isStep && at.Index != index
		})
	}
	for i, result := range p.Results {
		events := with(i)
		last := events[slices.IndexFunc(events, func(e projections.Entry) bool { return e.Type == result.Type() })]
		a := Action{Last: last, Kind: stepKind(p.Steps[i].Kind()), Text: stepText(p.Steps[i], result), Tone: last.Tone(), events: addresses(events)}
		if p.approval != nil {
			a.Standing = p.approval.String()
		}
		actions = append(actions, a)
	}
	if rest := p.Steps[len(p.Results):]; len(rest) > 0 && len(own) > 0 {
		events := with(len(p.Results))
		actions = append(actions, Action{
			Last: events[len(events)-1], Kind: "proposal", Text: domain.OneLine(p.ID + ", not done: " + domain.Some(rest, 3)),
			Standing: p.Standing, Tone: projections.Asking, Running: p.Allowed && !p.Stopped(), events: addresses(events),
		})
	}
	return actions
}

func stepText(s step.Step, result step.Finished) string {
	text := s.String()
	switch {
	case result.Outcome != step.Done:
		text += " — " + result.String()
	case s.Commit != nil:
		text = domain.ShortID(result.Commit) + " " + s.Commit.Subject()
	case s.Rewrite != nil:
		text += ", giving " + domain.SomeIDs(result.Made(s))
	case len(result.Overwrote) > 0:
		text = "force-" + text + ", overwriting " + domain.SomeIDs(result.Overwrote)
	case s.Push != nil:
		text = strings.TrimPrefix(text, "push ")
	case result.Request != nil:
		text = result.Request.URL + " " + result.Request.Title
	case s.Merge != nil && result.Commit != "":
		text = domain.ShortID(result.Commit) + " " + text
	}
	return domain.OneLine(text)
}

func commandAction(stream []projections.Entry) []Action {
	state, last := stateOf(stream, guard.Machine.Apply), stream[len(stream)-1]
	if len(state.Subject.Acts) == 0 && state.Subject.Command == "" {
		return nil
	}
	a := Action{Last: last, Kind: "command", Text: state.Subject.Brief(), Tone: last.Tone(), Running: state.Stage == guard.Running, events: addresses(stream)}
	switch state.Stage {
	case guard.Waiting:
		a.Standing = "asked, with no answer in the log"
	case guard.Stopped:
		a.Standing = last.Summary()
		if last.Type == (guard.Blocked{}).Type() {
			a.Standing = fmt.Sprintf("blocked (%s)", state.Ground)
		}
	case guard.Running, guard.Done:
		a.Standing, a.Tone = "no permission: the guard was set to warn", projections.Trouble
		for _, e := range stream {
			if approval := approvalBy(e); approval != nil {
				a.Standing, a.Tone = approval.String(), projections.Good
			}
		}
	}
	if effects := state.Outcome.Effects(); effects != "" {
		a.Text += " — " + effects
	}
	if state.Outcome.Error != "" {
		a.Text, a.Tone = a.Text+" — "+state.Outcome.Error, projections.Trouble
	}
	a.Text = domain.OneLine(a.Text)
	return []Action{a}
}

// standsAlone leaves out Docket's bookkeeping.
func standsAlone(e projections.Entry) bool {
	switch event := e.Event().(type) {
	case journal.Stepped:
		return event.FileCount > 0 || len(event.Prints)+len(event.Undoes) > 0
	case herald.Ended:
		return event.Outcome == herald.Failed || event.Outcome == herald.Interrupted
	case prflow.Pushed:
		return event.Foreign
	case watch.Armed:
		return !event.Automatic
	case prflow.Observed, prflow.Worked, prflow.Reported, prflow.Relayed, prflow.WindowStarted, prflow.Finished,
		watch.Stalled, watch.Resumed, watch.Drafted, watch.Readied:
		return false
	}
	return !slices.Contains([]string{"herald", "step", "notice", "summary", "allowed"}, projections.Family(e.Type))
}

// joinEdits makes one action of those that follow each other in a turn.
func joinEdits(actions []Action) (joined []Action) {
	var turn string
	var paths []domain.Path
	var seen map[domain.Path]bool
	for _, a := range actions {
		stepped, _ := a.Last.Event().(journal.Stepped)
		if a.Kind != editKind || stepped.Turn == "" || stepped.Turn != turn {
			joined, paths, seen = append(joined, a), nil, map[domain.Path]bool{}
		} else {
			joined[len(joined)-1].Last = a.Last
		}
		for _, c := range stepped.Files {
			if !seen[c.Path] {
				seen[c.Path], paths = true, append(paths, c.Path)
			}
		}
		if last := &joined[len(joined)-1]; a.Kind == editKind && stepped.Turn == turn && turn != "" {
			last.Text = domain.OneLine(turn + " changed " + domain.Some(paths, 3))
		}
		turn = ""
		if a.Kind == editKind {
			turn = stepped.Turn
		}
	}
	return joined
}
