package classify

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/command/argv"
)

type gitAct = func(*gitCall) *Act

func always(kind Kind, risk Risk, effect string) gitAct {
	return func(*gitCall) *Act { return &Act{Kind: kind, Risk: risk, Effect: effect} }
}

// with makes an act of a command that has one of the options.
func with(options string, kind Kind, risk Risk, effect string) gitAct {
	return func(g *gitCall) *Act {
		if !g.Has(options) {
			return nil
		}
		return &Act{Kind: kind, Risk: risk, Effect: effect}
	}
}

// verbs makes an act of a command whose first operand is one of the names.
func verbs(names string, kind Kind, risk Risk, effect string) gitAct {
	return func(g *gitCall) *Act {
		if !argv.In(g.verb(), names) {
			return g.unknownVerb()
		}
		return &Act{Kind: kind, Risk: risk, Effect: effect}
	}
}

func (g *gitCall) unknownVerb() *Act {
	if !argv.Opaque(g.verb()) {
		return nil
	}
	return unknown("runs a git command that is only decided as it runs")
}

// runs follows the shell text in the options, and then the rule if there is one.
func runs(options string, rule gitAct) gitAct {
	return func(g *gitCall) *Act {
		for _, text := range g.Values(options) {
			g.moved = true
			g.call.Script(g.call.Dir, text)
		}
		if rule == nil {
			return nil
		}
		return rule(g)
	}
}

// suite reads a bundled tool whose verbs read, push or else change history.
func suite(reads, pushes string) gitAct {
	return func(g *gitCall) *Act {
		switch verb := g.verb(); {
		case verb == "" || verb == "help" || argv.In(verb, reads) && !g.Has("rejoin"):
			return nil
		case argv.In(verb, pushes):
			return &Act{Kind: Push, Effect: "pushes to a remote", Operands: Operands{Vague: true}}
		}
		return &Act{Kind: Rewrite, Risk: Edits | Refs, Effect: "changes the current branch"}
	}
}

func commit(g *gitCall) *Act {
	act := &Act{Kind: Commit, Effect: "makes a commit", Plain: true, Operands: Operands{Staging: g.committed()}}
	if g.Has("amend") {
		act.Risk, act.Effect, act.Plain = Refs, "replaces the last commit", false
	}
	return act
}

func push(g *gitCall) *Act {
	words := g.Words()
	act := &Act{Kind: Push, Remote: cmp.Or(argv.At(words, 0), g.Value("repo")), Refspecs: argv.From(words, 1)}
	act.Operands.Push = PushOptions{All: g.Has("branches mirror"), Tags: g.Has("tags mirror"), Delete: g.Has("delete")}
	if g.Has("follow-tags no-follow-tags") {
		act.Operands.Push.FollowTags = new(g.Has("follow-tags"))
	}
	act.Operands.Vague = g.Has("exec") || argv.In(g.Value("recurse-submodules"), "on-demand only")
	what, where := cmp.Or(list(act.Refspecs), "the current branch"), cmp.Or(list(words[:min(1, len(words))]), "its remote")
	if g.Has("branches tags mirror") {
		what = "several refs"
	}
	starts := func(prefix string) bool {
		return slices.ContainsFunc(act.Refspecs, func(r string) bool { return strings.HasPrefix(r, prefix) && r != ":" })
	}
	switch {
	case g.Has("delete") || starts(":"):
		act.Kind, act.Risk, act.Effect = ForcePush, Published, "deletes "+strings.TrimPrefix(what, ":")+" from "+where
	case g.Has("force force-with-lease mirror prune") || starts("+"):
		act.Kind, act.Risk, act.Effect = ForcePush, Published, "force-pushes "+what+" to "+where+", overwriting what is there"
	default:
		act.Effect = "pushes " + what + " to " + where
		act.Plain = g.Only("set-upstream quiet verbose porcelain progress atomic no-verify no-follow-tags")
	}
	return act
}

// fetch is an act only if it may overwrite or delete local branches or tags.
func fetch(g *gitCall) *Act {
	runs("upload-pack", nil)(g)
	overwrites := g.Has("prune-tags") || g.Has("tags") && g.Has("force")
	for _, refspec := range argv.From(g.Words(), 1) {
		_, target, _ := strings.Cut(refspec, ":")
		local := target != "" && !strings.HasPrefix(target, "refs/remotes/")
		overwrites = overwrites || local && (g.Has("force update-head-ok") || g.Has("prune") && strings.Contains(target, "*") || refspec[0] == '+')
	}
	if !overwrites {
		return nil
	}
	return &Act{Kind: Rewrite, Risk: Refs, Effect: "overwrites local branches or tags from a remote"}
}

// sequencer reads a command that can stop at a conflict and be resumed.
func sequencer(noun, effect string) gitAct {
	return func(g *gitCall) *Act {
		act := &Act{Kind: Rewrite, Risk: Edits | Refs}
		switch {
		case g.Has("abort skip"):
			act.Kind, act.Effect = Discard, "abandons work on the "+noun+" in progress"
		case g.Has("continue quit edit-todo"):
			act.Effect = "goes on with or ends the " + noun + " in progress"
		default:
			act.Effect = strings.Replace(effect, "%s", cmp.Or(list(g.Words()), "what it is given"), 1)
		}
		return act
	}
}

func merge(g *gitCall) *Act {
	act := sequencer("merge", "merges %s into the current branch")(g)
	if words := g.Words(); len(words) == 0 && g.Has("continue") {
		act.Kind, act.Effect, act.Plain = Commit, "commits the merge in progress", g.Only("continue")
		act.Operands.Staging = g.committed()
	} else if len(words) == 1 && argv.Known(words[0]) && g.Only("no-edit") {
		act.Merges, act.Plain = words[0], true
	}
	return act
}

func rebase(g *gitCall) *Act {
	act := runs("exec", sequencer("rebase", "rewrites a branch by rebasing it on %s"))(g)
	upstream, tip := cmp.Or(g.verb(), "@{upstream}"), cmp.Or(argv.At(g.Operands, 1), Current)
	act.Operands.Branches = []string{tip}
	switch {
	case g.Has("skip"):
		act.Operands.Replay = Replay{Onto: "REBASE_HEAD^", Upstream: "REBASE_HEAD", Tip: "REBASE_HEAD"}
	case !g.Has("abort continue quit edit-todo root rebase-merges"):
		act.Operands.Replay = Replay{Onto: cmp.Or(g.Value("onto"), upstream), Upstream: upstream, Tip: tip}
	}
	if g.Has("onto") {
		act.Effect = "rewrites a branch by rebasing it on " + list(g.Values("onto"))
	}
	return act
}

func replay(g *gitCall) *Act {
	if g.Value("ref-action") == "print" {
		return nil
	}
	return &Act{Kind: Rewrite, Risk: Refs, Effect: "rewrites history"}
}

func branch(g *gitCall) *Act {
	act := &Act{Kind: Rewrite, Risk: Refs}
	switch {
	case g.Has("delete D"):
		act.Effect, act.Operands.Branches = phrase("deletes the branch", list(g.Words())), g.Words()
	case g.Has("move M"):
		act.Effect = "renames a branch to " + list(argv.From(g.Words(), max(len(g.Words())-1, 0)))
	case g.Has("C") || g.Has("force") && len(g.Words()) > 0 && !g.Has("list"):
		act.Effect = "moves or overwrites a branch"
	default:
		return nil
	}
	return act
}

func tag(g *gitCall) *Act {
	if g.Has("delete") {
		return &Act{Kind: Rewrite, Risk: Refs, Effect: phrase("deletes the tag", list(g.Words()))}
	}
	return with("force", Rewrite, Refs, "moves or overwrites a tag")(g)
}

func symbolicRef(g *gitCall) *Act {
	if !g.Has("delete") && len(g.Words()) < 2 {
		return nil
	}
	return &Act{Kind: Rewrite, Risk: Refs, Effect: "repoints or deletes a symbolic ref"}
}

func replace(g *gitCall) *Act {
	if len(g.Words()) == 0 && !g.Has("convert-graft-file") {
		return nil
	}
	return &Act{Kind: Rewrite, Risk: Refs, Effect: "changes which objects stand in for others"}
}

func notes(g *gitCall) *Act {
	if g.Has("force") {
		return &Act{Kind: Rewrite, Risk: Refs, Effect: "overwrites a note"}
	}
	return verbs("remove prune merge", Rewrite, Refs, "removes or merges notes")(g)
}

func reflog(g *gitCall) *Act {
	if argv.Opaque(g.verb()) && len(g.Words()) == 1 && !g.Has("all") { // It names the ref to show.
		return nil
	}
	return verbs("expire delete drop", Discard, Refs|Reflogs, "erases reflog entries")(g)
}

func collectGarbage(g *gitCall) *Act {
	hastened := g.Value("prune") != "" && g.Value("prune") != "never"
	for key := range g.config {
		hastened = hastened || strings.HasPrefix(key, "gc.") && strings.Contains(key, "expire")
	}
	if !hastened {
		return nil
	}
	return &Act{Kind: Discard, Risk: Outside, Effect: "deletes unreachable commits for good"}
}

func repack(g *gitCall) *Act {
	if !g.Has("a") {
		return nil
	}
	return with("d", Discard, Outside, "deletes unreachable commits for good")(g)
}

func largeFiles(g *gitCall) *Act {
	switch verb := g.verb(); {
	case verb == "migrate" && argv.At(g.Operands, 1) != "info":
		return &Act{Kind: Rewrite, Risk: Edits | Refs, Effect: "rewrites history"}
	case verb == "prune":
		return &Act{Kind: Discard, Risk: Outside, Effect: "deletes local copies of large files"}
	}
	return verbs("push lock unlock", ForgeWrite, 0, "changes large files or their locks on the remote")(g)
}

// configure remembers a setting for the rest of the text.
func configure(g *gitCall) *Act {
	key, value, writes := g.assignment()
	switch {
	case writes && key == "core.hookspath":
		return g.hooksPath(value)
	case writes && (strings.HasPrefix(key, "alias.") || strings.HasPrefix(key, "clean.")):
		return g.remember(key, value)
	}
	return nil
}

// assignment returns what a git config sets, if anything.
func (g *gitCall) assignment() (key, value string, writes bool) {
	words := g.Words()
	if argv.At(words, 0) == "set" {
		words = words[1:]
	}
	key = strings.ToLower(argv.At(words, 0))
	return key, argv.At(words, 1), len(words) > 1 && key != "get" && !g.Has("get get-all get-regexp unset unset-all")
}

func bisect(g *gitCall) *Act {
	if g.verb() == "run" {
		g.moved = true
		g.call.Exec(g.call.Dir, g.words[1:])
	}
	return nil
}

func forEachRepository(g *gitCall) *Act {
	g.call.Exec(argv.Unknown(), append([]string{"git"}, argv.Spec("config=").Leading(g.words).Operands...))
	return nil
}
