package journal

import (
	"fmt"
	"path"
	"strings"

	"docket/domain"
	"docket/domain/command/argv"
)

// Brief returns the call as one short, inert line.
func (c Call) Brief() string { return brief(c.Text) }

// Brief returns the prompt as one short, inert line.
func (t Turn) Brief() string { return brief(t.Prompt) }

func brief(text string) string {
	const longest = 100
	return domain.OneLine(argv.Shorten(strings.Join(strings.Fields(text), " "), longest))
}

// FilesFrom returns the part's changes with paths that start at top, or absolute
// ones if it lies elsewhere. A folder that only follows its files is left out.
func (p Part) FilesFrom(top string) (changes []Change) {
	holds := map[domain.Path]bool{}
	for _, c := range p.Files {
		for folder := range Above(c.Path) {
			holds[folder] = true
		}
	}
	for _, c := range p.Files {
		if c.Before.IsFile() || c.After.IsFile() || !holds[c.Path] {
			c.Path = p.PathFrom(top, c.Path)
			changes = append(changes, c)
		}
	}
	return changes
}

// PathFrom returns one of the part's paths as seen from top.
func (p Part) PathFrom(top string, name domain.Path) domain.Path {
	return domain.Path(strings.TrimPrefix(path.Join(p.Top, string(name)), top+"/"))
}

// Lines names each file and ref that the part changes, as seen from top.
func (p Part) Lines(top string) (lines []string) {
	add := func(verb, what string, unclear bool) {
		if unclear {
			what += " (unclear)"
		}
		lines = append(lines, fmt.Sprintf("%-8s %s", verb, domain.OneLine(what)))
	}
	where := ""
	if p.Top != top {
		where = " in " + strings.TrimPrefix(p.Top, top+"/")
	}
	if p.RemovedFrom != "" {
		add("worktree", p.Top, false)
	}
	changed := map[domain.Path]bool{}
	for _, c := range p.FilesFrom(top) {
		add(verb(c.Before.Exists(), c.After.Exists(), "changed"), c.Path.String(), c.Cause == Unclear)
		changed[c.Path] = true
	}
	for _, m := range p.Index {
		if name := p.PathFrom(top, m.Name); !changed[name] {
			add("index", name.String(), m.Unclear)
		}
	}
	for _, m := range p.Refs {
		add(verb(m.Before != "", m.After != "", "moved"), describeRef(m)+where, m.Unclear)
	}
	if p.Switches() {
		add("switched", fmt.Sprintf("from %s to %s%s", p.From, p.To, where), p.HeadUnclear)
	}
	for _, m := range p.Stash {
		add(verb(m.Before != "", m.After != "", "changed"), "stash entry "+m.Before+m.After+where, m.Unclear)
	}
	for _, m := range p.Config {
		add(verb(m.Before != "", m.After != "", "changed"), "setting "+string(m.Name)+where, m.Unclear)
	}
	if len(p.Operation) > 0 {
		add("changed", "the merge, rebase or cherry-pick in progress"+where, p.Operation[0].Cause == Unclear)
	}
	return lines
}

func verb(before, after bool, otherwise string) string {
	switch {
	case !before:
		return "created"
	case !after:
		return "deleted"
	}
	return otherwise
}

func describeRef(m Move) string {
	name := "ref " + string(m.Name)
	if branch, ok := strings.CutPrefix(string(m.Name), "refs/heads/"); ok {
		name = "branch " + branch
	} else if tag, ok := strings.CutPrefix(string(m.Name), "refs/tags/"); ok {
		name = "tag " + tag
	}
	if m.Before == "" || m.After == "" {
		return name + " at " + domain.ShortID(m.Before+m.After)
	}
	return fmt.Sprintf("%s from %s to %s", name, domain.ShortID(m.Before), domain.ShortID(m.After))
}

// Lines names each file and ref that the step changed, as seen from top.
func (s Step) Lines(top string) (lines []string) {
	for _, p := range s.Parts {
		lines = append(lines, p.Lines(top)...)
	}
	return lines
}
