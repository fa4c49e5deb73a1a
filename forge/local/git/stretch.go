package git

import (
	"context"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// shortStretch is the most commits that are as quickly replayed one by one.
const shortStretch = 2

// foresee replays, in one run of git, as many of the picks as follow each other
// unchanged and leave alone the files in which the player's tree differs from their
// parent's. For those, merging each by itself is the same as merging them in turn.
func (p *player) foresee(ctx context.Context, picks step.Picks) error {
	stretch := picks.Stretch()
	if len(stretch) <= shortStretch || p.foreseen[stretch[0].ID] != "" || p.trees[stretch[0].Parent()] == p.tree || p.spread {
		return nil
	}
	stretch, err := p.untouched(ctx, stretch)
	if err != nil || len(stretch) == 0 {
		return err
	}
	ours, err := p.repo.scratchCommit(ctx, p.tree, stretch[0].Parent())
	if err != nil {
		return err
	}
	var merges strings.Builder
	for _, c := range stretch {
		merges.WriteString(ours + " " + c.ID + "\n")
	}
	out, err := p.repo.Output(ctx, raw.Command{Args: []string{"merge-tree", "--stdin", "--no-messages"}, Stdin: strings.NewReader(merges.String())})
	// A clean merge is three records: 1, the tree and an empty one.
	for i, records := 0, split(out, nul); len(records) >= 3 && records[0] == "1"; i, records = i+1, records[3:] {
		p.foreseen[stretch[i].ID] = records[1]
	}
	return err
}

// untouched returns the commits of the stretch before the first that changes one of those files.
func (p *player) untouched(ctx context.Context, stretch []step.Recorded) ([]step.Recorded, error) {
	deltas, err := p.repo.between(ctx, p.trees[stretch[0].Parent()], p.tree)
	paths := pathsOf(deltas)
	for _, d := range deltas {
		if d.Status == "A" { // A new file follows its folder if that is renamed.
			paths = append(paths, domain.Path(topFolder(d.Path)))
		}
	}
	pathspecs := narrowedTo(slices.DeleteFunc(paths, func(name domain.Path) bool { return name == "./" }))
	if p.spread = len(pathspecs) == 0; p.spread || err != nil {
		return nil, err
	}
	touching, err := p.repo.git(ctx, append([]string{"--literal-pathspecs", "rev-list", "--full-history", rangeOf(stretch)}, pathspecs...)...)
	if i := slices.IndexFunc(stretch, func(c step.Recorded) bool { return strings.Contains(touching, c.ID) }); i >= 0 {
		p.spread = i <= shortStretch
		return stretch[:i], err
	}
	return stretch, err
}
