package step

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
)

// The methods that end in Args give the arguments that git is run with.
// Commands shows the same arguments, with object ids abbreviated and a name in
// angle brackets for each value that is not known yet or reads better in words.

// The hooks that git runs around a commit and a push.
const (
	PreCommit        = "pre-commit"
	PrepareCommitMsg = "prepare-commit-msg"
	CommitMsg        = "commit-msg"
	PostCommit       = "post-commit"
	PrePush          = "pre-push"
)

// BranchRef returns the full name of a branch.
func BranchRef(branch string) string { return "refs/heads/" + branch }

// SwitchArgs creates the commit's branch and switches to it.
func (c Commit) SwitchArgs() []string {
	return []string{"switch", "--no-track", "--create", c.Branch}
}

// HooksBefore returns the hooks that must pass before the commit is made.
func (c Commit) HooksBefore() []string {
	return slices.DeleteFunc(slices.Clone(c.Hooks), func(hook string) bool {
		return c.FromHooks || hook == PostCommit || c.KeepsMessage() && hook != PreCommit
	})
}

// HookArgs runs a commit hook with the operands that git commit gives it.
func HookArgs(hook, messageFile string) []string {
	args := []string{"hook", "run", "--ignore-missing", hook}
	switch hook {
	case PrepareCommitMsg:
		return append(args, "--", messageFile, "message")
	case CommitMsg:
		return append(args, "--", messageFile)
	}
	return args
}

// BuildArgs makes the commit object, reading its message from standard input.
func (c Commit) BuildArgs(parent string) []string {
	args := []string{"commit-tree", c.Tree}
	if c.ForceUTF8 {
		args = append([]string{"-c", "i18n.commitEncoding=UTF-8"}, args...)
	}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	for _, other := range c.Merges {
		args = append(args, "-p", other)
	}
	if c.Sign {
		args = append(args, "-S")
	}
	return args
}

// LandArgs moves the branch to id, provided that it still is at parent.
func (c Commit) LandArgs(parent, id string) []string {
	reason := "commit: "
	if len(c.Merges) > 0 {
		reason = "commit (merge): "
	}
	return []string{"update-ref", "-m", reason + c.Subject(), BranchRef(c.Branch), id, parent}
}

// Commands returns the commands that make the commit, for display.
func (c Commit) Commands() []string {
	c.Tree = domain.ShortID(c.Tree)
	parent, id := domain.ShortID(c.Parent), placeholder("commit %d", c.Number)
	if c.Follows {
		parent = placeholder("commit %d", c.Number-1)
	}
	var commands [][]string
	if c.NewBranch {
		commands = append(commands, c.SwitchArgs())
	}
	for _, hook := range c.HooksBefore() {
		commands = append(commands, HookArgs(hook, placeholder("message file")))
	}
	made, parent := c.Made(parent)
	commands = append(commands, made.BuildArgs(parent), made.LandArgs(parent, id))
	if slices.Contains(c.Hooks, PostCommit) {
		commands = append(commands, HookArgs(PostCommit, ""))
	}
	return commandLines(commands)
}

// HookArgs runs the pre-push hook for one URL on the lines in refsFile. During
// the push itself the hook sees a commit id in place of the local branch, which
// a hook that guards branches by name would let through.
func (p Push) HookArgs(refsFile, url string) []string {
	return FedHookArgs(PrePush, refsFile, p.Remote, url)
}

// Forced reports whether it takes commits off the destination, or deletes it.
func (p Push) Forced() bool { return len(p.Replaces) > 0 || p.Commit == "" }

// PushArgs publishes the commit, provided that the destination still is at Expected.
// Git's only way to say that would also let it drop commits, so unless the push is
// Forced, the caller must know Expected to be an ancestor.
func (p Push) PushArgs() []string {
	return p.argsWith("--force-with-lease=" + BranchRef(p.Branch) + ":" + p.Expected)
}

func (p Push) argsWith(lease string) []string {
	return []string{"push", "--porcelain", "--no-follow-tags", "--recurse-submodules=check", lease, "--", p.Remote, p.Commit + ":" + BranchRef(p.Branch)}
}

// shownArgs gives the lease of a push that forces nothing by its meaning, which its spelling would belie.
func (p Push) shownArgs() []string {
	switch {
	case p.Forced():
		return p.PushArgs()
	case p.Expected == "":
		return p.argsWith(placeholder("lease: only as a new branch"))
	}
	return p.argsWith(placeholder("lease: only on top of %s", p.Expected))
}

// TrackArgs returns the commands, if any, that make the branch track its
// destination. Unlike git branch -u, they work in a single-branch clone.
func (p Push) TrackArgs() [][]string {
	if !p.Track {
		return nil
	}
	return [][]string{
		{"config", "branch." + p.Branch + ".remote", p.Remote},
		{"config", "branch." + p.Branch + ".merge", BranchRef(p.Branch)},
	}
}

// Commands returns the commands that make the push, for display.
func (p Push) Commands() []string {
	if p.UpToDate() {
		return commandLines(p.TrackArgs())
	}
	p.Commit, p.Expected = domain.ShortID(p.Commit), domain.ShortID(p.Expected)
	var commands [][]string
	for _, url := range p.URLs {
		if p.Hook {
			commands = append(commands, p.HookArgs(placeholder("refs file"), url))
		}
	}
	return commandLines(append(append(commands, p.shownArgs()), p.TrackArgs()...))
}

// placeholderMark cannot occur in a real argument, so no name or message can
// pose as a placeholder.
const placeholderMark = "\x00"

func placeholder(format string, args ...any) string {
	return placeholderMark + "<" + fmt.Sprintf(format, args...) + ">"
}

func commandLines(commands [][]string) []string {
	var lines []string
	for _, args := range commands {
		words := []string{"git"}
		for _, arg := range args {
			words = append(words, shellWord(arg))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func shellWord(arg string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:=@+,"
	if name, ok := strings.CutPrefix(arg, placeholderMark); ok {
		return name
	}
	switch {
	case arg != "" && strings.Trim(arg, plain) == "":
		return arg
	case domain.OneLine(arg) != arg:
		return "$'" + domain.OneLine(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(arg)) + "'"
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}
