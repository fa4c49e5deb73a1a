package journal

import (
	"path"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/footprint"
)

// Evidence is what the repository shows about a part, beyond its changes.
type Evidence struct {
	// AsIndexed reports whether a file was left as the index has it, or in conflict.
	AsIndexed func(domain.Path) bool
	// Stashed reports whether a stash entry that may have been applied has a file.
	Stashed func(domain.Path) bool
}

// Attribute marks which of the part's changes the call certainly made, and leaves
// out those that are no working tree's own: what a fetch brought, and an ignored
// file that merely appeared.
func Attribute(p Part, call footprint.Footprint, seen Evidence) Part {
	p = p.Without(Part{}) // a copy
	runs := call.GitIn(p.Top)
	does := runs.Do
	for i, c := range p.Files {
		p.Files[i].Cause = causeOf(c, path.Join(p.Top, string(c.Path)), call, runs, seen)
	}
	p.Files = slices.DeleteFunc(p.Files, func(c Change) bool { return c.Ignored && c.Cause == Unclear && !c.Before.Exists() })
	for i := range p.Operation {
		p.Operation[i].Cause = Unclear
		if does(footprint.MovesHead | footprint.Rewrites) {
			p.Operation[i].Cause = Moved
		}
	}
	p.HeadUnclear = !does(footprint.MovesHead)
	doubt(p.Index, func(m Move) bool { return runs.DoTo(footprint.Stages, path.Join(p.Top, string(m.Name))) })
	doubt(p.Stash, func(Move) bool { return does(footprint.Stashes) })
	doubt(p.Config, func(Move) bool { return does(footprint.MovesHead | footprint.MovesRefs) })
	doubt(p.Refs, func(m Move) bool { return p.checksOut(m) && does(footprint.MovesHead) || runs.Move(string(m.Name)) })
	p.Refs = slices.DeleteFunc(p.Refs, func(m Move) bool {
		if strings.HasPrefix(string(m.Name), "refs/remotes/") { // It says where the remote is now.
			return m.Unclear || m.After != "" || does(footprint.Fetches)
		}
		return m.Unclear && m.Before == "" && !p.checksOut(m)
	})
	if len(p.Refs) == 0 && !does(footprint.MovesRefs) {
		p.Config = nil // All worktrees share the settings.
	}
	return p
}

func (p Part) checksOut(ref Move) bool {
	return string(ref.Name) == p.From.Branch || string(ref.Name) == p.To.Branch
}

func doubt(moves []Move, certain func(Move) bool) {
	for i, m := range moves {
		moves[i].Unclear = !certain(m)
	}
}

func causeOf(c Change, file string, call footprint.Footprint, runs footprint.Runs, seen Evidence) Cause {
	switch gone := !c.After.Exists(); {
	case call.Writes.Match(file):
		return Written
	case call.Fills.Cover(file), gone && call.Removes.Cover(file):
		return Moved
	case runs.Do(footprint.Unstashes) && seen.Stashed(c.Path):
		return Restored
	case gone && runs.DoTo(footprint.Cleans, file), runs.DoTo(footprint.Rewrites, file) && seen.AsIndexed(c.Path):
		return Moved
	case runs.DoTo(footprint.Patches, file) && !call.Lingers:
		return Moved
	}
	return Unclear
}
