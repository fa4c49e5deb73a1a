package step

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain"
)

// Pick is a commit to be made: of Commits, which exist, and then of Changes.
type Pick struct {
	Commits []Recorded
	Changes []Commit
	// Message is empty if it is that of the first of Commits.
	Message string
}

// Keeps reports whether it asks for nothing but a commit that already stands on base.
func (p Pick) Keeps(base string) bool {
	return len(p.Commits) == 1 && len(p.Changes) == 0 && p.Message == "" && p.Commits[0].Parent() == base
}

// Replacement returns what an approval of the pick binds, given its tree.
func (p Pick) Replacement(tree string) Replacement {
	made := Replacement{Tree: tree, Message: p.Message, Subject: subjectOf(p.Message)}
	for _, c := range p.Commits {
		made.From, made.Subject = append(made.From, c.ID), cmp.Or(made.Subject, subjectOf(c.Message))
		if c.IsMerge() {
			made.Merges = c.Parents[1:]
		}
	}
	for _, c := range p.Changes {
		made.Takes = append(made.Takes, c.Number)
	}
	return made
}

func (p *Pick) reword(message string) error {
	message = CleanMessage(message)
	if message == "" || strings.Contains(message, "\x00") {
		return domain.Refuse("bad-message", "The new message of %s is empty or holds a NUL character. Write one in plain text.", p.Commits[0])
	} else if message != CleanMessage(p.Commits[0].Message) {
		p.Message = message
	}
	return nil
}

// Picks is a branch's commits to be, oldest first.
type Picks []Pick

// PicksOf returns the picks that leave the commits as they are.
func PicksOf(commits []Recorded) (picks Picks) {
	for _, c := range commits {
		picks = append(picks, Pick{Commits: []Recorded{c}})
	}
	return picks
}

func (ps Picks) find(id string) (int, error) {
	i := slices.IndexFunc(ps, func(p Pick) bool {
		return slices.ContainsFunc(p.Commits, func(c Recorded) bool { return c.ID == id })
	})
	if i < 0 {
		return i, domain.Refuse("bad-rewrite", "Commit %s is dropped, so nothing else can be done with it. Name it once.", domain.ShortID(id))
	}
	return i, nil
}

// places returns where the commits are, in the order given, once each. A merge
// cannot leave its place.
func (ps Picks) places(ids []string) (places []int, err error) {
	for _, id := range ids {
		i, err := ps.find(id)
		if err != nil {
			return nil, err
		} else if c := ps[i].Commits[0]; c.IsMerge() {
			return nil, domain.Refuse("bad-rewrite", "Commit %s is a merge, which cannot be squashed, reordered or dropped. Moving the branch onto its target leaves merges out.", c)
		} else if !slices.Contains(places, i) {
			places = append(places, i)
		}
	}
	return places, nil
}

// Arrange returns the picks after the edits, whose names must be ids.
func (ps Picks) Arrange(e Edits) (Picks, error) {
	dropped, err := ps.places(e.Drop)
	if err != nil {
		return nil, err
	}
	ps = ps.without(dropped)
	for _, s := range e.Squash {
		if ps, err = ps.squash(s); err != nil {
			return nil, err
		}
	}
	for _, r := range e.Reword {
		i, err := ps.find(r.Commit)
		if err == nil {
			err = ps[i].reword(r.Message)
		}
		if err != nil {
			return nil, err
		}
	}
	return ps.reorder(e.Order)
}

func (ps Picks) without(places []int) (rest Picks) {
	for i, p := range ps {
		if !slices.Contains(places, i) {
			rest = append(rest, p)
		}
	}
	return rest
}

func (ps Picks) squash(s Squash) (Picks, error) {
	places, err := ps.places(s.Commits)
	if err != nil {
		return nil, err
	} else if len(places) < 2 {
		return nil, domain.Refuse("bad-rewrite", "A squash needs at least two commits. Name them all, the one that takes the others too.")
	}
	slices.Sort(places)
	var one Pick
	for _, i := range places {
		one.Commits = append(one.Commits, ps[i].Commits...)
	}
	err = one.reword(cmp.Or(CleanMessage(s.Message), joinedMessages(one.Commits)))
	ps[places[0]] = one
	return ps.without(places[1:]), err
}

// joinedMessages leaves out, as git does, the subjects that only say where a commit belongs.
func joinedMessages(commits []Recorded) string {
	messages := []string{commits[0].Message}
	for _, c := range commits[1:] {
		message := c.Message
		if kind, _, _ := strings.Cut(message, "! "); kind == "fixup" || kind == "squash" || kind == "amend" {
			_, message, _ = strings.Cut(message, "\n\n")
		}
		messages = append(messages, message)
	}
	return strings.Join(messages, "\n\n")
}

func (ps Picks) reorder(ids []string) (Picks, error) {
	places, err := ps.places(ids)
	if len(places) == 0 {
		return ps, err
	}
	first, ordered := slices.Min(places), slices.Clone(ps)
	for i, place := range places {
		if !slices.Contains(places, first+i) {
			return nil, domain.Refuse("bad-rewrite", "The order leaves out %s, which lies between the commits that it names. List that one too, oldest first.", ps[first+i].Commits[0])
		}
		ordered[first+i] = ps[place]
	}
	return ordered, nil
}

// Fold returns the picks with each change in the commit that its Into names, or
// else in a new one at the end.
func (ps Picks) Fold(changes []Commit) (Picks, error) {
	ps = slices.Clone(ps)
	for _, c := range changes {
		if c.Into == "" {
			ps = append(ps, Pick{Changes: []Commit{c}, Message: c.Message})
			continue
		}
		i, err := ps.find(c.Into)
		if err == nil && !c.KeepsMessage() {
			err = ps[i].reword(c.Message)
		}
		if err != nil {
			return nil, err
		}
		ps[i].Changes = append(ps[i].Changes, c)
	}
	return ps, nil
}
