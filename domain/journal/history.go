package journal

import (
	"slices"
	"strings"

	"docket/domain"
)

// History is the steps of a project, newest first.
type History []Step

// Last is the name of the latest step that lost something.
const Last = "last"

// Undone returns the ids of the steps that an undo which still stands has reversed.
func (h History) Undone() map[string]bool {
	undone := map[string]bool{}
	for _, step := range h {
		for _, id := range step.Undoes {
			undone[id] = undone[id] || !undone[step.ID]
		}
	}
	return undone
}

// Turns groups the steps that follow each other in one turn. A step of no turn is a group of its own.
func (h History) Turns() (turns []History) {
	for i, step := range h {
		if i == 0 || step.Turn.ID == "" || step.Turn.ID != h[i-1].Turn.ID {
			turns = append(turns, nil)
		}
		turns[len(turns)-1] = append(turns[len(turns)-1], step)
	}
	return turns
}

// WhollyUnclear reports whether none of the steps' changes is certainly the agent's.
func (h History) WhollyUnclear() bool {
	return !slices.ContainsFunc(h, func(s Step) bool { return !s.WhollyUnclear() })
}

// Texts reads contents for Lost. It gives "" for what it cannot read.
type Texts interface {
	// Saved returns a version's content.
	Saved(Version) string
	// Committed returns the versions that the part's files had in its first commit.
	Committed(Part) map[domain.Path]Version
}

// Named returns the steps that a name stands for, newest first: a step's own id,
// a turn's, or Last.
func (h History) Named(name string, texts Texts) (History, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	undone := h.Undone()
	var named History
	for _, step := range h {
		switch {
		case step.ID == name, name == Last && !undone[step.ID] && len(step.Undoes) == 0 && step.Lost(texts):
			return History{step}, nil
		case name != "" && step.Turn.ID == name:
			named = append(named, step)
		}
	}
	standing := slices.DeleteFunc(slices.Clone(named), func(s Step) bool { return undone[s.ID] })
	switch {
	case len(standing) > 0:
		return standing, nil
	case len(named) > 0:
		return named, nil
	case name == Last:
		return nil, domain.Refuse("nothing-lost", "No step here that still stands removed uncommitted lines, commits or stash entries. Run `docket undo` for the list, and name a step.")
	}
	return nil, domain.Refuse("no-such-step", "There is no step or turn %q here. Run `docket undo` for the list.", name)
}

// Lost reports whether the step removed uncommitted lines, whoever wrote them, or
// dropped commits or stash entries.
func (s Step) Lost(texts Texts) bool {
	return slices.ContainsFunc(s.Parts, func(p Part) bool { return p.dropped() || p.removedLines(texts) })
}

func (p Part) dropped() bool {
	gone := func(m Move) bool { return m.Drops || m.After == "" }
	return slices.ContainsFunc(p.Refs, gone) || slices.ContainsFunc(p.Stash, gone) || p.Pack != "" || p.Rebase != nil
}

func (p Part) removedLines(texts Texts) bool {
	after, kept := map[domain.Path]Version{}, map[string]bool{}
	for _, c := range p.Files {
		after[c.Path], kept[c.After.ID] = c.After, true
	}
	committed := texts.Committed(p)
	for _, c := range p.Files {
		base := committed[c.Path]
		switch {
		case c.Ignored && c.Cause == Unclear && c.After.Exists(): // A tool has rewritten its own output.
		case c.Before.ID == base.ID, !c.After.Exists() && kept[c.Before.ID]:
		case c.Cause == Moved && c.After.ID == base.ID, c.Before.Unsaved, removes(texts, c.Before, c.After, base):
			return true
		}
	}
	return slices.ContainsFunc(p.Staged, func(c Change) bool {
		now, changed := after[c.Path]
		if !changed {
			now = c.After
		}
		return removes(texts, c.Before, now, committed[c.Path])
	})
}

// removes reports whether before has a line more often than either of the others.
func removes(texts Texts, before, after, committed Version) bool {
	count := func(v Version) map[string]int {
		counts := map[string]int{}
		for line := range strings.Lines(texts.Saved(v)) {
			counts[strings.TrimRight(line, "\r\n")]++
		}
		return counts
	}
	left, safe := count(after), count(committed)
	for line, times := range count(before) {
		if times > max(left[line], safe[line]) {
			return true
		}
	}
	return false
}

// WithWholeRebases returns the steps to reverse for those that were named. A step
// that finished a rebase stands for all of it, and its Undoes lists the steps that
// it takes the place of.
func (h History) WithWholeRebases(named History) History {
	var steps History
	absorbed := map[string]bool{}
	for _, step := range named {
		if absorbed[step.ID] {
			continue
		}
		step.Parts, step.Undoes = slices.Clone(step.Parts), nil
		for i, p := range step.Parts {
			if p.Rebase != nil {
				step.Parts[i] = absorb(p, h.sinceRebaseBegan(step.ID, p.Top), &step)
			}
		}
		for _, id := range step.Undoes {
			absorbed[id] = true
		}
		steps = append(steps, step)
	}
	return steps
}

// sinceRebaseBegan returns the steps before the one with the id that found or
// left HEAD detached, as it is all through a rebase.
func (h History) sinceRebaseBegan(id, top string) (during History) {
	for _, step := range h[slices.IndexFunc(h, func(s Step) bool { return s.ID == id })+1:] {
		i := slices.IndexFunc(step.Parts, func(p Part) bool { return p.Top == top })
		if i < 0 {
			continue
		} else if step.Parts[i].To.Branch != "" {
			break
		}
		step.Parts = step.Parts[i : i+1]
		during = append(during, step)
	}
	return during
}

// absorb returns the whole rebase that last finished. A file that was untracked
// until it was swept into one of the rebase's commits stays.
func absorb(last Part, during History, into *Step) Part {
	whole := *last.Rebase
	whole.Pack, whole.HeadUnclear = last.Pack, last.HeadUnclear
	swept := sweptIn(last)
	rewritten := map[domain.Path]bool{}
	for _, c := range whole.Files {
		rewritten[c.Path] = true
	}
	for _, step := range during {
		p := step.Parts[0]
		swept = append(swept, sweptIn(p)...)
		if len(p.Operation) > 0 || !slices.ContainsFunc(p.Files, func(c Change) bool { return !rewritten[c.Path] }) {
			into.Undoes = append(into.Undoes, step.ID)
		}
	}
	whole.Files = slices.DeleteFunc(slices.Clone(whole.Files), func(c Change) bool { return !c.Before.Exists() && slices.Contains(swept, c.Path) })
	return whole
}

func sweptIn(p Part) (paths []domain.Path) {
	for _, m := range p.Index {
		if m.Before == "" && !slices.ContainsFunc(p.Files, func(c Change) bool { return c.Path == m.Name }) {
			paths = append(paths, m.Name)
		}
	}
	return paths
}
