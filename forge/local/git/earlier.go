package git

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/prflow"
	"docket/domain/step"
)

// Edits returns the uncommitted changes in a form from which Since can later
// tell them from newer ones. It stores the content of tracked files only.
func (r *Repo) Edits(ctx context.Context) (prflow.Edits, error) {
	changed, err := r.Changed(ctx)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	committed, err := r.committed(ctx)
	edits := make(prflow.Edits, len(changed))
	var files []domain.Path
	for name, fingerprint := range changed {
		edits[name.String()] = prflow.Edit{Fingerprint: fingerprint, From: committed[name].id}
		if committed[name].isFile() && r.isFile(name) {
			files = append(files, name)
		}
	}
	if err != nil || len(files) == 0 {
		return edits, err
	}
	ids, err := r.store(ctx, files...)
	for i, id := range ids {
		edit := edits[files[i].String()]
		edit.To = id
		edits[files[i].String()] = edit
	}
	return edits, err
}

// Work is the uncommitted changes that came after some earlier edits.
type Work struct {
	// Draft, which lacks a message, commits them and none of the earlier edits.
	Draft step.Draft
	// Paths lists the files that Draft changes.
	Paths []domain.Path
	// Entangled lists the files in which the two cannot be told apart.
	Entangled []domain.Path
	// Flagged says why each file that a person should look at is left out: a
	// new one with any flag, or one that gains a secret.
	Flagged map[domain.Path]string
	// Earlier lists the files that still hold earlier edits.
	Earlier []domain.Path
}

// Since sorts the uncommitted changes, given what Edits returned before.
func (r *Repo) Since(ctx context.Context, earlier prflow.Edits) (Work, error) {
	work := Work{Draft: step.Draft{Whole: true}, Flagged: map[domain.Path]string{}}
	changed, err := r.Changed(ctx)
	var committed entries
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		edit, known := earlier[name.String()]
		if known && edit.Fingerprint == changed[name] {
			work.Earlier = append(work.Earlier, name)
			continue
		}
		if committed == nil && err == nil {
			committed, err = r.committed(ctx)
		}
		head, tracked := committed[name]
		switch {
		case err != nil:
		case !tracked && r.flag(name) != "":
			work.Flagged[name] = r.flag(name)
		case known:
			err = r.separate(ctx, &work, name, edit, head)
		default:
			work.takeWhole(name)
		}
	}
	if err != nil {
		return work, err
	}
	files, err := r.inspect(ctx, nil, work.Draft.Files, searchTime)
	work.leaveOutSecrets(files)
	return work, err
}

// leaveOutSecrets keeps back both names of a file that has moved.
func (w *Work) leaveOutSecrets(files []step.File) {
	left := map[domain.Path]bool{}
	for _, f := range files {
		if f.MayLeak() {
			w.Flagged[f.Path], left[f.Path], left[f.From] = f.Flag(), true, true
		}
	}
	isLeft := func(name domain.Path) bool { return left[name] }
	w.Draft.Files, w.Paths = slices.DeleteFunc(w.Draft.Files, isLeft), slices.DeleteFunc(w.Paths, isLeft)
}

func (w *Work) takeWhole(name domain.Path) {
	w.Draft.Files, w.Paths = append(w.Draft.Files, name), append(w.Paths, name)
}

// separate adds to work what a file has gained since an earlier edit.
func (r *Repo) separate(ctx context.Context, work *Work, name domain.Path, edit prflow.Edit, head entry) error {
	// Undoing the edit changes HEAD's version only if it has been committed since.
	undone, err := r.undo(ctx, edit, head.id)
	if err != nil {
		return err
	}
	if head.id != edit.From && (edit.To == "" || undone != "" && undone != head.id) {
		work.takeWhole(name)
		return nil
	}
	work.Earlier = append(work.Earlier, name)
	hunks, ok, err := r.laterHunks(ctx, name, edit, head)
	later := step.File{Path: name, Status: "M"}
	r.newSearch(ctx).markFile(ctx, &later, hunks)
	switch {
	case !ok:
		work.Entangled = append(work.Entangled, name)
	case later.MayLeak():
		work.Flagged[name] = later.Flag()
	case hunks != "":
		work.Draft.Hunks += "--- " + ("a/" + name).String() + "\n+++ " + ("b/" + name).String() + "\n" + hunks
		work.Paths = append(work.Paths, name)
	}
	return err
}

// laterHunks returns the difference between HEAD and a working file from which
// the edit has been taken out, if it can be.
func (r *Repo) laterHunks(ctx context.Context, name domain.Path, edit prflow.Edit, head entry) (string, bool, error) {
	if edit.To == "" || !head.isFile() || !r.isFile(name) {
		return "", false, nil
	}
	working, err := r.store(ctx, name)
	if err != nil {
		return "", false, err
	}
	later, err := r.undo(ctx, edit, working[0])
	if later == "" || err != nil {
		return "", false, err
	}
	diff, err := r.Output(ctx, Command{Args: []string{"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--unified=3", head.id, later}})
	if at := strings.Index(diff, "\n@@"); at >= 0 {
		return diff[at+1:], true, err
	}
	return "", later == head.id, err
}

// undo returns the blob that results from taking the edit out of another, or
// "" if that is not possible.
func (r *Repo) undo(ctx context.Context, edit prflow.Edit, blob string) (string, error) {
	if edit.To == "" || blob == "" {
		return "", nil
	}
	const mode = "100644"
	result, _, err := r.merge(ctx, delta{before: entry{mode, edit.To}, after: entry{mode, edit.From}}, entry{mode, blob})
	return result.id, err
}

// committed returns what HEAD holds, which is nothing on an unborn branch.
func (r *Repo) committed(ctx context.Context) (entries, error) {
	all := entries{}
	head, err := r.Resolve(ctx, "HEAD")
	if head == "" {
		return all, err
	}
	out, err := r.Output(ctx, Command{Args: []string{"ls-tree", "-r", "-z", head}})
	for _, record := range split(out, nul) {
		about, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			all[domain.Path(name)] = entry{fields[0], fields[2]}
		}
	}
	return all, err
}

// store writes working files as blobs and returns their ids.
func (r *Repo) store(ctx context.Context, names ...domain.Path) (ids []string, err error) {
	const perCommand = 200
	for some := range slices.Chunk(names, perCommand) {
		args := []string{"hash-object", "-w", "--"}
		for _, name := range some {
			args = append(args, string(name))
		}
		out, err := r.Git(ctx, args...)
		if err != nil {
			return nil, err
		}
		ids = append(ids, lines(out)...)
	}
	return ids, nil
}

func (r *Repo) isFile(name domain.Path) bool {
	info, err := os.Lstat(r.abs(name))
	return err == nil && info.Mode().IsRegular()
}

// flag is step.File.Flag for a new file, by its name and size alone.
func (r *Repo) flag(name domain.Path) string {
	added := step.File{Path: name, Status: "A"}
	if info, err := os.Lstat(r.abs(name)); err == nil {
		added = r.sized(added, info.Size())
	}
	return added.Flag()
}
