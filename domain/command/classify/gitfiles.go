package classify

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/command/argv"
)

// discardEdits is the act of overwriting the paths, or all files.
func discardEdits(paths []string) *Act {
	act := &Act{Kind: Discard, Risk: Edits, Paths: paths, Effect: discardsEdits}
	if len(paths) > 0 && !slices.Contains(paths, ".") {
		act.Effect += " (" + list(paths) + ")"
	}
	return act
}

func moveBranch(name string) *Act {
	return &Act{Kind: Rewrite, Risk: Refs, Effect: "resets the branch " + list([]string{name}) + " if it exists", Operands: Operands{Branches: []string{name}}}
}

func applyPatch(g *gitCall) *Act {
	if g.Has("check stat numstat summary") && !g.Has("apply") {
		return nil
	}
	return &Act{Kind: Discard, Risk: Edits, Effect: "changes files by applying a patch"}
}

func reset(g *gitCall) *Act {
	target := cmp.Or(g.verb(), "HEAD")
	stays := argv.In(target, "HEAD @")
	moves := "moves the current branch to " + list([]string{target})
	drops := Operands{Replay: Replay{Onto: target, Upstream: Current, Tip: Current}}
	hasPaths := len(g.Words()) > 1 || len(g.Rest) > 0 || g.Has("patch pathspec-from-file")
	switch {
	case g.Has("hard keep merge") && stays:
		return discardEdits(nil)
	case g.Has("hard keep merge"):
		return &Act{Kind: Discard, Risk: Edits | Refs, Effect: discardsEdits + " and " + moves, Operands: drops}
	case argv.Opaque(target) && len(g.Operands) > 1 && !g.isPath(target):
		return unknown("runs git reset with options that are only decided as it runs")
	case stays || hasPaths || g.Unsure || !g.Has("soft") && g.isPath(target):
		if !g.Has("soft patch") {
			g.note(Staging{Paths: slices.DeleteFunc(g.Words(), func(word string) bool { return word == Current }), Unstages: true})
		}
		return nil
	}
	return &Act{Kind: Rewrite, Risk: Refs, Effect: moves, Operands: drops}
}

func restore(g *gitCall) *Act {
	if g.Has("staged") && !g.Has("worktree") {
		g.note(Staging{Paths: g.Words(), Unstages: true})
		return nil
	}
	return discardEdits(g.Words())
}

func clean(g *gitCall) *Act {
	g.Unsure = g.Unsure || slices.ContainsFunc(g.Operands, argv.Opaque)
	if !g.Has("force interactive") && !argv.In(strings.ToLower(g.setting("clean.requireForce")), "false no off 0") {
		return nil
	}
	act := &Act{Kind: Discard, Risk: Untracked, Paths: g.Words(), Effect: deletesUntracked}
	switch {
	case g.Has("X"):
		act.Risk, act.Effect = Ignored, "deletes ignored files"
	case g.Has("x") || strings.Contains(strings.Join(g.Values("exclude"), ""), "!"):
		act.Risk, act.Effect = Untracked|Ignored, "deletes untracked and ignored files"
	}
	if len(g.Values("force")) > 1 { // Twice, it deletes nested repositories too.
		act.Risk |= Outside
	}
	return act
}

func checkout(g *gitCall) *Act {
	names := g.Operands
	switch {
	case len(g.Rest) > 0:
		return discardEdits(g.Rest)
	case g.Has("force"):
		return forcedSwitch(g.Values("B"))
	case g.Has("B"):
		return moveBranch(g.Value("B"))
	case g.Has("patch ours theirs pathspec-from-file"):
		return discardEdits(nil)
	case g.Has("b orphan detach track") || g.Rest != nil || len(names) == 0:
		return nil
	case g.isPath(names[0]):
		return discardEdits(names)
	case len(names) > 1:
		return discardEdits(names[1:])
	}
	return nil
}

func forcedSwitch(resets []string) *Act {
	act := discardEdits(nil)
	if len(resets) > 0 {
		act.Operands.Branches = append(resets, Current)
		act.Risk |= Refs
		act.Effect += " and resets a branch"
	}
	return act
}

func switchBranch(g *gitCall) *Act {
	switch {
	case g.Has("force discard-changes"):
		return forcedSwitch(g.Values("force-create"))
	case g.Has("force-create"):
		return moveBranch(g.Value("force-create"))
	}
	return nil
}

func stash(g *gitCall) *Act {
	switch {
	case strings.HasPrefix(argv.At(g.words, 0), "-"): // Short for "stash push".
		return nil
	case g.verb() == "clear":
		return &Act{Kind: Discard, Risk: Refs, Effect: "deletes every stash entry"}
	}
	return verbs("drop", Discard, Refs, "deletes a stash entry")(g)
}

func worktree(g *gitCall) *Act {
	switch {
	case g.verb() == "remove":
		names := argv.From(g.Words(), 1)
		act := &Act{Kind: Discard, Risk: Outside, Effect: phrase("removes the worktree", list(names))}
		if dir := argv.Join(g.call.Dir, argv.At(names, 0)); argv.Known(dir) && g.Lookup.Exists(dir+"/.git") {
			act.Risk, act.Worktree = Edits|Untracked|Ignored, dir
		}
		return act
	case g.Has("B"):
		return moveBranch(g.Value("B"))
	}
	return verbs("prune", Discard, Outside, "forgets worktrees whose folders are missing")(g)
}

func submodule(g *gitCall) *Act {
	if g.verb() == "foreach" {
		command := argv.Spec("").Leading(g.words[slices.Index(g.words, "foreach")+1:]).Operands
		if len(command) == 1 {
			g.call.Script(argv.Unknown(), command[0])
		} else {
			g.call.Exec(argv.Unknown(), command)
		}
		return nil
	}
	if g.Has("force") && argv.In(g.verb(), "update deinit") {
		return &Act{Kind: Discard, Risk: map[string]Risk{"update": Edits, "deinit": Outside}[g.verb()], Effect: "discards edits inside submodules"}
	}
	if g.verb() == "update" {
		return with("rebase merge", Rewrite, Outside, "changes branches inside submodules")(g)
	}
	return g.unknownVerb()
}
