package prflow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
)

func apply(s State, event domain.Event) State {
	switch e := event.(type) {
	case Switched:
		s.Switch, s.Declined = &e, nil
	case Declined:
		if !e.Unanswered {
			s.Declined = &e
		}
	case Granted:
		s.Flow = Flow{Grant: &e, Settings: e.Settings, Held: s.Held, Owner: e.Owner, Session: e.Session}
	case Reported:
		s.Reported, s.Reports = e.Number, append(slices.Clip(s.Reports), e)
		if e.Wake {
			s.Wakes, s.Woken, s.Head.Criticised = s.Wakes+1, e.Time, true
		}
	case TakenOver:
		s.takeOver(e)
	case Relayed:
		s.Reports = slices.DeleteFunc(slices.Clone(s.Reports), func(r Reported) bool { return r.Number <= e.Number })
	default:
		for _, event := range current(s.Sequence, event) {
			s.applyAct(event)
			s.applyNews(event)
			s.applyChore(event)
			s.Sequence = Follow(s.Sequence, event)
		}
	}
	return s
}

// Follow returns a flow's latest plan after one of its events.
func Follow(seq step.Sequence, event domain.Event) step.Sequence {
	for _, event := range current(seq, event) {
		if plan, ok := event.(Planned); ok {
			seq = step.Sequence{ID: plan.Proposal, Steps: plan.Steps}
		}
		seq = seq.Apply(event)
	}
	return seq
}

func (f *Flow) applyAct(event domain.Event) {
	switch e := event.(type) {
	case Configured:
		f.Settings = e.Settings
		f.Head.retry()
	case Planned:
		for _, s := range e.Steps {
			if s.Request != nil && s.Request.Existing == nil {
				f.Proposed = s.Request.Title
			}
		}
	case step.Attempted:
		if e.Kind == step.KindMerge {
			f.HandedOver = nil
		}
	case step.Finished:
		if f.Sequence.Pending() {
			f.finish(f.Sequence.Current(), e)
		}
	case HandedOver:
		f.HandedOver = &e
	case Ended:
		f.Ended, f.HandedOver = &e, nil
		if e.Why == Merged || e.Why == Closed {
			f.Held = nil
		}
	case Restacked:
		f.restack(e)
	case Left:
		f.Left = e.after(f.Left)
	case Held:
		f.Held = &e
	case Released:
		f.Held = nil
	case Ordered:
		f.Head.Overruled = e.Despite
	}
}

// takeRequest counts a request that somebody else has opened for this change as
// a draft, so that the first read finds it readied if it is none.
func (f *Flow) takeRequest(e step.Finished) {
	theirs := e.Reused && !f.Grant.Existing && e.Request.Title != f.Proposed
	f.Request, f.Seen = e.Request, Observed{Draft: e.Request.Draft || theirs, Target: e.Request.TargetBranch}
}

func (f *Flow) finish(s step.Step, e step.Finished) {
	switch done := e.Outcome == step.Done; {
	case e.Request != nil && done && f.Request == nil:
		f.takeRequest(e)
	case s.Commit != nil && e.Commit != "":
		f.Commits = append(slices.Clip(f.Commits), e.Commit)
	case s.Retarget != nil:
		f.Retargets = append(slices.Clip(f.Retargets), e)
	case s.Merge != nil:
		f.Head.Merges, f.Seen.Queued = append(slices.Clip(f.Head.Merges), e), e.Queued
	case s.Dequeue != nil && done:
		f.Head.Merges, f.Head.Dequeues, f.Seen.Queued, f.HandedOver = nil, 0, false, nil
	case s.Dequeue != nil:
		f.Head.Dequeues++
	}
}

func (f *Flow) applyNews(event domain.Event) {
	switch e := event.(type) {
	case Observed:
		f.see(e)
	case Worked:
		f.Work = e
	case Pushed:
		f.moveHead(e)
	case Readied:
		f.Head.Since, f.Head.Known = e.Time, nil
	case Redrafted:
		f.setWindow(nil)
	case WindowStarted:
		f.setWindow(&e)
		f.Expires = e.End.Add(GrantLife)
	case Reviewed:
		f.review(e)
	case Commented:
		f.comment(e)
	case CommentSettled:
		f.Comments = slices.Clone(f.Comments)
		for i := range f.Comments {
			if p := &f.Comments[i]; p.ID == e.Comment {
				p.Open, p.By, p.Outcome, p.Lifted = false, e.By, e.Outcome, p.Lifted || e.By != "answer" && !e.Stands
			}
		}
	case CheckFailed:
		f.Head.Failed = append(slices.Clip(f.Head.Failed), e.Name)
	case Conflicted:
		f.Head.Conflicted, f.Head.Absorbing = true, e.Commit
		if e.Commit != "" {
			f.Commits = append(slices.Clip(f.Commits), e.Commit)
		}
	}
}

func (f *Flow) see(e Observed) {
	if !maps.Equal(e.Checks, f.Seen.Checks) || e.NeedsApproval != f.Seen.NeedsApproval {
		f.Head.retry()
	}
	for _, name := range slices.Sorted(maps.Keys(e.Checks)) {
		if e.Checks[name] == change.Failed && !slices.Contains(f.FailedChecks, name) {
			f.FailedChecks = append(slices.Clip(f.FailedChecks), name)
		}
	}
	if e.Target == f.Grant.Target {
		f.Former, f.Retargets = nil, nil
		if e.Mergeability != change.Behind && e.Mergeability != change.Conflicting {
			f.Restacks = nil
		}
	}
	if f.Seen.Target != "" && e.Target != f.Seen.Target {
		f.Head.Retargeted, f.Head.Known = true, nil
	}
	f.Seen, f.Owner = e, cmp.Or(e.Owner, f.Owner)
}

func (f *Flow) comment(e Commented) {
	if e.Stance == "" { // The first release recorded none.
		e.Stance = StanceOfComment(e.Body)
	}
	f.Comments = slices.Clone(f.Comments)
	for i, earlier := range f.Comments {
		f.Comments[i].Lifted = earlier.Lifted || e.lifts(earlier)
	}
	f.Comments = append(f.Comments, Comment{Commented: e, Open: e.Role.Heard(), Head: f.Head.ID})
}

func (f *Flow) moveHead(e Pushed) {
	if slices.Contains(e.Same, f.Head.ID) {
		f.carry(e)
		return
	}
	if f.Head.Criticised && f.Window != nil && !e.Foreign {
		f.Rounds++
	}
	f.Foreign = f.Foreign || e.Foreign
	f.Head = Head{ID: e.Head, Since: e.Time, Same: e.Same}
}

func (f *Flow) setWindow(window *WindowStarted) {
	f.Window = window
	if len(f.lasting()) == 0 {
		f.HandedOver = nil
	}
}

func (f *Flow) review(e Reviewed) {
	f.Reviews = slices.DeleteFunc(slices.Clone(f.Reviews), func(r Reviewed) bool { return r.Author == e.Author })
	if e.Verdict != change.Dismissed {
		f.Reviews = append(f.Reviews, e)
	}
	f.Asked = slices.DeleteFunc(slices.Clone(f.Asked), func(name string) bool {
		return e.Verdict != change.Dismissed && strings.EqualFold(name, e.Author.Login)
	})
	// A review may be what the forge wanted when it refused.
	if e.Role == Writer && !f.Seen.Queued {
		f.Head.Merges = nil
	}
}
