//go:build ship

package messyday

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/forge/local/gittest"
)

var userMoves = []move{
	{14, func(d *day) { d.save() }},
	{1, (*day).editAgentsLine},
	{2, (*day).saveDuringHook},
	{2, func(d *day) { d.userRuns("git add " + d.file()) }},
	{2, (*day).userCommits},
	{2, func(d *day) { d.userRuns("git stash " + pick(d, "", "--include-untracked")) }},
	{2, func(d *day) { d.userRuns("git stash pop") }},
	{1, func(d *day) { d.userRuns("git pull --rebase --autostash origin main || git rebase --abort") }},
	{1, func(d *day) { d.userRuns("git push origin HEAD") }},
	{2, (*day).switchBranch},
	{1, (*day).addWorktree},
	{2, (*day).hold},
	{2, func(d *day) { d.slash("pr-flow", pick(d, "include", "merge", "status", "on")) }},
	{3, (*day).undoAny},
}

// enter types words into the chat.
func (d *day) enter(words string) {
	d.say("user types %q", words)
	d.hook("input", agent.Input{Text: words, Source: "interactive"}, new(bool))
}

func (d *day) slash(name, words string) bool {
	d.say("user types /%s %s", name, words)
	return d.hook("command", args{"name": name, "args": words}, new(any))
}

// answer is the user's choice in a dialog: mostly the first approval, else any option or none.
func (d *day) answer(q agent.Question) string {
	choices := append(slices.Clone(q.Options), agent.Option{})
	d.mu.Lock()
	choice, usual := choices[d.whim.IntN(len(choices))], d.whim.Float64() < 0.6
	d.mu.Unlock()
	if first := slices.IndexFunc(choices, func(o agent.Option) bool { return o.Approves }); first >= 0 && (usual || d.obliging.Load()) {
		choice = choices[first]
	}
	d.say("  asked: %s %s\n%s\n-> %q", q.Title, q.Warnings, q.Detail, choice.Label)
	d.judge.ask(q, choice)
	return choice.Label
}

// userRuns runs a command in the user's own terminal, and then clears up any conflict.
func (d *day) userRuns(script string) bool {
	lost := d.judge.missing()
	result := d.Run(d.command(theUser, "sh", "-c", script))
	d.say("user runs %s", script)
	if result.Status != 0 {
		d.say("  failed: %s%s", result.Stdout, result.Stderr)
	}
	d.judge.forget(d.judge.missing().without(lost)) // What the user's own git drops, such as a staged version, is their affair.
	if strings.Contains(strings.ToLower(result.Stdout+result.Stderr), "conflict") {
		d.resolve(theUser)
	}
	return result.Status == 0
}

// save adds a line in the user's editor.
func (d *day) save() tags {
	name, line := d.file(), d.line(theUser)
	d.say("user writes %q in %s", line, name)
	d.Repo.Write(name, d.insert(filesIn(d.Repo.Dir)[name], line))
	d.judge.remember()
	return tagsIn(line)
}

func (d *day) editAgentsLine() {
	name, line := d.file(), d.name(string(theUser))
	if before, after, found := strings.Cut(filesIn(d.Repo.Dir)[name], "agent_"); found {
		d.say("user puts %q before a line of the agent's in %s", line, name)
		d.Repo.Write(name, before+line+" agent_"+after)
		d.judge.entangle()
	}
}

// saveDuringHook has the user save a file while the next pre-commit hook runs.
func (d *day) saveDuringHook() {
	name, line := d.file(), d.name(string(theUser))
	d.say("user will write %q in %s during the next hook", line, name)
	d.WriteFile(d.meanwhile(), fmt.Sprintf("echo %s >>%q && echo %[1]s >>%[3]q", line, d.Repo.Path(name), d.judge.saves))
}

const usersSubject = "Mine"

func (d *day) userCommits() {
	name := d.file()
	d.userRuns(fmt.Sprintf("git add %s && git commit --message=%s %[1]s", name, usersSubject))
}

func (d *day) switchBranch() {
	branch := "main"
	if request, found := d.openRequest(); found && d.chance(0.6) {
		branch = request.SourceBranch
	}
	d.userRuns("git switch " + branch)
}

func (d *day) addWorktree() {
	dir := filepath.Join(filepath.Dir(d.Repo.Dir), d.name("tree"))
	if len(d.trees) == 1 && d.userRuns(fmt.Sprintf("git worktree add --no-track -b %s %q origin/main", d.name("side"), dir)) {
		d.trees = append(d.trees, gittest.At(d.t, dir))
		d.judge.trees = d.trees
	}
}

func (d *day) hold() {
	if d.chance(0.4) {
		d.judge.release()
		d.slash("pr-flow", "release")
	} else if before := d.noted; d.slash("pr-flow", "hold") {
		d.judge.hold(strings.Join(d.session.Notes()[before:], "\n"))
	}
}
