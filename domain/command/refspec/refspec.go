// Package refspec works out, as git does, where a push goes and which refs it moves.
package refspec

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/classify"
)

const heads, tags = "refs/heads/", "refs/tags/"

// Clone is the repository that is pushed from.
type Clone struct {
	// Branch is checked out. It is empty on a detached HEAD.
	Branch string
	// Config holds the values of git's settings, keyed as git config --list prints them.
	Config map[string][]string
	// Refs holds the full name of every branch, tag and remote-tracking branch.
	Refs map[string]bool
}

// Update is one ref that a push moves.
type Update struct {
	// From is the local revision, and empty if To is deleted. To is a full name.
	From, To string
	Forced   bool
}

// Branch returns the short name of the branch that it moves, if that is one.
func (u Update) Branch() (string, bool) { return strings.CutPrefix(u.To, heads) }

// Tag returns the name of the tag that it moves, if that is one.
func (u Update) Tag() (string, bool) { return strings.CutPrefix(u.To, tags) }

// Push is what git would make of a push.
type Push struct {
	// Remote is a remote's name or a URL.
	Remote  string
	Updates []Update
	// FollowsTags says that the annotated tags on those commits go too.
	FollowsTags bool
	// Unsure says that some ref is not there yet, so that there may be more.
	Unsure bool
}

// Remote returns the one that the branch is pushed to unless another is named.
func (c Clone) Remote(branch string) string {
	return cmp.Or(c.get("branch."+branch+".pushremote"), c.get("remote.pushdefault"), c.get("branch."+branch+".remote"), c.onlyRemote(), "origin")
}

func (c Clone) onlyRemote() (only string) {
	for key := range c.Config {
		name, isRemote := strings.CutPrefix(key, "remote.")
		if name, hasURL := strings.CutSuffix(name, ".url"); isRemote && hasURL && only != "" {
			return ""
		} else if isRemote && hasURL {
			only = name
		}
	}
	return only
}

// Resolve returns what the push would do.
func (c Clone) Resolve(act classify.Act) Push {
	options := act.Operands.Push
	r := resolver{Clone: c, Push: Push{Remote: cmp.Or(act.Remote, c.Remote(c.Branch))}}
	mirror := c.enabled("remote." + r.Push.Remote + ".mirror")
	r.forced = mirror || act.Kind == classify.ForcePush
	r.FollowsTags = c.enabled("push.followtags")
	if options.FollowTags != nil {
		r.FollowsTags = *options.FollowTags
	}
	r.FollowsTags = r.FollowsTags && len(c.below(tags)) > 0
	r.Unsure = argv.In(c.get("push.recursesubmodules"), "on-demand only")

	if options.All || mirror {
		r.add(heads + "*")
	}
	if options.Tags || mirror {
		r.add(tags + "*")
	}
	for i := 0; i < len(act.Refspecs); i++ {
		switch spec := act.Refspecs[i]; {
		case spec == "tag" && i+1 < len(act.Refspecs):
			i++
			r.add(tags + act.Refspecs[i])
		case options.Delete:
			r.add(":" + spec)
		default:
			r.add(r.mapped(spec))
		}
	}
	if len(act.Refspecs) == 0 && !options.All && !options.Tags && !mirror {
		r.addDefault()
	}
	return r.Push
}

type resolver struct {
	Clone
	Push
	forced bool
}

func (r *resolver) configured() []string { return r.Config["remote."+r.Push.Remote+".push"] }

func (r *resolver) upstream(branch string) string {
	if !argv.In(r.get("push.default"), "upstream tracking") {
		return ""
	}
	return r.get("branch." + branch + ".merge")
}

func (r *resolver) addDefault() {
	switch {
	case len(r.configured()) > 0:
		for _, spec := range r.configured() {
			r.add(spec)
		}
	case r.get("push.default") == "matching":
		r.add(":")
	default:
		r.add("HEAD:" + cmp.Or(r.upstream(r.Branch), heads+r.Branch))
		r.Unsure = r.Unsure || r.Branch == ""
	}
}

// mapped gives a ref that is named alone the destination that the settings have for it.
func (r *resolver) mapped(spec string) string {
	from := r.local(spec)
	if strings.Contains(spec, ":") || from == "" || argv.In(spec, "HEAD @") {
		return spec
	}
	for _, mapping := range r.configured() {
		pattern, to, _ := strings.Cut(strings.TrimPrefix(mapping, "+"), ":")
		if to, ok := translate(pattern, to, from); ok && to != "" {
			return mapping[:strings.Index(mapping, pattern)] + from + ":" + to
		}
	}
	if branch, ok := strings.CutPrefix(from, heads); ok && r.upstream(branch) != "" {
		return from + ":" + r.upstream(branch)
	}
	return spec
}

func (r *resolver) add(spec string) {
	spec, plus := strings.CutPrefix(spec, "+")
	from, to, _ := strings.Cut(spec, ":")
	update := func(from, to string) {
		r.Updates = append(r.Updates, Update{From: from, To: to, Forced: r.forced || plus})
	}
	switch local := r.local(from); {
	case spec == ":":
		for _, ref := range r.below(heads) {
			if r.Refs["refs/remotes/"+r.Push.Remote+"/"+ref[len(heads):]] || ref == heads+r.Branch {
				update(ref, ref)
			}
		}
	case strings.HasPrefix(from, "^"):
	case strings.Contains(from, "*"):
		for _, ref := range r.below("refs/") {
			if to, ok := translate(from, cmp.Or(to, from), ref); ok {
				update(ref, to)
			}
		}
	case to == "" && local == "":
		r.Unsure = true
	default:
		update(cmp.Or(local, from), r.remoteName(cmp.Or(to, local), local))
	}
}

// local returns the full name of a ref here, or "" if there is no such ref.
func (c Clone) local(name string) string {
	if argv.In(name, "HEAD @") {
		name = heads + c.Branch
	}
	for _, ref := range []string{name, "refs/" + name, tags + name, heads + name} {
		if c.Refs[ref] {
			return ref
		}
	}
	return ""
}

// remoteName returns the full name of a destination for the local ref.
func (c Clone) remoteName(name, local string) string {
	switch {
	case strings.HasPrefix(name, "refs/"):
		return name
	case strings.HasPrefix(name, "heads/"), strings.HasPrefix(name, "tags/"):
		return "refs/" + name
	case c.Refs[tags+name], strings.HasPrefix(local, tags) && !c.Refs[heads+name]:
		return tags + name
	}
	return heads + name
}

// translate applies one side's pattern, which may hold a *, to a ref.
func translate(pattern, to, ref string) (string, bool) {
	before, after, isGlob := strings.Cut(pattern, "*")
	if !isGlob {
		return to, ref == pattern || ref == heads+pattern
	}
	middle, starts := strings.CutPrefix(ref, before)
	middle, ends := strings.CutSuffix(middle, after)
	return strings.Replace(to, "*", middle, 1), starts && ends
}

func (c Clone) below(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Refs)), func(ref string) bool { return !strings.HasPrefix(ref, prefix) })
}

func (c Clone) get(key string) string { return argv.At(c.Config[key], len(c.Config[key])-1) }

func (c Clone) enabled(key string) bool {
	return len(c.Config[key]) > 0 && !argv.In(strings.ToLower(c.get(key)), "false no off 0") && c.get(key) != ""
}
