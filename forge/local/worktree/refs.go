package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/git"
	"docket/forge/local/locate"
)

type names = journal.Names

const (
	symbolic = "ref: "
	stashRef = "refs/stash"
)

// refs is what all of a repository's refs are.
type refs struct {
	Refs names
	// Elsewhere holds the folder of each branch that another worktree has checked out.
	Elsewhere names
	// Stash holds each entry's message, and StashOrder their commits, newest first.
	Stash      names
	StashOrder []domain.Path
}

func (t *tree) readRefs(ctx context.Context) (_ refs, err error) {
	if !t.refs.current() {
		err = t.renewRefs(ctx)
	}
	return t.refs.value, err
}

// renewRefs watches folders, since git replaces a ref by a rename, which changes its folder's stamp.
func (t *tree) renewRefs(ctx context.Context) error {
	sources := foldersIn(t.CommonDir + "/refs")
	for name := range strings.FieldsSeq("packed-refs reftable logs/refs/stash HEAD worktrees") {
		sources = append(sources, t.CommonDir+"/"+name)
	}
	linked, _ := os.ReadDir(t.CommonDir + "/worktrees") // Most repositories have none.
	for _, folder := range linked {
		sources = append(sources, t.CommonDir+"/worktrees/"+folder.Name()+"/HEAD")
	}
	return t.refs.renew(sources, func() (refs, error) {
		out, err := t.git(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(symref) %(worktreepath)")
		r := refs{Refs: names{}, Elsewhere: names{}, Stash: names{}}
		for _, record := range records(out, "\n") {
			r.note(strings.SplitN(record, " ", 4), t.Top)
		}
		if err == nil && r.Refs[stashRef] != "" {
			err = t.readStash(ctx, &r)
		}
		return r, err
	})
}

func (r *refs) note(fields []string, top string) {
	if len(fields) < 4 {
		return
	}
	name := domain.Path(fields[0])
	r.Refs[name] = fields[1]
	if fields[2] != "" {
		r.Refs[name] = symbolic + fields[2]
	}
	if folder := fields[3]; folder != "" && folder != top && exists(folder+"/.git") {
		r.Elsewhere[name] = folder
	}
}

func (t *tree) readStash(ctx context.Context, r *refs) error {
	delete(r.Refs, stashRef)
	out, err := t.git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", stashRef, "--")
	for _, record := range records(out, "\n") {
		id, message, _ := strings.Cut(record, " ")
		r.Stash[domain.Path(id)], r.StashOrder = stashValue(message), append(r.StashOrder, domain.Path(id))
	}
	return err
}

// stashValue is never empty, as a message can be.
func stashValue(message string) string { return "“" + message + "”" }

func stashMessage(value string) string {
	return strings.TrimSuffix(strings.TrimPrefix(value, "“"), "”")
}

func literal(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(path)
}

// config is the settings of branches and remotes, with the text of the file that has them.
type config struct {
	text     string
	settings names
}

func (t *tree) renewConfig(ctx context.Context) error {
	name, last := t.CommonDir+"/config", t.config.value
	return t.config.renew([]string{name}, func() (config, error) {
		text, _ := os.ReadFile(name)                           // Git says what is wrong with it.
		if last.settings != nil && last.text == string(text) { // Git rewrites it for nothing, as when it deletes a branch.
			return last, nil
		}
		out, err := t.git(ctx, "config", "--local", "--null", "--get-regexp", `^(branch|remote)\..*\.`)
		if err != nil && git.ExitCode(err) != 1 { // That means there are none.
			return config{}, err
		}
		settings := names{}
		for _, record := range records(out, nul) {
			key, value, _ := strings.Cut(record, "\n")
			settings[domain.Path(key)] += strings.ReplaceAll(value, "\n", nul) + "\n"
		}
		return config{string(text), settings}, nil
	})
}

func (t *tree) readHead(ctx context.Context) (_ journal.Head, err error) {
	if !t.head.current() {
		branch := strings.TrimPrefix(locate.FirstLine(t.GitDir+"/HEAD"), symbolic)
		sources := []string{t.GitDir + "/HEAD", t.GitDir + "/logs/HEAD", t.GitDir + "/reftable", t.CommonDir + "/" + branch, t.CommonDir + "/packed-refs", t.CommonDir + "/reftable"}
		err = t.head.renew(sources, func() (journal.Head, error) { return t.findHead(ctx) })
	}
	return t.head.value, err
}

// findHead reads git's files where it can, because a file tool has no time for a process.
func (t *tree) findHead(ctx context.Context) (journal.Head, error) {
	branch, attached := strings.CutPrefix(locate.FirstLine(t.GitDir+"/HEAD"), symbolic)
	if !attached {
		return journal.Head{Commit: branch}, nil
	}
	if id := locate.FirstLine(t.CommonDir + "/" + branch); id != "" && !strings.HasPrefix(id, symbolic) {
		return journal.Head{Branch: branch, Commit: id}, nil
	}
	if !exists(t.CommonDir + "/reftable") {
		all, err := t.readRefs(ctx)
		if id := all.Refs[domain.Path(branch)]; !strings.HasPrefix(id, symbolic) {
			return journal.Head{Branch: branch, Commit: id}, err
		}
	}
	head, err := t.Head(ctx)
	if head.Branch != "" {
		head.Branch = "refs/heads/" + head.Branch
	}
	return journal.Head(head), err
}

// operationFiles are where git keeps a merge, rebase or the like that is in progress.
const operationFiles = "rebase-merge rebase-apply sequencer MERGE_HEAD MERGE_MODE CHERRY_PICK_HEAD REVERT_HEAD"

// gitFolder is the git folder, read as if it were a working tree.
func (t *tree) gitFolder() *tree { return plainFolder(t.GitDir, t.store) }

func (t *tree) readOperation() (map[domain.Path]journal.Version, error) {
	var wanted []candidate
	folder := t.gitFolder()
	for name := range strings.FieldsSeq(operationFiles) {
		_ = filepath.WalkDir(folder.abs(domain.Path(name)), func(path string, entry fs.DirEntry, err error) error {
			if p, _ := folder.relative(path); err == nil && !entry.IsDir() {
				wanted = append(wanted, candidate{path: p})
			}
			return nil
		})
	}
	if len(wanted) > 0 { // These alone mean nothing.
		wanted = append(wanted, candidate{path: "MERGE_MSG"}, candidate{path: "REBASE_HEAD"})
	}
	found := map[domain.Path]file{}
	err := folder.look(wanted, found)
	versions := map[domain.Path]journal.Version{}
	for name, f := range found {
		if f.IsFile() {
			versions[name] = f.Version
		}
	}
	return versions, err
}

// rebasing returns what was checked out when the rebase in progress began.
func (t *tree) rebasing() journal.Head {
	for _, folder := range []string{"rebase-merge", "rebase-apply"} {
		if branch := locate.FirstLine(filepath.Join(t.GitDir, folder, "head-name")); strings.HasPrefix(branch, "refs/") {
			return journal.Head{Branch: branch, Commit: locate.FirstLine(filepath.Join(t.GitDir, folder, "orig-head"))}
		}
	}
	return journal.Head{}
}

// foldersIn lists a folder and those below it.
func foldersIn(root string) (folders []string) {
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, name)
		}
		return nil
	})
	return folders
}
