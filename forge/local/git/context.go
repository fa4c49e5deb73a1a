package git

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// Bounds on what a model is told, in bytes unless named otherwise.
const (
	listBudget      = 16 << 10
	diffBudget      = 32 << 10 // for each of the staged and the unstaged diff
	untrackedBudget = 24 << 10
	smallestShare   = 1 << 10
	maxFolders      = 50
	// bigFiles has git treat larger files as binary, and so not compare them.
	bigFiles = "core.bigFileThreshold=1m"
)

// Context is what a model needs to plan commits.
type Context struct {
	Head
	// Changes lists the paths that could be committed.
	Changes []domain.Path
	History History
	// Merging says that a merge is in progress.
	Merging bool
	// Text is Markdown of about 120 KiB at most, which names what it leaves out.
	// The content of files that look like secrets, by name or by what they gain, is never in it.
	Text string
}

// Context describes the uncommitted work. It refuses during a rebase,
// cherry-pick or revert, when Plan would too.
func (r *Repo) Context(ctx context.Context) (c Context, err error) {
	merges, err := r.merging(ctx)
	if err != nil {
		return c, err
	}
	var changes status
	var own []step.Recorded
	var b, recent report
	err = together(func() (err error) { changes, err = r.status(ctx); return err }, func() (err error) {
		if c.Head, err = r.Head(ctx); err != nil || c.Commit == "" {
			return err
		} else if own, err = r.rewritable(ctx, c.Head); err != nil {
			return err
		}
		return r.addLog(ctx, &recent, "Recent commit messages, for their style", 4<<10, "--no-merges", "--max-count=10", c.Commit)
	})
	if err != nil {
		return c, err
	}
	b.WriteString(c.describe() + " Paths are relative to " + domain.Path(r.Top).String() + ".\n")
	err = together(func() error { return r.addChanges(ctx, &b, changes) }, func() (err error) {
		c.History, err = r.history(ctx, own, changes.where(func(c change) bool { return !c.untracked }))
		return err
	})
	b.WriteString(recent.String())
	if c.Merging = len(merges) > 0; c.Merging {
		b.add("The message that git has prepared for the merge", r.mergeMessage())
	}
	b.addDocument(r.Contributing())
	c.Text, c.Changes = b.String(), changes.where(func(c change) bool { return !c.nested })
	return c, err
}

// addChanges adds the status, which names the files whose contents turn out to be secret, and then the contents.
func (r *Repo) addChanges(ctx context.Context, b *report, changes status) error {
	var contents report
	hidden := withheld{r.newSearch(ctx), map[domain.Path]string{}}
	if err := r.addDiff(ctx, &contents, hidden, "Staged changes", changes.where(change.isStaged), "--cached"); err != nil {
		return err
	}
	if err := r.addDiff(ctx, &contents, hidden, "Unstaged changes", changes.where(change.isUnstaged)); err != nil {
		return err
	}
	r.addUntracked(ctx, &contents, hidden, changes.where(func(c change) bool { return c.untracked && !c.nested }))
	b.add("Status (first column staged, second unstaged, ?? untracked)", changes.describe(hidden))
	b.WriteString(contents.String())
	return nil
}

func (h Head) describe() string {
	switch {
	case h.Branch == "":
		return "HEAD is detached at " + domain.ShortID(h.Commit) + ", so the commits need a new branch."
	case h.Commit == "":
		return "The branch " + domain.OneLine(h.Branch) + " has no commits yet; this will be the first."
	}
	return "The current branch is " + domain.OneLine(h.Branch) + "."
}

func (s status) where(wanted func(change) bool) []domain.Path {
	var paths []domain.Path
	for _, c := range s {
		if wanted(c) {
			paths = append(paths, c.path)
		}
	}
	return paths
}

// describe lists the changes, and counts by top folder those that do not fit.
// Tracked files come first, so that a flood of new ones cannot hide them.
func (s status) describe(hidden withheld) string {
	var b strings.Builder
	unlisted := map[string]int{}
	for _, untracked := range []bool{false, true} {
		for _, c := range s {
			if c.untracked == untracked && b.Len() < listBudget {
				b.WriteString(c.describe(hidden.flag(c.path)) + "\n")
			} else if c.untracked == untracked {
				unlisted[topFolder(c.path)]++
			}
		}
	}
	folders := slices.Sorted(maps.Keys(unlisted))
	for _, folder := range folders[:min(len(folders), maxFolders)] {
		fmt.Fprintf(&b, "… and %d more in %s\n", unlisted[folder], domain.Path(folder))
	}
	if len(folders) > maxFolders {
		fmt.Fprintf(&b, "… and more in %d other folders\n", len(folders)-maxFolders)
	}
	return b.String()
}

func topFolder(p domain.Path) string {
	if folder, _, ok := strings.Cut(string(p), "/"); ok {
		return folder + "/"
	}
	return "./"
}

func (c change) describe(flag string) string {
	line := string([]byte{c.staged, c.unstaged, ' '}) + c.path.String()
	switch {
	case c.untracked && c.isStaged():
		return line + " (removed from git, kept on disk)"
	case c.nested:
		return "??" + line[2:] + "/ (a repository of its own; cannot be committed)"
	case c.untracked:
		line = "??" + line[2:]
	}
	if flag != "" {
		line += " (" + flag + ")"
	}
	return line
}

// share returns how much of budget each of n files gets.
func share(budget, n int) int { return max(smallestShare, budget/max(1, n)) }

func (r *Repo) addDiff(ctx context.Context, b *report, hidden withheld, title string, paths []domain.Path, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	var text strings.Builder
	shown := map[domain.Path]bool{}
	args := slices.Concat([]string{"--literal-pathspecs", "-c", bigFiles}, diffArgs("--no-renames", "--unified=3", "--ignore-submodules=dirty"), options, narrowedTo(paths))
	err := r.eachSection(ctx, args, fileMarker, share(diffBudget, len(paths)), func(file section) bool {
		if name := file.path(); hidden.admits(ctx, name, file.text) {
			text.WriteString(file.String())
			shown[name] = !file.cut && !strings.Contains(file.text, "\nBinary files ")
		}
		return text.Len() < diffBudget
	})
	b.add(title, text.String())
	b.addLeftOut(title, slices.DeleteFunc(paths, func(p domain.Path) bool { return shown[p] }))
	return err
}

// narrowedTo returns pathspecs that spare git a look at every other file, or none
// where matching them all would cost more than that.
func narrowedTo(paths []domain.Path) (pathspecs []string) {
	const most = 100
	if len(paths) == 0 || len(paths) > most {
		return nil
	}
	for _, name := range paths {
		pathspecs = append(pathspecs, string(name))
	}
	return append([]string{"--"}, pathspecs...)
}

func (s section) String() string {
	if s.cut {
		return strings.ToValidUTF8(s.text, "") + "\n[cut short]\n"
	}
	return s.text
}

func (r *Repo) addUntracked(ctx context.Context, b *report, hidden withheld, paths []domain.Path) {
	var text strings.Builder
	var leftOut []domain.Path
	for _, name := range paths {
		content, ok := section{}, false
		if text.Len() < untrackedBudget && !step.LooksBuilt(name) {
			content, ok = readText(r.abs(name), share(untrackedBudget, len(paths)))
			ok = ok && hidden.admits(ctx, name, "@@ -0,0 +1 @@\n+"+strings.ReplaceAll(content.text, "\n", "\n+"))
		}
		if ok {
			fmt.Fprintf(&text, "==> %s <==\n%s\n", name, content)
		}
		if !ok || content.cut {
			leftOut = append(leftOut, name)
		}
	}
	b.add("Untracked files", text.String())
	b.addLeftOut("Untracked files", leftOut)
}

// readText returns the beginning of a regular file that holds text.
func readText(file string, limit int) (section, bool) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return section{}, false
	}
	f, err := os.Open(file)
	if err != nil {
		return section{}, false
	}
	defer f.Close()
	content, err := readUpTo(decoded(f), limit)
	return content, err == nil && !strings.Contains(content.text, nul)
}
