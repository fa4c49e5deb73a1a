package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/gittest"
)

// onEachGit runs a test with the git on PATH, and then with the newest. It cannot be parallel.
func onEachGit(t *testing.T, test func(*testing.T)) {
	t.Helper()
	t.Run("git", test)
	t.Run("newest-git", func(t *testing.T) {
		folder := t.TempDir()
		check(t, os.Symlink(gittest.Newest(t), filepath.Join(folder, "git")))
		t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
		test(t)
	})
}

func TestRewritesAgreeWithGitRebase(t *testing.T) {
	quickly(t, map[bool]string{false: "4", true: "20"}[gittest.Shipping])
	onEachGit(t, func(t *testing.T) {
		rapid.Check(t, func(rt *rapid.T) {
			h := randomHistory(t, rt)
			kinds := []func() (step.Rewrite, []string, error){h.edit, h.edit, h.fold, h.move}
			w, rebase, err := kinds[rapid.IntRange(0, len(kinds)-1).Draw(rt, "kind")]()
			h.compare(w, rebase, err)
		})
	})
}

// history is a random branch, and a target that has moved on.
type history struct {
	fixture
	rt      *rapid.T
	base    string
	commits []string
	made    int
}

func randomHistory(t *testing.T, rt *rapid.T) *history {
	t.Helper()
	h := &history{fixture: wrap(t, gittest.New(t)), rt: rt}
	for _, name := range []string{"a", "b", "dir/c", "dir/d"} {
		h.Write(name, strings.ReplaceAll(numbers, "\n", " of "+name+"\n"))
	}
	h.base = h.Commit("Start")
	h.commit()
	h.Git("switch", "--quiet", "--create", "topic", h.base)
	for range rapid.IntRange(2, 7).Draw(rt, "commits") {
		h.commits = append(h.commits, h.commit())
	}
	return h
}

func (h *history) change() {
	h.made++
	name := rapid.SampledFrom(strings.Split(h.Git("ls-files"), "\n")).Draw(h.rt, "file")
	switch kind := rapid.IntRange(0, 11).Draw(h.rt, "change"); {
	case kind < 8:
		lines := strings.SplitAfter(h.Read(name), "\n")
		lines[rapid.IntRange(0, len(lines)-1).Draw(h.rt, "line")] = fmt.Sprintln("edit", h.made)
		h.Write(name, strings.Join(lines, ""))
	case kind == 8:
		h.Write(fmt.Sprint("dir/new", h.made), fmt.Sprintln("new", h.made))
	case kind == 9:
		h.Git("mv", name, fmt.Sprint("moved", h.made))
	case kind == 10 && name != "a":
		h.Remove(name)
	default:
		h.Write(fmt.Sprint("tool", h.made), "#!/bin/sh\n")
		check(h.t, os.Chmod(h.Path(fmt.Sprint("tool", h.made)), 0o755))
	}
}

func (h *history) commit() string {
	h.change()
	author := rapid.SampledFrom([]string{"Author <author@example.com>", "Zoë O'Neil <zoe@example.com>"}).Draw(h.rt, "author")
	body := rapid.SampledFrom([]string{"", "\n\nBecause.", "\n\n  Indented, with 100% ünïcode.\n\nSigned-off-by: A <a@example.com>"}).Draw(h.rt, "body")
	h.Git("add", "--all")
	h.Git("commit", "--quiet", "--author", author, fmt.Sprintf("--date=@%d +0530", 1_700_000_000+h.made), "--message", fmt.Sprint("Change ", h.made, body))
	return h.Head()
}

// edit asks for a random rewrite, and returns the git rebase that does the same.
func (h *history) edit() (step.Rewrite, []string, error) {
	var edits step.Edits
	var groups [][]string
	for _, id := range h.commits {
		switch fate := rapid.IntRange(0, 5).Draw(h.rt, "fate"); {
		case fate == 5:
			edits.Drop = append(edits.Drop, id)
		case fate >= 3 && len(groups) > 0:
			i := rapid.IntRange(0, len(groups)-1).Draw(h.rt, "into")
			groups[i] = append(groups[i], id)
		default:
			groups = append(groups, []string{id})
		}
	}
	todo := "noop\n"
	for _, group := range rapid.Permutation(groups).Draw(h.rt, "order") {
		verb := "pick "
		if len(group) > 1 {
			edits.Squash = append(edits.Squash, step.Squash{Commits: slices.Clone(group)})
		} else if rapid.Bool().Draw(h.rt, "reword") {
			verb, edits.Reword = "reword ", append(edits.Reword, step.Rewording{Commit: group[0][:9], Message: "Better " + h.Git("log", "-1", "--format=%B", group[0])})
		}
		edits.Order, todo = append(edits.Order, group[0]), todo+verb+strings.Join(group, "\nsquash ")+"\n"
	}
	onto := h.base
	if rapid.Bool().Draw(h.rt, "onto") {
		onto, edits.Onto = "main", "main"
	}
	h.Write(".git/todo", todo)
	h.Script(".git/editor", `sed '1s/^Change/Better &/' "$1" > "$1.new" && mv "$1.new" "$1"`)
	w, err := h.repo.PlanRewrite(h.t.Context(), edits)
	return w, []string{"-c", "sequence.editor=cp .git/todo", "-c", "core.editor=.git/editor", "rebase", "--interactive", "--empty=drop", onto}, err
}

// move has the target take one of the branch's commits, or the branch take the target, first.
func (h *history) move() (step.Rewrite, []string, error) {
	first := []string{"merge", "--no-edit", "main"}
	if rapid.Bool().Draw(h.rt, "picked") {
		h.Git("switch", "--quiet", "main")
		first = []string{"cherry-pick", rapid.SampledFrom(h.commits).Draw(h.rt, "pick")}
	}
	if _, err := h.Try(first...); err != nil {
		h.Git("reset", "--hard")
	}
	h.Git("switch", "--quiet", "topic")
	w, err := h.repo.PlanRewrite(h.t.Context(), step.Edits{Onto: "main"})
	return w, []string{"rebase", "main"}, err
}

func (h *history) fold() (step.Rewrite, []string, error) {
	h.change()
	into := rapid.SampledFrom(h.commits).Draw(h.rt, "into")
	w, err := h.planFold(step.Draft{Into: into, Files: []domain.Path{"."}})
	h.Write(".git/fixup", into)
	return w, []string{"-c", "sequence.editor=:", "rebase", "--interactive", "--autosquash", "--empty=drop", h.base}, err
}

// compare has git rebase a copy, and Docket the repository itself.
func (h *history) compare(w step.Rewrite, rebase []string, planned error) {
	peer := gittest.At(h.t, h.t.TempDir())
	check(h.t, os.CopyFS(peer.Dir, os.DirFS(h.Dir)))
	peer.Git("add", "--all")
	if into, err := os.ReadFile(h.Path(".git/fixup")); err == nil {
		peer.Git("commit", "--quiet", "--fixup", string(into))
	}
	said, stopped := peer.Try(rebase...)
	switch code := domain.RefusalCode(planned); {
	case strings.Contains(said, "would make\nit empty"):
		return // Git asks what to do with a squash that comes to nothing.
	case stopped != nil && code == "rewrite-conflict":
		return
	case stopped != nil || planned != nil && code != "nothing-to-rewrite":
		h.rt.Fatalf("Docket: %v\ngit: %s", planned, said)
	case planned == nil:
		h.rewrite(w)
	}
	log := []string{"log", "--format=%T %an <%ae> %ad%n%B", "--date=raw"}
	if got, want := h.Git(log...), peer.Git(log...); got != want || h.Status() != "" {
		h.rt.Fatalf("Docket made\n%s\ngit made\n%s\nstatus: %q", got, want, h.Status())
	}
}
