package policy

import (
	"slices"
	"time"

	"docket/domain/command/classify"
)

// Afterlife is how long "Allow once" outlasts a command that ran: for one more
// run if it failed, and for the background jobs that it left to start.
const Afterlife = time.Minute

// Command is what is about to run.
type Command struct {
	Text, Dir string
	// Started says that a shim has caught it as it starts. Otherwise it is the
	// text of a call, whose programs have yet to.
	Started bool
	// Unshimmed says that it was git's own hook that caught it.
	Unshimmed bool
}

// Permits is what the commands that were let through may still do. It is kept
// in memory, because it ends with its process. Its methods leave it as it is.
type Permits []permit

// permit is one act of one call.
type permit struct {
	call    string
	command Command
	act     Act
	// left counts the runs that remain, or is classify.Endless.
	left int
	// ground is what let the call through, and then what the permit has become.
	// One that does not go back to the person's answer only lists the act, which
	// must find its own ground again as it starts.
	ground Ground
	// until is zero while the call lasts.
	until time.Time
}

// Issue adds a call that was let through on a ground.
func (ps Permits) Issue(call string, command Command, ground Ground, acts []Act) Permits {
	ps = slices.Clip(ps)
	for _, act := range acts {
		p := permit{call: call, command: command, act: act, ground: ground, left: runsOf(act)}
		if command.Started {
			p.left = 0 // This is the run, and another must not take its place.
		}
		ps = append(ps, p)
	}
	return ps
}

func runsOf(act Act) int {
	if act.Repeats == classify.Endless {
		return classify.Endless
	}
	return act.Repeats + 1
}

// Outcome is how a call ended.
type Outcome int

// The outcomes. A call that was stopped leaves as little as one that never ran.
const (
	Succeeded Outcome = iota
	Failed
	Stopped
)

// End takes a call's permits away, but for their Afterlife.
func (ps Permits) End(call string, outcome Outcome, now time.Time) (rest Permits) {
	for _, p := range ps {
		if p.call != call && p.live(now) {
			rest = append(rest, p)
		}
		if p.call != call || outcome == Stopped || p.ground != Once && p.ground != AsRetry {
			continue
		}
		after := permit{command: p.command, act: p.act, until: now.Add(Afterlife)}
		if p.act.Background && p.left != 0 {
			after.ground, after.left = AsJob, p.left
			rest = append(rest, after)
		}
		if outcome == Failed && p.ground == Once {
			after.ground, after.left = AsRetry, 1
			rest = append(rest, after)
		}
	}
	return rest
}

// WithoutRetries is for when the person has stopped the agent: what failed then
// is not to be tried again.
func (ps Permits) WithoutRetries() Permits {
	return slices.DeleteFunc(slices.Clone(ps), func(p permit) bool { return p.call == "" && p.ground == AsRetry })
}

// Use counts one run of the act, and returns the call in progress that lists it, if any does.
func (ps Permits) Use(command Command, now time.Time, act Act) (_ Permits, call string) {
	i := ps.find(command, now, act)
	if i < 0 {
		return ps, ""
	}
	ps = slices.Clone(ps)
	if ps[i].left != classify.Endless {
		ps[i].left--
	}
	return ps, ps[i].call
}

// Lists reports whether a command that was let through has the act still to come.
func (ps Permits) Lists(act classify.Act) bool {
	return slices.ContainsFunc(ps, func(p permit) bool { return p.left != 0 && p.act.Matches(act) })
}

// ground returns that on which a permit lets the act run, or "".
func (ps Permits) ground(command Command, now time.Time, act Act) Ground {
	i := ps.find(command, now, act)
	switch {
	case i < 0 || !ps[i].answered():
		return ""
	case ps[i].call != "":
		return Once
	}
	return ps[i].ground
}

// find prefers a permit that allows the act to one that only lists it, and one
// that spells it out to a pattern, which may yet be needed for another run.
func (ps Permits) find(command Command, now time.Time, act Act) (best int) {
	rank := func(p permit) (rank int) {
		for _, better := range []bool{p.answered(), p.act.Command() == act.Command(), p.call != ""} {
			rank *= 2
			if better {
				rank++
			}
		}
		return rank
	}
	best = -1
	for i, p := range ps {
		if p.left != 0 && p.live(now) && p.isFor(command) && p.covers(command, act) && (best < 0 || rank(p) > rank(ps[best])) {
			best = i
		}
	}
	return best
}

func (p permit) live(now time.Time) bool { return p.call != "" || !now.After(p.until) }

func (p permit) answered() bool { return p.ground == Once || p.ground == AsRetry || p.ground == AsJob }

func (p permit) isFor(command Command) bool {
	if p.call == "" && p.ground == AsRetry {
		return p.command == command
	}
	// No shim will come for an unshimmed act, so what one brings is another run.
	return command.Started && (command.Unshimmed || !p.act.Operands.Unshimmed)
}

// covers holds the act, as it is about to run, against what the question said.
func (p permit) covers(command Command, act Act) bool {
	said := p.act
	if command.Unshimmed && act.Publishes() && act.Top != "" && act.Top == said.Top {
		act.Dir = said.Dir // Git starts a transport at the top.
	}
	switch {
	case !said.Matches(act.Act):
		return false
	case said.Kind == classify.Unknown:
		return true
	case !within(act.Flagged, said.Flagged):
		return false
	case said.is(Unknown): // It said that the destination was open, but for a remote that it knew.
		return within(act.grave(), append(said.grave(), PushDefault, PushTags)) && (len(said.URLs) == 0 || within(act.URLs, said.URLs))
	}
	return within(act.grave(), said.grave()) && within(act.URLs, said.URLs) && (len(said.Branches) == 0 || within(act.Branches, said.Branches))
}
