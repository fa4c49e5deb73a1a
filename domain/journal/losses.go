package journal

import "slices"

// SplitAtWork is Split for a part that can hold days of the user's work. It takes
// the unclear changes for certain too, as far as undoing them costs nobody a line or a commit.
func (p Part) SplitAtWork(texts Texts) (harmless, unclear Part) {
	p = p.Without(Part{}) // a copy
	ended := p
	ended.From = p.To
	committed, checkedOut := texts.Committed(p), texts.Committed(ended)
	work := len(p.Commits) > 0 || slices.ContainsFunc(p.Stash, func(m Move) bool { return m.After != "" })
	for i, c := range p.Files {
		switch {
		case c.Cause != Unclear:
		case len(p.Commits) == 0 && c.After.ID == checkedOut[c.Path].ID,
			c.Before.Exists() && !c.After.Unsaved && !removes(texts, c.After, c.Before, committed[c.Path]):
			p.Files[i].Cause = Written
		default:
			work = true
		}
	}
	if !work {
		return p, Part{}
	}
	for _, moves := range [][]Move{p.Refs, p.Stash} {
		doubt(moves, func(m Move) bool { return !m.Unclear || m.After == "" })
	}
	return p.Split()
}
