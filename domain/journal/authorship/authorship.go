// Package authorship works out who wrote each uncommitted line, by replaying what
// the journal saw happen to each file. What it did not see, the user did.
package authorship

import (
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/journal"
)

// Owner is whose a change is.
type Owner uint8

// The owners.
const (
	nobody Owner = iota
	Agent
	Unclear
	User
)

// Content is a file at one moment. The zero Content is absence.
type Content struct {
	Exists, Executable bool
	Text               string
	// Opaque is set if Text only stands for something that has no lines, such as
	// an image or a link.
	Opaque bool
}

// Whether a file exists, is executable and lacks its last line feed are lines too,
// which no text can hold and which have no words.
const (
	exists      = "\x00"
	executable  = "\x00*"
	unfinished  = "\x00\\"
	opaqueStart = "\x00binary binary binary binary binary binary binary binary binary binary binary binary binary "
)

func (c Content) lines() (lines []string) {
	if !c.Exists {
		return nil
	}
	lines = []string{exists}
	if c.Executable {
		lines = append(lines, executable)
	}
	switch {
	case c.Opaque: // Each version resembles the one before, as an edit of a line does.
		return append(lines, opaqueStart+c.Text)
	case c.Text == "":
		return lines
	}
	text, finished := strings.CutSuffix(c.Text, "\n")
	lines = append(lines, strings.Split(text, "\n")...)
	if !finished {
		lines = append(lines, unfinished)
	}
	return lines
}

func contentOf(lines []string) (c Content) {
	var text strings.Builder
	for _, l := range lines {
		if id, opaque := strings.CutPrefix(l, opaqueStart); opaque {
			c.Text, c.Opaque = id, true
		} else if !strings.HasPrefix(l, "\x00") {
			text.WriteString(l + "\n")
		}
	}
	if !slices.Contains(lines, exists) {
		return Content{}
	}
	c.Exists, c.Executable, c.Text = true, slices.Contains(lines, executable), c.Text+text.String()
	if slices.Contains(lines, unfinished) {
		c.Text = strings.TrimSuffix(c.Text, "\n")
	}
	return c
}

// Moment is a file as the journal found it, with what HEAD held of it then.
type Moment struct {
	Path             domain.Path
	Committed, Found Content
}

// Change is a step's change to a file.
type Change struct {
	Moment
	// After is the file, and CommittedAfter HEAD's version, when the step had ended.
	After, CommittedAfter Content
	// Stashed is its version in a stash entry that the step read, whose lines the step did not write.
	Stashed Content
	Cause   journal.Cause
}

// Ledger follows the files of one working tree. Tell it what happened, oldest first.
type Ledger struct {
	weaves    map[domain.Path]weave
	committed map[domain.Path]Content
	// steps counts those so far, and cuts holds the lines of others that they have taken out.
	steps int
	cuts  library
}

// NewLedger returns one that has seen nothing.
func NewLedger() *Ledger {
	return &Ledger{weaves: map[domain.Path]weave{}, committed: map[domain.Path]Content{}, cuts: library{}}
}

// see catches up with what the user has done to a file. A new commit is taken in
// before that, for which lines it settles, and after, for the order of those that it brought.
func (g *Ledger) see(m Moment) {
	e := edit{by: User}
	if g.committed[m.Path] != m.Committed {
		e.shelved = set(g.weaves[m.Path].where(func(l *line) bool { return l.committed }))
	}
	moved := g.commit(m.Path, m.Committed)
	g.weaves[m.Path], _ = g.weaves[m.Path].change(m.Found.lines(), e)
	if moved {
		g.weaves[m.Path] = g.weaves[m.Path].commit(m.Committed.lines())
	}
}

// commit reports whether HEAD's version is another than it was.
func (g *Ledger) commit(path domain.Path, c Content) bool {
	known, ok := g.committed[path]
	if !ok || known != c {
		g.weaves[path], g.committed[path] = g.weaves[path].commit(c.lines()), c
	}
	return ok && known != c
}

// Step follows one step's changes. Its new lines may be copies from the sources or
// from the files that it changed, or lines that an earlier step cut out.
func (g *Ledger) Step(changes []Change, sources []Moment) {
	g.steps++
	copies := copying{step: g.steps, files: library{}, cuts: g.cuts, shared: map[string]bool{}}
	for _, c := range changes {
		sources = append(sources, c.Moment)
	}
	for _, m := range sources {
		g.see(m)
		if o := originalOf(g.weaves[m.Path]); o != nil {
			copies.files.add(o)
		}
	}
	added := make([]weave, len(changes))
	for i, c := range changes {
		added[i] = g.change(c)
	}
	if len(copies.files)+len(copies.cuts) > 0 {
		g.noteCommitted(sources, copies.shared)
	}
	for i, c := range changes {
		g.weaves[c.Path] = copies.credit(g.weaves[c.Path], added[i])
		g.commit(c.Path, c.CommittedAfter)
		for _, l := range added[i] {
			if l.committed && c.Cause != journal.Written { // Git brought it, from anybody's commit.
				l.author = User
			}
		}
	}
}

// change returns the lines that are new to the file.
func (g *Ledger) change(c Change) (added weave) {
	w, e := g.weaves[c.Path], editOf(c.Cause)
	before := w.where(isPresent)
	if c.Stashed.Exists {
		w, e.expected = w.expect(c.Stashed.lines())
	}
	g.weaves[c.Path], added = w.change(c.After.lines(), e)
	if e.by != User {
		g.cuts.add(cuttings(before, g.steps)...)
	}
	return added
}

func (g *Ledger) noteCommitted(files []Moment, texts map[string]bool) {
	for _, m := range files {
		for _, l := range g.weaves[m.Path] {
			texts[l.key()] = texts[l.key()] || l.committed
		}
	}
}

func editOf(cause journal.Cause) edit {
	switch cause {
	case journal.Written:
		return edit{by: Agent}
	case journal.Moved:
		return edit{by: Agent, carries: true}
	case journal.Restored:
		return edit{by: User, carries: true}
	default:
		return edit{by: Unclear}
	}
}

// Claim makes the unclear changes that a file has now the agent's.
func (g *Ledger) Claim(path domain.Path) { g.hand(path, Unclear) }

// Give makes all of the changes that a file has now the agent's.
func (g *Ledger) Give(path domain.Path) {
	g.hand(path, Unclear)
	g.hand(path, User)
}

// hand leaves alone the lines that are away, as in a stash, since nobody has seen them go with the rest.
func (g *Ledger) hand(path domain.Path, from Owner) {
	for _, l := range g.weaves[path] {
		switch {
		case l.changedBy() != from:
		case l.present:
			l.author, l.tangled = Agent, l.tangled && from != User
		default:
			l.remover = Agent
		}
	}
}

// Shares says whose a file's uncommitted changes are.
type Shares struct {
	Agent, Unclear, User bool
	// Tangled says that the agent's changes cannot be had without the user's: they
	// are to the same lines, or to a file that the user has created.
	Tangled bool
	// Own is HEAD's version with only the agent's changes, and Claimable the same
	// with the unclear ones too. They are set only if the file has other changes.
	Own, Claimable Content
	// Written holds the agent's lines, if Own is absent because somebody else has created the file.
	Written string
}

// Shares sorts the changes of a file as it is now.
func (g *Ledger) Shares(now Moment) Shares {
	g.see(now)
	w := g.weaves[now.Path]
	has := map[Owner]bool{}
	for _, l := range w {
		has[l.changedBy()] = true
	}
	s := Shares{Agent: has[Agent], Unclear: has[Unclear], User: has[User]}
	if s.User || s.Unclear {
		s.Own, s.Claimable = w.with(Agent), w.with(Agent, Unclear)
		if !s.Own.Exists {
			s.Written = strings.Join(w.where(isTextOf(Agent)).texts(), "\n")
		}
	}
	emptied := !now.Committed.Exists && s.Claimable.Text == "" && s.User && !slices.ContainsFunc(w, isTextOf(Agent, Unclear))
	switch {
	case !now.Found.Exists: // Whoever deleted it deleted all of it.
		by := w.where(func(l *line) bool { return l.text == exists && l.committed })
		return wholly(by)
	case emptied:
		return Shares{User: true, Tangled: slices.ContainsFunc(w.where(isPresent), isTangled)}
	}
	s.Tangled = slices.ContainsFunc(w.where(isPresent), isTangled) || s.User && (s.Agent || s.Unclear) && (!s.Claimable.Exists || now.Found.Opaque)
	return s
}

func isTextOf(owners ...Owner) func(*line) bool {
	return func(l *line) bool {
		return l.present && slices.Contains(owners, l.changedBy()) && !strings.HasPrefix(l.text, "\x00")
	}
}

func wholly(existence weave) (s Shares) {
	for _, l := range existence {
		s = Shares{Agent: l.remover == Agent, Unclear: l.remover == Unclear, User: l.remover == User}
	}
	return s
}

// changedBy returns who made the line differ from HEAD, or nobody.
func (l *line) changedBy() Owner {
	switch {
	case l.present && !l.committed:
		return l.author
	case !l.present && (l.committed || l.copied && l.remover == User):
		return l.remover
	}
	return nobody
}

// with returns HEAD's version with only the changes of these owners.
func (w weave) with(owners ...Owner) Content {
	return contentOf(w.where(func(l *line) bool {
		if by := l.changedBy(); by != nobody && !slices.Contains(owners, by) {
			return !l.present
		}
		return l.present
	}).texts())
}
