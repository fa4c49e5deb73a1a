//go:build ship

package messyday

import (
	"regexp"
	"strings"

	"docket/cmd/internal/testkit"
)

func (d *day) undo(words ...string) testkit.Result {
	result := d.Run(d.command(theUser, d.program, append([]string{"undo"}, words...)...))
	if len(words) > 0 {
		d.say("user runs docket undo %s\n%s%s", strings.Join(words, " "), result.Stdout, result.Stderr)
	}
	return result
}

// steps returns the names that docket undo lists, newest first.
func (d *day) steps() []string {
	return regexp.MustCompile(`\bstep-\w+`).FindAllString(d.undo().Stdout, -1)
}

// wreck has the agent destroy work. Unless the user has gone on meanwhile, one undo must bring it all back.
func (d *day) wreck() {
	doomed := d.callsLeft == 1
	turn(func(d *day) {
		if name := d.file(); d.chance(0.2) {
			d.say("agent overwrites %s", name)
			d.write(name, func(string) string { return "// Start again.\n" })
		} else {
			d.bash(pick(d, "rm -f "+name, "rm -rf src", ": > "+name, "git checkout -- .", "git reset --hard", "git reset --hard HEAD~", "git clean -fd", "git stash drop", "bin/wipe"))
		}
	})(d)
	if d.losses > 0 && d.chance(0.3) {
		d.save()
	} else if d.losses > 0 {
		d.judge.count("losses undone")
		// After a crash the user may have saved the very file, and a new flow may have switched branch.
		if said := d.undo("last").Stderr; (!doomed || !strings.Contains(said, "--unclear")) && !strings.Contains(said, "git switch") {
			d.losses = 0
		}
	}
}

// getBack undoes the agent's calls that lost lines. Where later work is in the way, the old files are written out beside it.
func (d *day) getBack() {
	for ; d.losses > 0 && len(d.judge.missing()) > 0; d.losses-- {
		d.judge.count("losses undone")
		d.undo("last")
		for _, step := range d.steps() {
			if lost := d.judge.missing(); len(lost) > 0 {
				copies := d.t.TempDir()
				d.undo(step, "--to", copies)
				d.judge.forget(lost.without(lost.without(tagsUnder(copies))))
			}
		}
	}
	d.losses = 0
}

// undoAny takes back one of the agent's recent steps, which may take lines of the agent's with it.
func (d *day) undoAny() {
	steps, before := d.steps(), tagsUnder(d.Repo.Dir)
	if len(steps) == 0 {
		return
	}
	result := d.undo(pick(d, steps[:min(len(steps), 5)]...))
	d.judge.count("undos")
	d.judge.erase(before.without(tagsUnder(d.Repo.Dir)))
	lost := d.judge.missing()
	if d.judge.blurs(lost.String()) { // A step that is wholly unclear is undone whole, and that can be undone.
		d.undo(regexp.MustCompile(`undo-\w+`).FindString(result.Stderr))
	} else if others := lost.without(lost.by(theAgent)); len(others) > 0 {
		d.judge.fault(whoseWork, "the undo took %s, which the agent did not write", others)
	} else {
		d.judge.forget(lost)
	}
}
