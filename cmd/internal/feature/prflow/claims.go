package prflow

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/prflow"
	"docket/forge/local/git"
	"docket/forge/local/worktree"
)

// listed is how many files a list names for the agent, who has to name them back.
const listed = 50

// names are files and folders as the agent or the user has given them.
type names []domain.Path

// namesIn takes each from the session's folder if it is there, and else from the top.
func namesIn(repo *git.Repo, s agent.Session, given []string) (all names, _ error) {
	for _, name := range given {
		if here := filepath.Join(s.Dir, name); !filepath.IsAbs(name) && exists(here) && strings.HasPrefix(s.Dir, repo.Top) {
			name = here
		}
		path, err := repo.Relative(domain.Path(name))
		if err != nil {
			return nil, err
		} else if path == "." {
			return nil, domain.Refuse("bad-path", "%q is the whole working tree. Name the files, or their folders.", name)
		}
		all = append(all, path)
	}
	return all, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (n names) cover(path domain.Path) bool {
	return slices.ContainsFunc(n, func(name domain.Path) bool { return name == path || strings.HasPrefix(string(path), string(name)+"/") })
}

// check refuses a name that is neither a file nor a change, as a slip of the pen is.
func (n names) check(top string, all worktree.Work) error {
	for _, name := range n {
		if !exists(filepath.Join(top, string(name))) && !slices.ContainsFunc(all.Files, func(f worktree.File) bool { return names{name}.cover(f.Path) }) {
			return domain.Refuse("bad-path", "There is no file %s. Give paths from %s.", name, domain.OneLine(top))
		}
	}
	return nil
}

// claims are what the agent says in files and leave.
type claims struct {
	take, leave names
	all         worktree.Work
}

func (k *Keeper) readClaims(ctx context.Context, s agent.Session, repo *git.Repo, args arguments, sessions ...string) (c claims, err error) {
	if len(args.Files)+len(args.Leave) == 0 {
		return c, nil
	} else if c.take, err = namesIn(repo, s, args.Files); err != nil {
		return c, err
	} else if c.leave, err = namesIn(repo, s, args.Leave); err != nil {
		return c, err
	} else if c.all, err = k.authors.WorkSince(ctx, repo.Top, sessions...); err != nil {
		return c, err
	}
	return c, slices.Concat(c.take, c.leave).check(repo.Top, c.all)
}

// taken returns the files that are named in files, not in leave, and pass the test.
func (c claims) taken(test func(worktree.File) bool) (paths []domain.Path) {
	for _, file := range c.all.Files {
		if c.take.cover(file.Path) && !c.leave.cover(file.Path) && test(file) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func isUnclear(file worktree.File) bool { return file.Unclear }

// left returns what is to stay out, as prflow.Left has it.
func (c claims) left(top string) map[string]string {
	left := map[string]string{}
	for _, file := range c.all.Files {
		if c.leave.cover(file.Path) && (file.Unclear || file.CutOff) && !inOthersFile(file) {
			left[file.Path.String()] = ""
		} else if c.leave.cover(file.Path) && file.Agent {
			left[file.Path.String()] = agentsVersion(top, file)
		}
	}
	for _, folder := range c.all.Installed {
		if c.leave.cover(folder) {
			left[folder.String()] = ""
		}
	}
	return left
}

// claim does as files and leave say, and returns the files whose unclear changes have become the agent's.
// A file that has only the user's changes is theirs to give.
func (f *Flow) claim(ctx context.Context, s agent.Session, repo *git.Repo, args arguments) ([]domain.Path, error) {
	c, err := f.readClaims(ctx, s, repo, args, f.sessions()...)
	claimed := c.taken(isUnclear)
	if err == nil {
		err = f.journal.Claim(ctx, repo.Top, claimed)
	}
	if err == nil {
		_, err = f.do(ctx, prflow.Leave{Files: c.left(repo.Top), Taken: c.taken(func(worktree.File) bool { return true })})
	}
	theirs := c.taken(func(file worktree.File) bool {
		return file.User && !file.Agent && !file.Unclear && slices.Contains(c.take, file.Path)
	})
	if err != nil || !s.HasUI || len(theirs) == 0 {
		return claimed, err
	} else if included, err := f.offerToInclude(ctx, repo, theirs); included || err != nil {
		return claimed, err
	}
	c.leave = theirs // So the merge does not wait for what the user has turned down.
	_, err = f.do(ctx, prflow.Leave{Files: c.left(repo.Top)})
	return claimed, err
}

// mentionLeftOut tells of the changes that stay uncommitted: the agent each time, and the user once.
func (k *Keeper) mentionLeftOut(work work) {
	groups := map[string][]domain.Path{}
	for _, name := range work.Entangled {
		why := "the new edits overlap the user's own, so the user must commit it or type /pr-flow include"
		if slices.Contains(work.Created, name) {
			why = "it is a new file of the user's. The merge waits until they commit it or type /pr-flow include, or it is named in leave as no part of the change"
		}
		groups[why] = append(groups[why], name)
	}
	for _, name := range work.keptOut() {
		why := work.Flagged[name] + ". The merge waits until it is deleted, ignored, named in leave or, if it belongs in the change, committed with git"
		groups[why] = append(groups[why], name)
	}
	for _, why := range slices.Sorted(maps.Keys(groups)) {
		if paths := groups[why]; len(paths) > 0 {
			text := fmt.Sprintf("PR flow left out %s: %s.", prflow.SomeOf(paths), why)
			k.note(text)
			if k.firstTime(text) {
				k.host.Notify(agent.Warning, text)
			}
		}
	}
	if len(work.Unclear) > 0 {
		k.note(unclearText(work.Unclear))
	}
}

func unclearText(paths []domain.Path) string {
	return "PR flow: it is unclear whether your command, a hook or the user changed " + domain.Some(paths, listed) +
		". Call pr_flow publish, naming in files those that belong to your change and in leave the others. The merge waits for that."
}
