package classify

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"docket/domain/command/argv"
)

// Operands are what it takes to look up, in the repository, what an act will do.
type Operands struct {
	// Vague is set if the repository as it is now does not tell where the act
	// goes: an operand is unknown, or a setting or an earlier command redirects it.
	Vague bool `json:"vague,omitempty"`
	// Unshimmed is set if the program is started in a way that passes the shims by.
	Unshimmed bool `json:"unshimmed,omitempty"`
	// Head is the branch that an earlier command of the text checks out.
	Head string `json:"head,omitempty"`
	// Branches are those that it changes, with Current for the one that is
	// checked out. A push has its refspecs instead.
	Branches []string `json:"branches,omitempty"`
	// Staging is what the text does to the index before a commit, in order.
	Staging []Staging   `json:"staging,omitempty"`
	Push    PushOptions `json:"push,omitzero"`
	Replay  Replay      `json:"replay,omitzero"`
}

// Current stands for the branch that is checked out.
const Current = "HEAD"

// Staging is one change to what a commit will take.
type Staging struct {
	Dir string `json:"dir"`
	// Paths are pathspecs. With none, it concerns the whole working tree.
	Paths []string `json:"paths,omitempty"`
	// Untracked and Ignored say that it takes such files too.
	Untracked bool `json:"untracked,omitempty"`
	Ignored   bool `json:"ignored,omitempty"`
	// Unstages says that it takes the paths out instead.
	Unstages bool `json:"unstages,omitempty"`
}

// PushOptions are those of git push that change which refs go.
type PushOptions struct {
	All    bool `json:"all,omitempty"`
	Tags   bool `json:"tags,omitempty"`
	Delete bool `json:"delete,omitempty"`
	// FollowTags is nil if it is left to push.followTags.
	FollowTags *bool `json:"followTags,omitempty"`
	// AfterCommit says that the text first makes commits of its own.
	AfterCommit bool `json:"afterCommit,omitempty"`
}

// Replay describes a move of a branch as git rebase --onto would make it: what
// Tip has beyond Upstream is put on Onto. A reset replays nothing.
type Replay struct {
	Onto     string `json:"onto"`
	Upstream string `json:"upstream"`
	Tip      string `json:"tip"`
}

const (
	// onCurrentBranch lists the subcommands that change no branch but the one checked out.
	onCurrentBranch = "commit merge pull cherry-pick revert am apply rebase reset restore clean rm mv checkout switch"
	// hookVariables turn off the hooks of husky, lefthook, pre-commit and overcommit.
	hookVariables = "HUSKY HUSKY_SKIP_HOOKS LEFTHOOK LEFTHOOK_EXCLUDE SKIP OVERCOMMIT_DISABLE"
)

// Variables lists those whose values change how a command is read.
func Variables() []string {
	return strings.Fields(hookVariables + " " + forgeVariables + " GIT_CONFIG_COUNT GIT_CONFIG_PARAMETERS GIT_INDEX_FILE")
}

// locate fills in what the subcommand's act needs to be looked up.
func (g *gitCall) locate(name string, act *Act) {
	o := &act.Operands
	o.Vague = o.Vague || g.Unsure || !g.onlyHarmlessSettings() || sets(g.call, redirectingVariables)
	o.Vague = o.Vague || argv.In(name, "send-pack http-push") || name != "push" && sets(g.call, "GIT_INDEX_FILE")
	if o.Branches == nil && argv.In(name, onCurrentBranch) {
		o.Branches = []string{Current}
	}
	if argv.In(name, "commit push merge pull rebase am cherry-pick revert") {
		act.SkipsHooks = g.skipsHooks(name)
	}
	o.Push.AfterCommit = name == "push" && slices.ContainsFunc(g.acts, func(earlier Act) bool { return earlier.Kind == Commit })
}

func (g *gitCall) skipsHooks(name string) bool {
	for key, value := range g.config {
		if key == "core.hookspath" || strings.HasPrefix(key, "hook.") && strings.HasSuffix(key, ".enabled") && value != "true" {
			return true
		}
	}
	return g.Has("no-verify") || name == "commit" && g.Has("n") || slices.ContainsFunc(strings.Fields(hookVariables), func(variable string) bool {
		value, set := g.call.Env(variable)
		if argv.In(variable, "HUSKY LEFTHOOK") {
			return set && (argv.In(value, "0 false") || !argv.Known(value))
		}
		return value != ""
	})
}

func (g *gitCall) onlyHarmlessSettings() bool {
	for key := range g.config {
		if !isHarmlessSetting(key) {
			return false
		}
	}
	return true
}

// isHarmlessSetting reports whether a setting has no say in where an act goes.
func isHarmlessSetting(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	return argv.In(section, "user author committer color advice pager i18n gpg commit diff log gc maintenance safe") ||
		argv.In(key, "core.editor core.pager core.quotepath core.hookspath sequence.editor")
}

// follow notes what the subcommand changes for those that come after it.
func (g *gitCall) follow(name string) {
	words := g.Words()
	switch {
	case argv.In(name, "switch checkout"):
		g.followSwitch()
	case name == "config":
		key, _, writes := g.assignment()
		g.moved = g.moved || writes && !isHarmlessSetting(key) || g.Has("unset unset-all remove-section rename-section edit") ||
			argv.In(g.verb(), "unset remove-section rename-section edit")
	case name == "remote":
		g.moved = g.moved || len(words) > 0 && !argv.In(g.verb(), "show get-url update prune")
	case name == "branch":
		g.moved = g.moved || g.Has("move M copy C set-upstream-to unset-upstream")
	case name == "stash":
		g.moved = g.moved || g.verb() == "branch"
	case name == "rebase":
		g.moved = g.moved || len(words) > 1
	case argv.In(name, "symbolic-ref worktree bisect"):
		g.moved = true
	}
}

func (g *gitCall) followSwitch() {
	created := cmp.Or(g.Value("b B create force-create"), g.Value("orphan"))
	switch target := argv.At(g.Operands, 0); {
	case len(g.Rest) > 0 || len(g.Operands) > 1 && created == "" || target == "" && created == "" && !g.Has("detach"):
	case created != "" && target == "" && argv.Known(created):
		g.head = checkedOut{g.call.Dir, created}
	case created == "" && !g.Has("detach track") && argv.Known(target) && !strings.ContainsAny(target, "@~^.") && target != "-":
		g.head = checkedOut{g.call.Dir, target}
	default: // A start point may become the new branch's upstream, and so its destination.
		g.moved = true
	}
}

// checkedOut is the branch that the text has switched to in a folder.
type checkedOut struct{ dir, branch string }

// stage notes a git add. It is no act itself.
func stage(g *gitCall) *Act {
	g.note(Staging{Paths: g.Words(), Untracked: !g.Has("update"), Ignored: g.Has("force")})
	return nil
}

func (g *gitCall) note(s Staging) {
	if len(g.staging) < maxLookups {
		g.staging = append(g.staging, g.placed(s))
	}
}

// placed widens a staging whose paths are unknown to all that it may take.
func (g *gitCall) placed(s Staging) Staging {
	s.Dir = g.knownDir()
	if !argv.Known(strings.Join(s.Paths, "")) || g.Has("pathspec-from-file") {
		s.Paths, s.Untracked, s.Unstages = nil, s.Untracked && !s.Unstages, false
	}
	return s
}

// committed returns what leads up to the commit, which leaves the index clean.
func (g *gitCall) committed() []Staging {
	staging := g.staging
	g.staging = []Staging{g.placed(Staging{Unstages: true})}
	switch paths := g.Words(); {
	case g.Has("all"):
		staging = append(staging, g.placed(Staging{}))
	case g.Has("include"):
		staging = append(staging, g.placed(Staging{Paths: paths}))
	case len(paths) > 0 || g.Has("pathspec-from-file"):
		g.staging = staging
		untracked := slices.ContainsFunc(staging, func(s Staging) bool { return s.Untracked })
		return []Staging{g.placed(Staging{Unstages: true}), g.placed(Staging{Paths: paths, Untracked: untracked})}
	}
	return staging
}

// hooksPath is an act if it points git at hooks outside the repository.
func (g *gitCall) hooksPath(value string) *Act {
	folder := path.Clean(value)
	inside := strings.HasPrefix(folder, g.Dir+"/") || !path.IsAbs(folder) && !strings.HasPrefix(folder, "..") && !strings.HasPrefix(folder, "~")
	if inside && value != "" && argv.Known(value) {
		return nil
	}
	return &Act{Kind: HooksPath, Effect: phrase("turns the repository's hooks off, by setting core.hooksPath to", cmp.Or(list([]string{value}), "nothing"))}
}
