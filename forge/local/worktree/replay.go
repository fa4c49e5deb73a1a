package worktree

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"

	"docket/domain"
	"docket/domain/journal"
	"docket/domain/journal/authorship"
)

// mostHeads bounds the commits that a replay goes back through.
const mostHeads = 50

// replay tells a ledger the history of the files that are uncommitted now.
type replay struct {
	*Journal
	// sessions are those whose agents count as one.
	sessions []string
	// background holds the files that changed while a job lived.
	background map[domain.Path]bool
	// cutOff holds those that are as an interrupted step left them.
	cutOff map[domain.Path]bool
	tree   *tree
	now    *state
	steps  journal.History
	ledger *authorship.Ledger
	// committed holds, by commit, the versions of the files that matter.
	committed map[string]map[domain.Path]journal.Version
	texts     map[journal.Version]authorship.Content
}

func (r *replay) run(ctx context.Context) (files []File, err error) {
	dirty := slices.Compact(slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(r.now.Index)), r.now.untracked...))))
	parts, touched := r.relevant(dirty)
	if err := r.loadCommitted(ctx, parts, touched); err != nil {
		return nil, err
	}
	for _, p := range slices.Backward(parts) {
		r.follow(p)
	}
	for _, p := range dirty {
		f := File{Path: p, Tracked: r.now.Committed[p] != "", Shares: authorship.Shares{User: true}}
		if touched[p] {
			f.Shares = r.ledger.Shares(r.moment(p, r.now.Head, r.now.Files[p].Version))
		} else if slices.Contains(r.now.Inner, p) && r.agentMoved(p) {
			f.Shares = authorship.Shares{Agent: true}
		}
		f.Tangled = f.Tangled && (f.Agent || !r.committedSince(ctx, p))
		f.InBackground = f.Unclear && r.background[p]
		f.CutOff = r.cutOff[p] && f.User && !f.Agent && !f.Unclear
		if f.Agent || f.Unclear || f.User {
			files = append(files, f)
		}
	}
	return files, r.noteStaged(ctx, files)
}

// committedSince reports whether a later step was on a commit with the file as it was last seen.
// What has replaced that version, as on another branch, is then no edit of uncommitted lines.
func (r *replay) committedSince(ctx context.Context, name domain.Path) bool {
	var heads []string
	for _, step := range r.steps {
		for _, p := range step.Parts {
			if p.Top != r.tree.Top {
				continue
			} else if seen, found := p.LastSeen(name); found {
				return slices.ContainsFunc(heads, func(head string) bool {
					versions, _ := r.tree.committed(ctx, head, []domain.Path{name}) // In doubt it was not.
					return versions[name].ID == seen.ID
				})
			} else if len(heads) < mostHeads && !slices.Contains(heads, p.From.Commit) {
				heads = append(heads, p.From.Commit)
			}
		}
	}
	return false
}

// noteStaged looks into the staged versions that a commit of the agent's files would replace.
func (r *replay) noteStaged(ctx context.Context, files []File) error {
	entries := names{}
	for _, f := range files {
		if p := f.Path; f.Agent && r.now.Unstaged[p] && r.now.Index[p] != r.now.Committed[p] && r.now.Index[p] != intentToAdd+"\n" {
			entries[p] = r.now.Index[p]
		}
	}
	versions, err := r.tree.checkOut(ctx, entries)
	for i, f := range files {
		if staged, found := versions[f.Path]; found {
			shares := r.ledger.Shares(r.moment(f.Path, r.now.Head, staged))
			files[i].OthersStaged = shares.User || shares.Unclear
		}
	}
	return err
}

// agentMoved reports whether a step added a submodule, or left it, at the commit that it is at.
func (r *replay) agentMoved(submodule domain.Path) bool {
	repo, _ := at(r.tree.abs(submodule))
	head, _ := newTree(repo, r.store).readHead(context.Background()) // In doubt it is the user's.
	added := journal.Move{Name: submodule, After: entry(submoduleMode, head.Commit, 0)}
	moves := func(p journal.Part) bool {
		return p.Top == repo.Top && p.From != p.To && p.To == head ||
			p.Top == r.tree.Top && slices.Contains(p.Index, added) && changes(p, ".gitmodules")
	}
	return slices.ContainsFunc(r.steps, func(s journal.Step) bool {
		return slices.Contains(r.sessions, s.Session) && slices.ContainsFunc(s.Parts, moves)
	})
}

// relevant returns, newest first, the parts cut down to the files that are dirty and
// those that their lines may have come from, and which files those parts changed.
func (r *replay) relevant(dirty []domain.Path) (parts []journal.Part, touched map[domain.Path]bool) {
	wanted, heads := map[domain.Path]bool{}, map[string]bool{}
	touched, pasted := map[domain.Path]bool{}, &pastes{lines: map[uint64]int{}}
	for _, p := range dirty {
		wanted[p] = true
	}
	for _, step := range r.steps {
		for _, p := range step.Parts {
			if p.Top != r.tree.Top || len(heads) > mostHeads {
				continue
			}
			r.wantCuts(p, wanted, pasted)
			p = narrow(p, wanted)
			for _, c := range slices.Concat(p.Files, p.Sources) {
				wanted[c.Path], heads[p.From.Commit] = true, true
			}
			if !slices.Contains(r.sessions, step.Session) {
				p = disowned(p)
			} else if step.Interrupted { // The user may have had days.
				for _, c := range p.Files {
					r.cutOff[c.Path] = r.cutOff[c.Path] || c.Cause == journal.Unclear && c.After == r.now.Files[c.Path].Version
				}
				p = unseen(p, journal.Unclear)
			}
			r.notePastes(p, pasted)
			for _, c := range p.Files {
				touched[c.Path] = true
				r.background[c.Path] = r.background[c.Path] || step.Call.Tool == journal.Background
			}
			for _, claimed := range p.Claims {
				touched[claimed] = touched[claimed] || p.Given
			}
			if len(p.Files)+len(p.Claims) > 0 {
				parts = append(parts, p)
			}
		}
	}
	return parts, touched
}

// disowned returns the part of another session, whose new lines are not this agent's to claim.
func disowned(p journal.Part) journal.Part {
	p = unseen(p, journal.Written, journal.Unclear)
	for i := range p.Files {
		p.Files[i].Cause = journal.Restored
	}
	p.Claims = nil
	return p
}

// unseen leaves out the changes with these causes, so that they count as the user's edits.
func unseen(p journal.Part, causes ...journal.Cause) journal.Part {
	p.Files = slices.DeleteFunc(p.Files, func(c journal.Change) bool { return slices.Contains(causes, c.Cause) })
	return p
}

// pastes are the lines that later steps wrote.
type pastes struct {
	lines map[uint64]int
	// reach is how many steps further back they are looked for.
	reach int
}

func (r *replay) notePastes(p journal.Part, pasted *pastes) {
	pasted.reach--
	if slices.ContainsFunc(p.Files, journal.Change.Writes) {
		maps.Copy(pasted.lines, r.tree.linesAdded(p.Files...))
		pasted.reach = 50
	}
}

// wantCuts adds the files from which the part took lines that a later step wrote elsewhere.
func (r *replay) wantCuts(p journal.Part, wanted map[domain.Path]bool, pasted *pastes) {
	if pasted.reach <= 0 || len(p.Files) > mostSources || p.From != p.To {
		return
	}
	for _, c := range p.Files {
		if !wanted[c.Path] {
			for digest := range r.tree.linesAdded(journal.Change{Before: c.After, After: c.Before}) {
				wanted[c.Path] = wanted[c.Path] || pasted.lines[digest] > 0
			}
		}
	}
}

// narrow keeps the changes to the wanted files. The others that the part changed
// become sources, unless it only checked out another commit.
func narrow(p journal.Part, wanted map[domain.Path]bool) journal.Part {
	all, made := p.Files, map[string]bool{}
	p.Files = slices.DeleteFunc(slices.Clone(all), func(c journal.Change) bool { return !wanted[c.Path] || !c.Before.IsFile() && !c.After.IsFile() })
	for _, c := range p.Files {
		made[c.After.ID] = true
	}
	if len(p.Files) == 0 {
		p.Sources = slices.DeleteFunc(slices.Clone(p.Sources), func(c journal.Change) bool { return len(p.Claims) == 0 || !wanted[c.Path] })
		return p
	}
	for _, c := range all {
		if !wanted[c.Path] && c.Before.IsFile() && (made[c.Before.ID] || len(all) <= mostSources && p.From == p.To) {
			p.Sources = append(slices.Clip(p.Sources), c)
		}
	}
	return p
}

func (r *replay) loadCommitted(ctx context.Context, parts []journal.Part, touched map[domain.Path]bool) error {
	paths := map[string][]domain.Path{r.now.Head.Commit: slices.Collect(maps.Keys(touched))}
	for _, p := range parts {
		for _, c := range slices.Concat(p.Files, p.Sources) {
			for _, commit := range slices.Compact([]string{p.From.Commit, p.To.Commit}) {
				paths[commit] = append(paths[commit], c.Path)
			}
		}
	}
	r.committed = map[string]map[domain.Path]journal.Version{}
	for commit, some := range paths {
		versions, err := r.tree.committed(ctx, commit, slices.Compact(slices.Sorted(slices.Values(some))))
		if err == nil {
			r.committed[commit] = versions
		} else if commit == r.now.Head.Commit || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return nil
}

func (r *replay) follow(p journal.Part) {
	var changes []authorship.Change
	var sources []authorship.Moment
	for _, c := range p.Files {
		after := r.moment(c.Path, p.To, c.After)
		change := authorship.Change{Moment: r.moment(c.Path, p.From, c.Before), After: after.Found, CommittedAfter: after.Committed, Cause: c.Cause}
		if i := slices.IndexFunc(p.Stashed, func(s journal.Change) bool { return s.Path == c.Path }); i >= 0 {
			change.Stashed = r.content(p.Stashed[i].Before)
		}
		changes = append(changes, change)
	}
	for _, c := range p.Sources {
		sources = append(sources, r.moment(c.Path, p.From, c.Before))
	}
	r.ledger.Step(changes, sources)
	for _, claimed := range p.Claims {
		if p.Given {
			r.ledger.Give(claimed)
		} else {
			r.ledger.Claim(claimed)
		}
	}
}

// moment takes the present HEAD for a commit that git has deleted.
func (r *replay) moment(p domain.Path, head journal.Head, found journal.Version) authorship.Moment {
	committed, known := r.committed[head.Commit]
	if !known {
		committed = r.committed[r.now.Head.Commit]
	}
	return authorship.Moment{Path: p, Committed: r.content(committed[p]), Found: r.content(found)}
}

func (r *replay) content(v journal.Version) authorship.Content {
	c, known := r.texts[v]
	if known || !v.IsFile() {
		return c
	}
	text, otherwise := textOf(r.store, v)
	c = authorship.Content{Exists: true, Executable: v.Mode&0o100 != 0, Text: text}
	if otherwise != "" || v.Mode == fs.ModeSymlink {
		c.Text, c.Opaque = v.ID, true
	}
	r.texts[v] = c
	return c
}
