package view

import (
	"slices"

	"docket/domain"
	"docket/domain/step"
)

// losses names each commit that the steps drop or replace. The last line counts
// them, so that it is true of a list that has scrolled away.
func losses(steps []step.Step) (block Block) {
	for _, s := range steps {
		if s.Push != nil && len(s.Push.Replaces) > 0 {
			block = append(block, danger("This is a forced push. It replaces %s on %s/%s.", domain.Count(len(s.Push.Replaces), "commit"), s.Push.Remote, s.Push.Branch))
		}
		if s.Rewrite == nil {
			continue
		}
		dropped := s.Rewrite.Dropped()
		for _, o := range dropped {
			block = append(block, slices.Concat(danger("DROPS "), original(o), say(": %s", whyDropped(o))))
		}
		if len(dropped) > 1 {
			block = append(block, danger("%d commits are dropped in all.", len(dropped)))
		}
	}
	return block
}

func whyDropped(o step.Original) string {
	switch o.Dropped {
	case step.DropEmpty:
		return "it would change nothing"
	case step.DropUpstream:
		return "the target has the same change"
	case step.DropMerge:
		return "a merge, with whatever was edited in it"
	case step.DropAsked:
	}
	return "its changes to " + domain.Count(len(o.Files), "file") + " are lost"
}

// replaced shows what a push takes off the remote's branch.
func replaced(p step.Push, limit int) Document {
	var commits Block
	for _, o := range p.Replaces {
		commits = append(commits, original(o))
	}
	if len(commits) == 0 {
		return nil
	}
	lease := say("Only if %s/%s is still at %s. It is then at %s.", p.Remote, p.Branch, domain.ShortID(p.Expected), domain.ShortID(p.Commit))
	return titled("It replaces "+domain.Count(len(commits), "commit"), append(commits.upTo(limit, len(commits)), lease))
}

// merged shows the two histories that a commit joins, if it concludes a merge.
func merged(c step.Commit) Block {
	const most = 5
	if len(c.Merges) == 0 {
		return nil
	}
	var brought Block
	for _, commit := range c.Brings {
		brought = append(brought, append(say("  "), original(step.Original{Summary: commit})...))
	}
	return slices.Concat(
		Block{say("Before  %s is at %s, with a merge in progress", c.Branch, domain.ShortID(c.Parent))},
		Block{say("After   it has merged %s, which brings %s", shortIDs(c.Merges), domain.Count(c.BringsCount, "commit"))},
		brought.upTo(most, c.BringsCount),
	)
}
