package worktree

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
)

// Request asks to undo some steps.
type Request struct {
	// Top is the working tree that it is asked in, and Name what was asked for.
	Top, Name string
	// Steps are those that Name stands for, and History all of Top's.
	Steps, History journal.History
	// Unclear also undoes the unclear changes of a step that has certain ones.
	Unclear bool
	Session string
}

// Outcome is what an undo did, or would do.
type Outcome struct {
	// Step is the undo itself.
	Step journal.Step
	// Left holds the unclear changes that stay.
	Left []journal.Part
	// Notes say where the result differs from how things were.
	Notes []string
	// Unsaved lists the files that cannot come back.
	Unsaved []domain.Path

	obstacles []string
}

// Brief names what is to be undone in one inert line.
func (r Request) Brief() string {
	if first := r.Steps[0]; r.Name != first.Turn.ID {
		return first.Call.Brief()
	} else if first.Turn.Prompt != "" {
		return "the turn “" + first.Turn.Brief() + "”"
	}
	return r.Name
}

// Lines names each file and ref that changes, and those that stay.
func (o Outcome) Lines(top string) []string {
	lines := o.Step.Lines(top)
	for i, line := range lines {
		if what, created := strings.CutPrefix(line, "created "); created {
			lines[i] = "restored" + what
		}
	}
	for _, p := range o.Left {
		for _, line := range p.Lines(top) {
			lines = append(lines, "left     "+line[len("left     "):])
		}
	}
	for _, p := range o.Unsaved {
		lines = append(lines, "lost     "+p.String()+" (too large to save, or unreadable)")
	}
	return lines
}

// Resolve returns the request for a name: a step's, a turn's or journal.Last. Top is
// "" outside a working tree, where only a step's own name is found.
func (j *Journal) Resolve(ctx context.Context, top, name string) (r Request, err error) {
	r = Request{Top: top, Name: strings.ToLower(strings.TrimSpace(name))}
	if r.History, err = j.History(top); err != nil {
		return r, err
	}
	r.Steps, err = r.History.Named(name, texts{ctx, j})
	if found, _ := j.Find(r.Name); err != nil && len(found) > 0 { // History has read the same folder.
		r.Steps, r.History, err = found, found, nil
	}
	if err == nil && r.Name == journal.Last {
		r.Name = r.Steps[0].ID
	}
	return r, err
}

// Lost reports whether a step removed uncommitted lines, or dropped commits or stash entries.
func (j *Journal) Lost(ctx context.Context, step journal.Step) bool { return step.Lost(texts{ctx, j}) }

// texts implements journal.Texts.
type texts struct {
	ctx context.Context
	*Journal
}

func (t texts) Saved(v journal.Version) string {
	if !v.Saved() {
		return ""
	}
	content, _ := t.store.Read(v.ID)
	return string(content)
}

func (t texts) Committed(p journal.Part) map[domain.Path]journal.Version {
	repo, found := at(p.Top)
	var paths []domain.Path
	for _, c := range slices.Concat(p.Staged, p.Files) {
		paths = append(paths, c.Path)
	}
	if !found {
		return nil
	}
	versions, _ := newTree(repo, t.store).committed(t.ctx, p.From.Commit, paths) // What is not committed counts as lost.
	return versions
}

// Preview returns what Undo would do. It changes nothing.
func (j *Journal) Preview(ctx context.Context, r Request) (Outcome, error) {
	release, err := j.hold(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer release()
	return j.plan(ctx, r)
}

// chosen returns the parts to reverse, newest first, by working tree.
func (r Request) chosen(o *Outcome, texts journal.Texts) (tops []string, parts map[string][]journal.Part) {
	parts = map[string][]journal.Part{}
	steps := r.History.WithWholeRebases(r.Steps)
	all := r.Unclear || steps.WhollyUnclear()
	for _, step := range steps {
		if all || !step.WhollyUnclear() {
			o.Step.Undoes = append(append(o.Step.Undoes, step.ID), step.Undoes...)
		}
		for _, p := range step.Parts {
			var taken, left journal.Part
			if !all {
				taken, left = p.Split()
			} else if step.Interrupted && !r.Unclear {
				taken, left = p.SplitAtWork(texts)
			}
			if !left.Empty() {
				p, o.Left = taken, append(o.Left, left)
			}
			if parts[p.Top] == nil {
				tops = append(tops, p.Top)
			}
			parts[p.Top] = append(parts[p.Top], p)
		}
	}
	return tops, parts
}

func (j *Journal) plan(ctx context.Context, r Request) (o Outcome, err error) {
	o.Step = journal.Step{Session: r.Session, Call: journal.Call{Tool: "undo", Text: "docket undo " + r.Name}}
	tops, parts := r.chosen(&o, texts{ctx, j})
	for _, top := range tops {
		plan, err := j.treeAt(top).plan(ctx, parts[top], "docket/"+r.Steps[0].ID)
		if err != nil {
			return o, err
		}
		o.take(plan, r.Top)
	}
	return o, o.refusal(r.Name)
}

func (o *Outcome) take(plan journal.Plan, top string) {
	if !plan.Empty() {
		o.Step.Parts = append(o.Step.Parts, plan.Part)
	}
	o.Notes = append(o.Notes, plan.Notes...)
	for _, p := range plan.Unsaved {
		o.Unsaved = append(o.Unsaved, plan.PathFrom(top, p))
	}
	for _, obstacle := range plan.Obstacles {
		if plan.Top != top {
			obstacle = "in " + plan.Top + ", " + obstacle
		}
		o.obstacles = append(o.obstacles, obstacle)
	}
}

func (o *Outcome) refusal(name string) error {
	const most = 20
	switch {
	case len(o.obstacles) > 0:
		shown := slices.Clone(o.obstacles[:min(len(o.obstacles), most)])
		if more := len(o.obstacles) - most; more > 0 {
			shown = append(shown, "and "+domain.Count(more, "more obstacle"))
		}
		next := "To get the old copies of the files, run `docket undo " + name + " --to DIR`."
		if len(o.Left) > 0 {
			next += " If unclear changes are in the way, --unclear undoes them too."
		}
		return domain.Refuse("in-the-way", "Nothing was changed, because later work is in the way:\n  %s\n%s", strings.Join(shown, "\n  "), next)
	case len(o.Step.Parts) > 0:
		return nil
	case len(o.Unsaved) > 0:
		return domain.Refuse("not-saved", "%s changed only what was too large to save, or unreadable: %s.", name, domain.Some(o.Unsaved, 5))
	case len(o.Left) > 0:
		return domain.Refuse("nothing-to-restore", "Of %[1]s, only unclear changes are left. To undo those too, run `docket undo %[1]s --unclear`.", name)
	}
	return domain.Refuse("nothing-to-restore", "There is nothing to undo: all that %s changed is as it was before, or has been committed since. Run `docket undo` for the other steps.", name)
}

// treeAt returns the tree with that top. If it is no longer a working tree, it has no GitDir.
func (j *Journal) treeAt(top string) *tree {
	if repo, found := at(top); found {
		return j.tree(repo)
	}
	return plainFolder(top, j.store)
}

func (t *tree) plan(ctx context.Context, parts []journal.Part, rescue string) (plan journal.Plan, err error) {
	if t.GitDir == "" && parts[0].RemovedFrom != "" {
		plan.Part, plan.Notes = parts[0].Reversed(), []string{revivedNote(t.Top)}
		return plan, nil
	}
	now, err := t.present(ctx, parts)
	if err != nil {
		return plan, err
	}
	files := map[domain.Path]file{}
	var wanted []candidate
	for _, p := range parts {
		for _, c := range p.Files {
			wanted = append(wanted, candidate{path: c.Path, atRisk: true})
		}
	}
	err = t.look(wanted, files)
	now.File = func(p domain.Path) journal.Version {
		if _, looked := files[p]; !looked {
			err = cmp.Or(err, t.look([]candidate{{path: p}}, files))
		}
		return files[p].Version
	}
	now.Merge = func(base, ours, theirs journal.Version) (journal.Version, bool) {
		merged, failed := t.merge(ctx, base, ours, theirs)
		err = cmp.Or(err, failed)
		return merged, merged.IsFile()
	}
	plan = journal.Undo(now, parts, rescue)
	return plan, err
}

// present returns what git has now of all that the parts changed.
func (t *tree) present(ctx context.Context, parts []journal.Part) (journal.Present, error) {
	now := journal.Present{Index: names{}, Refs: names{}, Stash: names{}, Config: names{}, Operation: map[domain.Path]journal.Version{}}
	if t.GitDir == "" {
		now.CommittedSince = func(string, domain.Path) bool { return true }
		return now, nil
	}
	s, err := t.scan(ctx, footprint.Footprint{}, false)
	if err != nil {
		return now, err
	}
	now.Head, now.Refs, now.Stash, now.Config, now.Elsewhere = s.Head, s.Refs.Refs, s.Refs.Stash, s.Config, s.Refs.Elsewhere
	maps.Copy(now.Operation, s.Operation)
	now.CommittedSince = t.committedSince(ctx, s.Head.Commit)
	var paths []domain.Path
	for _, p := range parts {
		for _, m := range p.Index {
			paths = append(paths, m.Name)
		}
	}
	committed, err := t.entries(ctx, s.Head.Commit, paths)
	for _, p := range paths {
		now.Index[p] = s.entry(p, committed[p])
	}
	return now, err
}

func (t *tree) committedSince(ctx context.Context, head string) func(string, domain.Path) bool {
	changed := map[string]map[domain.Path]bool{}
	return func(commit string, p domain.Path) bool {
		if _, known := changed[commit]; !known {
			changed[commit] = nil
			if moves, err := t.treeDiff(ctx, commit, head); err == nil {
				changed[commit] = map[domain.Path]bool{}
				for _, m := range moves {
					changed[commit][m.Name] = true
				}
			}
		}
		return changed[commit] == nil || changed[commit][p]
	}
}

// merge returns the zero version if there is a conflict, or the files are not text.
func (t *tree) merge(ctx context.Context, base, ours, theirs journal.Version) (journal.Version, error) {
	out, err := t.git(ctx, "merge-file", "--stdout", "--quiet", t.store.Path(ours.ID), t.store.Path(base.ID), t.store.Path(theirs.ID))
	if err != nil {
		return journal.Version{}, ctx.Err()
	}
	id, err := t.store.PutText([]byte(out))
	return journal.Version{ID: id}, err
}
