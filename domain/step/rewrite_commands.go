package step

import (
	"slices"

	"docket/domain"
)

// AsCommit returns the i-th commit of After as a commit on Head, which is how
// its hooks see it and how it is built.
func (w Rewrite) AsCommit(i int) Commit {
	made := w.After[i]
	c := Commit{Number: i + 1, Branch: w.Branch, Tree: made.Tree, Merges: made.Merges, Message: made.Message, Sign: w.Sign, ForceUTF8: w.ForceUTF8}
	if made.Message != "" && len(made.Takes) == 0 { // The hooks of Changes see their messages.
		c.FromHooks = made.FromHooks
		c.Hooks = slices.DeleteFunc(slices.Clone(w.Hooks), func(hook string) bool { return hook != PrepareCommitMsg && hook != CommitMsg })
	}
	return c
}

// Runs reports whether the hook is installed, and is one that git would run.
func (w Rewrite) Runs(hook string) bool {
	applies := map[string]bool{
		PreRebase: !w.Amends(), PostCheckout: len(w.Files) > 0, PostCommit: len(w.After) > 0, PostRewrite: len(w.After) > 0,
	}
	return applies[hook] && slices.Contains(w.Hooks, hook)
}

// Verb is git's word for it, which the post-rewrite hook and the reflog are given.
func (w Rewrite) Verb() string {
	if w.Amends() {
		return "amend"
	}
	return "rebase"
}

// PreRebaseArgs runs the hook that may forbid the rewrite.
func (w Rewrite) PreRebaseArgs() []string {
	upstream := w.Base
	if upstream == "" {
		upstream = "--root"
	}
	return append(HookArgs(PreRebase, ""), "--", upstream)
}

// BuildsAtOnce reports whether git is handed all the new commits as a pack. Only
// git commit-tree can sign, and it makes one at a time.
func (w Rewrite) BuildsAtOnce() bool { return !w.Sign && len(w.After) > 1 }

// StoreArgs stores the objects of a pack, which is read from standard input.
func StoreArgs(options ...string) []string {
	return append([]string{"unpack-objects", "-q"}, options...)
}

// LandArgs moves the branch to id, provided that it still is at Head.
func (w Rewrite) LandArgs(id string) []string {
	reason := "rebase (finish): " + w.String()
	if w.Amends() {
		reason = "commit (amend): " + w.After[0].Subject
	}
	return []string{"update-ref", "-m", reason, BranchRef(w.Branch), id, w.Head}
}

// CheckoutArgs takes the index and the working files from one commit to another,
// and keeps the edits to all other files.
func CheckoutArgs(from, to string, options ...string) []string {
	return slices.Concat([]string{"read-tree", "-m", "-u", "--no-recurse-submodules"}, options, []string{from, to})
}

// PostCheckoutArgs runs the hook that follows a change of the checked-out files.
func (w Rewrite) PostCheckoutArgs(id string) []string {
	return append(HookArgs(PostCheckout, ""), "--", w.Head, id, "1")
}

// FedHookArgs runs a hook with a file as its input.
func FedHookArgs(hook, file string, operands ...string) []string {
	return append([]string{"hook", "run", "--ignore-missing", "--to-stdin", file, hook, "--"}, operands...)
}

// Commands returns the commands that make the rewrite, for display.
func (w Rewrite) Commands() []string {
	w.Head, w.Base = domain.ShortID(w.Head), domain.ShortID(w.Base)
	var commands [][]string
	add := func(wanted bool, args []string) {
		if wanted {
			commands = append(commands, args)
		}
	}
	hooksOf := func(c Commit) {
		for _, hook := range c.HooksBefore() {
			add(true, HookArgs(hook, placeholder("message file")))
		}
	}
	add(w.Runs(PreRebase), w.PreRebaseArgs())
	for _, c := range w.Changes {
		hooksOf(c)
	}
	tip := w.Base
	for i := range w.After {
		c := w.AsCommit(i)
		c.Tree = domain.ShortID(c.Tree)
		hooksOf(c)
		add(!w.BuildsAtOnce(), c.BuildArgs(tip))
		tip = placeholder("commit %d", c.Number)
	}
	add(w.BuildsAtOnce(), StoreArgs("--strict", placeholder("commits 1 to %d, as input", len(w.After))))
	add(true, w.LandArgs(tip))
	add(len(w.Files) > 0, CheckoutArgs(w.Head, tip))
	add(w.Runs(PostCheckout), w.PostCheckoutArgs(tip))
	add(w.Runs(PostCommit), HookArgs(PostCommit, ""))
	add(w.Runs(PostRewrite), FedHookArgs(PostRewrite, placeholder("old and new ids"), w.Verb()))
	return commandLines(commands)
}
