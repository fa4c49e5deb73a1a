package git

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain"
)

// meant reads a name from the top, or else, as a model may well write it, from
// the folder in which the repository was opened.
func (p *planner) meant(given domain.Path) (domain.Path, error) {
	name, err := p.repo.Relative(given)
	if given != "" && !filepath.IsAbs(string(given)) && (err != nil || len(p.changes.under(name)) == 0) {
		if near, err := p.repo.Relative(domain.Path(p.repo.Folder) + given); err == nil && len(p.changes.under(near)) > 0 {
			return near, nil
		}
	}
	return name, err
}

func (p *planner) lookUp(ctx context.Context, given domain.Path) (status, error) {
	name, err := p.meant(given)
	if err != nil {
		return nil, err
	}
	found := slices.Clone(p.changes.under(name))
	if len(found) == 0 {
		return nil, p.repo.explainUnchanged(ctx, name)
	}
	if i := slices.IndexFunc(found, func(c change) bool { return c.nested }); i >= 0 {
		return nil, refuseNested(found[i].path)
	}
	if found = slices.DeleteFunc(found, func(c change) bool { return p.whole[c.path] }); len(found) == 0 {
		return nil, domain.Refuse("unchanged", "An earlier commit already takes all of %s. Name it once, or split it with hunks.", name)
	}
	return found, nil
}

// Relative cleans a path that is absolute or relative to Top, and refuses one
// that lies outside the working tree.
func (r *Repo) Relative(given domain.Path) (domain.Path, error) {
	name := string(given)
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(r.Top, r.enter(filepath.Clean(name))) // Both are absolute.
	}
	if !filepath.IsLocal(name) || strings.Contains(name, nul) || slices.Contains(strings.Split(name, "/"), ".git") {
		return "", domain.Refuse("outside-repository", "%q is not in the working tree. Give a path relative to %s.", string(given), r.Top)
	}
	return domain.Path(path.Clean(name)), nil
}

// enter follows the links in an absolute path until it is inside the working
// tree, where a link is a file like any other.
func (r *Repo) enter(name string) string {
	if name == "/" {
		return name
	}
	dir := r.enter(filepath.Dir(name))
	name = filepath.Join(dir, filepath.Base(name))
	if strings.HasPrefix(dir+"/", r.Top+"/") {
		return name
	}
	target, _ := filepath.EvalSymlinks(name) // What is missing stays as it is.
	return cmp.Or(target, name)
}

// explainUnchanged refuses a path that git status does not list.
func (r *Repo) explainUnchanged(ctx context.Context, name domain.Path) error {
	for dir := string(name); dir != "."; dir = path.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(r.Top, dir, ".git")); err == nil && dir != string(name) {
			return domain.Refuse("nested-repository", "%s belongs to the repository in %s. Commit it there.", name, domain.Path(dir))
		}
	}
	tracked, err := r.git(ctx, "--literal-pathspecs", "ls-files", "-t", "--", string(name))
	if err != nil {
		return err
	}
	if strings.HasPrefix(tracked, "S ") {
		return domain.Refuse("sparse", "%s is outside the sparse checkout, or marked skip-worktree. Leave it out, or bring it in with git sparse-checkout add.", name)
	}
	if ignored, _ := r.holds(ctx, "check-ignore", "--quiet", "--", "./"+string(name)); ignored {
		return domain.Refuse("ignored", "%s is ignored by git. Leave it out, or stage it yourself with git add --force.", name)
	}
	if _, err := os.Lstat(r.abs(name)); err != nil && tracked == "" {
		return domain.Refuse("no-such-file", "There is no file %s. Give paths as git status lists them, relative to %s.", name, r.Top)
	}
	return domain.Refuse("unchanged", "%s has no uncommitted changes. Leave it out.", name)
}

func refuseNested(name domain.Path) error {
	return domain.Refuse("nested-repository", "%s is a git repository of its own. Leave it out, or register it with git submodule add.", name)
}
