package prflow

import (
	"maps"
	"slices"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
)

// State is a session's PR flow.
type State struct {
	// Switch is the person's last word in this session, if they gave one.
	Switch   *Switched `json:"switch,omitempty"`
	Declined *Declined `json:"declined,omitempty"`
	// Reports holds those of all the session's flows.
	Reports []Reported `json:"reports,omitempty"`
	Flow
}

// Flow is the way of one change, from its grant to its end.
type Flow struct {
	Grant    *Granted `json:"grant,omitempty"`
	Settings Settings `json:"settings,omitzero"`
	Ended    *Ended   `json:"ended,omitempty"`

	// Sequence is the latest commit, push or opening. Attempt is any other act
	// that awaits its result, and Result that of the last one.
	Sequence step.Sequence `json:"sequence,omitzero"`
	Attempt  *Attempted    `json:"attempt,omitempty"`
	Result   Finished      `json:"result,omitzero"`

	// Request is as it was when it was opened or adopted.
	Request *change.Request `json:"request,omitempty"`
	Seen    Observed        `json:"seen,omitzero"`
	Work    Worked          `json:"work,omitzero"`
	Head    Head            `json:"head,omitzero"`
	// Window is nil until the change is ready.
	Window *WindowStarted `json:"window,omitempty"`

	// Reviews holds each reviewer's standing verdict.
	Reviews []Reviewed `json:"reviews,omitempty"`
	Points  []Point    `json:"points,omitempty"`

	// Rounds counts the pushes that followed feedback, and Wakes the reports
	// that gave the agent work, the last of them at Woken.
	Rounds int       `json:"rounds,omitempty"`
	Wakes  int       `json:"wakes,omitempty"`
	Woken  time.Time `json:"woken,omitzero"`
	// Foreign says that somebody else has pushed.
	Foreign bool `json:"foreign,omitempty"`
	// HandedOver is set while the next move is the person's.
	HandedOver *HandedOver `json:"handedOver,omitempty"`
}

// Head is the request's newest commit and what has happened to it.
type Head struct {
	ID string `json:"id"`
	// Since is when checks last had cause to start.
	Since time.Time `json:"since"`
	// Expected names the checks of the head before, and Failed this one's failures.
	Expected []string `json:"expected,omitempty"`
	Failed   []string `json:"failed,omitempty"`
	// Criticised says that the agent was given work, so its next push is a fix.
	Criticised bool `json:"criticised,omitempty"`
	Conflicted bool `json:"conflicted,omitempty"`
	// Merges holds the results of the attempts to merge it since its last review.
	Merges []Finished `json:"merges,omitempty"`
}

// Point is a comment, and whether it awaits the agent's answer.
type Point struct {
	Commented
	Open bool `json:"open,omitempty"`
}

// Live reports whether there is a grant that has not ended.
func (f Flow) Live() bool { return f.Grant != nil && f.Ended == nil }

// OpenPoints returns the points that await an answer, oldest first.
func (f Flow) OpenPoints() []Point {
	return slices.DeleteFunc(slices.Clone(f.Points), func(p Point) bool { return !p.Open })
}

// Point returns the point with that id.
func (f Flow) Point(id string) (Point, bool) {
	if i := slices.IndexFunc(f.Points, func(p Point) bool { return p.ID == id }); i >= 0 {
		return f.Points[i], true
	}
	return Point{}, false
}

func apply(s State, event domain.Event) State {
	switch e := event.(type) {
	case Switched:
		s.Switch, s.Declined = &e, nil
	case Declined:
		s.Declined = &e
	case Granted:
		s.Flow = Flow{Grant: &e, Settings: e.Settings}
	case Reported:
		s.Reports = append(slices.Clip(s.Reports), e)
		if e.Wake {
			s.Wakes, s.Woken, s.Head.Criticised = s.Wakes+1, e.Time, true
		}
	default:
		s.Sequence = s.Sequence.Apply(event)
		s.applyAct(event)
		s.applyNews(event)
	}
	return s
}

func (f *Flow) applyAct(event domain.Event) {
	switch e := event.(type) {
	case Configured:
		f.Settings = e.Settings
	case Planned:
		f.Sequence = step.Sequence{ID: e.Proposal, Steps: e.Steps}
	case step.Finished:
		if e.Outcome == step.Done && e.Request != nil && f.Request == nil {
			f.Request, f.Seen = e.Request, Observed{Draft: e.Request.Draft, Target: e.Request.TargetBranch}
		}
	case Attempted:
		if f.Attempt = &e; e.Act == Merging {
			f.HandedOver = nil
		}
	case Finished:
		if f.Attempt, f.Result = nil, e; e.Act == Merging {
			f.Head.Merges, f.Seen.Queued = append(slices.Clip(f.Head.Merges), e), e.Queued
		}
	case HandedOver:
		f.HandedOver = &e
	case Ended:
		f.Ended, f.HandedOver = &e, nil
	}
}

func (f *Flow) applyNews(event domain.Event) {
	switch e := event.(type) {
	case Observed:
		f.Seen = e
	case Worked:
		f.Work = e
	case Pushed:
		f.moveHead(e)
	case Readied:
		f.Head.Since = e.Time
	case Redrafted:
		f.setWindow(nil)
	case WindowStarted:
		f.setWindow(&e)
	case Reviewed:
		f.review(e)
	case Commented:
		f.Points = append(slices.Clip(f.Points), Point{Commented: e, Open: e.Role != Outsider})
	case PointSettled:
		f.Points = slices.Clone(f.Points)
		for i := range f.Points {
			f.Points[i].Open = f.Points[i].Open && f.Points[i].ID != e.Point
		}
	case CheckFailed:
		f.Head.Failed = append(slices.Clip(f.Head.Failed), e.Name)
	case Conflicted:
		f.Head.Conflicted = true
	}
}

func (f *Flow) moveHead(e Pushed) {
	if f.Head.Criticised && f.Window != nil && !e.Foreign {
		f.Rounds++
	}
	f.Foreign = f.Foreign || e.Foreign
	f.Head = Head{ID: e.Head, Since: e.Time, Expected: slices.Sorted(maps.Keys(f.Seen.Checks))}
}

func (f *Flow) setWindow(window *WindowStarted) {
	if f.Window = window; len(f.lasting()) == 0 {
		f.HandedOver = nil
	}
}

func (f *Flow) review(e Reviewed) {
	f.Reviews = slices.DeleteFunc(slices.Clone(f.Reviews), func(r Reviewed) bool { return r.Author == e.Author })
	if e.Verdict != change.Dismissed {
		f.Reviews = append(f.Reviews, e)
	}
	// A review may be what the forge wanted when it refused.
	if e.Role == Writer && !f.Seen.Queued {
		f.Head.Merges = nil
	}
}
