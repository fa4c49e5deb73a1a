package shim

import (
	"cmp"
	"os"
	"slices"

	"docket/domain/command/argv"
	"docket/domain/command/classify"
	"docket/forge/local/gitcli"
)

// withinVariable holds the within of the programs that a git command starts.
const withinVariable = "DOCKET_WITHIN"

// within describes the command that a program runs inside of, as a hook or as a
// part of git. Such a program is asked about only for what goes beyond that command.
type within struct {
	// Allowed says that the command is a write that was let through.
	Allowed bool `json:"allowed,omitempty"`
	// Publishes are its acts that leave the machine, and Top is its working tree.
	Publishes []classify.Act `json:"publishes,omitempty"`
	Top       string         `json:"top,omitempty"`
	// Wraps says that it does its work through commands of its own choosing, as
	// git subtree does.
	Wraps bool `json:"wraps,omitempty"`
	// Forge says that it is a forge's program, whose own pushes only a shim can tell from its hooks'.
	Forge bool `json:"forge,omitempty"`
}

// enclosing returns nil for a program that runs inside no command.
func enclosing() (w *within) {
	decodeVariable(withinVariable, &w)
	return w
}

func inside(top string, acts []classify.Act) within {
	w := within{Allowed: len(acts) > 0, Top: top}
	for _, act := range acts {
		if act.Publishes() {
			w.Publishes = append(w.Publishes, classify.Act{Kind: act.Kind, Args: act.Args, Dir: act.Dir})
		}
		w.Wraps = w.Wraps || argv.At(act.Args, 0) == "git" && (act.Kind == classify.Unknown || act.Kind == classify.Push && argv.At(act.Args, 1) != "push")
	}
	return w
}

// narrowed returns what holds inside a program that the command runs unasked. One
// that Docket does not know may be a part of git, and gains and loses nothing.
func (w *within) narrowed(inner within) *within {
	if inner.Wraps && len(inner.Publishes) == 0 {
		return w
	}
	inner.Allowed = w != nil && w.Allowed
	return &inner
}

// mayConcern reports whether an act can go beyond the command. Git runs nearly any
// other kind of act as a part of itself.
func (w *within) mayConcern(act classify.Act) bool {
	isTransport := argv.At(act.Args, 1) == "http-push" || argv.At(act.Args, 1) == "send-pack" && slices.Contains(act.Args, "--stateless-rpc")
	return w == nil || !w.Wraps && !isTransport && (act.Publishes() || act.Kind == classify.Commit && !w.Allowed)
}

// lists reports whether an act in a working tree is one of the command's own, as
// that of an alias is.
func (w *within) lists(top string, act classify.Act) bool {
	return w != nil && slices.ContainsFunc(w.Publishes, func(own classify.Act) bool {
		if top == "" || top == w.Top { // Git starts an alias at the top.
			own.Dir = ""
		}
		return own.Matches(act)
	})
}

// watch returns the variables that show the shims, and git's own hook, what
// the command goes on to run.
func (s Session) watch(git string, w within, events ...string) Variables {
	v := Variables{withinVariable: encode(w), sessionVariable: encode(s)}
	mirror := s.Mirror
	if original := mirroredBy(mirror); original == "" || git != s.Git || cmp.Or(os.Getenv(execPathVariable), original) != original {
		mirror = s.mirrorFor(gitcli.Git{Program: git})
	}
	if mirror != "" {
		v[execPathVariable], v[realExecPathVariable] = mirror, mirroredBy(mirror)
	}
	v.addSettings(os.Getenv, s.hooks(events...))
	return v
}

// WatchOwn returns, as NAME=value, what Docket's own git needs when it is given
// args in a working tree, so that a push by one of its hooks is asked about.
func (s Session) WatchOwn(top string, args []string) (env []string) {
	w := within{Allowed: true, Top: top}
	if argv.At(args, 0) == "push" {
		w = inside(top, classify.Classifier{Dir: top}.Args(append([]string{"git"}, args...)))
	}
	for name, value := range s.watch(s.Git, w, prePush) {
		env = append(env, name+"="+value)
	}
	return env
}
