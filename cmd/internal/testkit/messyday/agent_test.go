//go:build ship

package messyday

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/agent/pi/client"
)

var agentMoves = []move{
	{14, turn((*day).work)},
	{10, turn((*day).work, (*day).ready)},
	{5, turn((*day).ready)},
	{4, turn((*day).stack, (*day).work, (*day).ready)},
	{2, turn(runs("git switch main"), (*day).work)},
	{2, turn((*day).work, (*day).fixLower)},
	{2, turn((*day).rearrange)},
	{2, turn(runs("git stash --include-untracked"), (*day).look, (*day).unstash)},
	{4, turn((*day).useGit)},
	{1, turn((*day).catchUp)},
	{5, (*day).wreck},
}

var workMoves = []move{{8, (*day).edit}, {2, (*day).appendLine}, {1, (*day).deleteLine}, {2, (*day).generate}, {1, (*day).format}, {2, (*day).look}, {2, (*day).publish}}

// turn is a prompt of the user's, and what the agent does about it.
func turn(acts ...func(*day)) func(*day) {
	return func(d *day) {
		d.enter("go on")
		d.run(acts...)
	}
}

// run is a run of the agent's.
func (d *day) run(acts ...func(*day)) {
	d.session.SetIdle(false)
	d.hook("prompt", nil, new(any))
	for _, act := range acts {
		act(d)
	}
	d.session.SetIdle(true)
	d.hook("settled", "completed", new(any))
}

func (d *day) hook(method string, args, result any) bool {
	defer d.readNotes()
	return d.call(func(ctx context.Context, link *client.Link) error { return link.Call(ctx, method, args, result) })
}

// use calls one of the agent's own tools, and reports whether it ran and succeeded.
func (d *day) use(tool string, input args, run func() bool) (succeeded bool) {
	call, blocked, notes := args{"id": d.name("call"), "name": tool, "input": input}, "", []string{}
	d.judge.beginCall(fmt.Sprint(input["command"]))
	defer d.judge.endCall()
	if !d.hook("beforeTool", call, &blocked) {
		return false
	} else if blocked != "" {
		d.say("  blocked: %s", blocked)
		d.hook("skipped", call["id"], new(any))
		return false
	}
	before, lost := tagsUnder(d.Repo.Dir), d.judge.missing()
	succeeded = run()
	d.judge.intend(tagsIn(fmt.Sprint(input)).by(theAgent).without(before), d.branch())
	d.judge.remember()
	if len(d.judge.missing()) > len(lost) {
		d.losses++
	}
	if !strings.Contains(fmt.Sprint(input), "git switch") {
		d.judge.erase(before.without(tagsUnder(d.Repo.Dir)))
	}
	call["failed"] = !succeeded
	if d.callsLeft--; d.callsLeft == 0 && !d.obliging.Load() {
		d.crashAgent()
	} else if d.hook("afterTool", call, &notes); len(notes) > 0 {
		d.say("  told: %s", strings.Join(notes, "\n"))
	}
	return succeeded
}

// bash runs a command, during which the user may do things too.
func (d *day) bash(script string, meanwhile ...func()) bool {
	d.say("agent runs %s", script)
	return d.use("bash", args{"command": script}, func() bool {
		command := d.command(theAgent, "bash", "-c", script)
		command.Env = append(d.session.Env(command.Env), "PI_SESSION_ID="+d.session.ID)
		result := d.Run(command)
		if result.Status != 0 {
			d.say("  failed: %s%s", result.Stdout, result.Stderr)
		}
		for _, do := range meanwhile {
			do()
		}
		return result.Status == 0
	})
}

func runs(script string) func(*day) { return func(d *day) { d.bash(script) } }

// write changes a file with the tool for that.
func (d *day) write(name string, change func(string) string) {
	content := change(filesIn(d.Repo.Dir)[name])
	d.use("write", args{"path": name, "content": content}, func() bool {
		d.Repo.Write(name, content)
		return true
	})
}

// tool calls one of Docket's tools.
func (d *day) tool(name string, input args) (result agent.ToolResult) {
	d.say("agent calls %s %v", name, input)
	result.Failed = !d.hook("tool", args{"id": d.name("call"), "name": name, "input": input}, &result) || result.Failed
	d.say("  told: %s", result.Text)
	d.judge.remember()
	return result
}

func (d *day) work() {
	for range 1 + d.random.IntN(3) {
		d.choose(workMoves)(d)
	}
}

func (d *day) edit() {
	name, line := d.file(), d.line(theAgent)
	d.say("agent writes %q in %s", line, name)
	d.write(name, func(text string) string { return d.insert(text, line) })
}

func (d *day) appendLine() { d.bash(fmt.Sprintf("echo '%s' >> %s", d.line(theAgent), d.file())) }

func (d *day) deleteLine() {
	name, line := d.file(), fmt.Sprint("line ", d.random.IntN(24), " of")
	d.say("agent deletes %q in %s", line, name)
	d.write(name, func(text string) string { return regexp.MustCompile(`(?m)^`+line+`.*\n`).ReplaceAllString(text, "") })
}

// generate runs a script that does not name its output, while the user may save a file.
func (d *day) generate() {
	d.bash("bin/generate "+d.line(theAgent), func() {
		if d.chance(0.4) {
			d.judge.blur(d.save())
		}
	})
}

func (d *day) format() { d.bash("bin/format *.txt */*.txt") }

// look only reads, so nobody may be asked.
func (d *day) look() {
	d.judge.expectSilence(func() {
		d.bash(pick(d, "git status --short && git log --oneline -3", `grep -r "git push" bin | head -1`, "git fetch --quiet && git diff --stat origin/main"))
	})
}

func (d *day) rearrange() {
	program, name := pick(d, "mv", "git mv", "cp"), d.file()
	if program == "cp" { // The judge would not see one of the two being deleted on purpose.
		d.judge.erase(tagsIn(filesIn(d.Repo.Dir)[name]))
	}
	d.bash(fmt.Sprintf("%s %s %s.txt", program, name, d.name("file")))
}

func (d *day) unstash() {
	if !d.bash("git stash pop") {
		d.resolve(theAgent)
	}
}

func (d *day) useGit() {
	d.bash(pick(d, "git commit --all --message=Work", "git add "+d.file()+" && git commit --message=Work", "git push origin HEAD", "git push origin HEAD:main",
		"git commit --amend --no-edit && git push --force-with-lease origin HEAD", "bin/release", "git switch --create "+d.name("topic")))
	if d.chance(0.2) && !d.bash("git fetch --quiet && git rebase --autostash origin/main") {
		d.userRuns("git rebase --abort")
	}
	d.resolve(theUser)
}

func (d *day) catchUp() { d.takeIn("origin/main") }

// takeIn merges a remote branch, and keeps both sides of a conflict.
func (d *day) takeIn(branch string) {
	if !d.bash("git fetch --quiet && git merge --no-edit "+branch) && (!d.resolve(theAgent) || !d.bash("git commit --no-edit")) {
		d.userRuns("git merge --abort")
	}
}

// resolve keeps both sides of each conflict, and reports whether there was one.
func (d *day) resolve(who actor) bool {
	names := strings.Fields(d.Repo.Git("diff", "--name-only", "--diff-filter=U"))
	unmark := func(text string) string {
		return regexp.MustCompile(`(?m)^(<{7}|={7}|>{7}).*\n`).ReplaceAllString(text, "")
	}
	for _, name := range names {
		d.judge.entangle()
		if who == theAgent {
			d.write(name, unmark)
			d.bash("git add " + name)
		} else {
			d.Repo.Write(name, unmark(filesIn(d.Repo.Dir)[name]))
			d.userRuns("git add " + name)
		}
	}
	return len(names) > 0
}

var (
	unclearFiles = regexp.MustCompile(`unclear whether your command, a hook or the user changed (.*)\. Call`)
	mergeAdvice  = regexp.MustCompile(`git merge origin/[\w/-]+`)
)

// hand gives the flow the agent's work. If some is unclear, it claims all but the user's saves.
func (d *day) hand(input args) {
	told := d.tool("pr_flow", input).Text
	if strings.Contains(told, "stash it first") && d.obliging.Load() && d.userRuns("git stash --include-untracked") {
		told = d.tool("pr_flow", input).Text
	}
	if merge := mergeAdvice.FindString(told); merge != "" && d.obliging.Load() {
		d.userRuns("git stash --include-untracked")
		d.takeIn(strings.TrimPrefix(merge, "git merge "))
		told = d.tool("pr_flow", input).Text
	}
	d.rewritten = strings.Contains(told, "/herald request")
	unclear := unclearFiles.FindStringSubmatch(told)
	if unclear == nil {
		return
	}
	var take, leave []string
	for _, name := range regexp.MustCompile(`[\w/]+\.txt`).FindAllString(unclear[1], -1) {
		if d.judge.blurs(filesIn(d.Repo.Dir)[name]) {
			leave = append(leave, name)
			d.judge.intend(tagsIn(filesIn(d.Repo.Dir)[name]), "")
		} else {
			take = append(take, name)
		}
	}
	input["files"], input["leave"] = take, leave
	d.tool("pr_flow", input)
}

func (d *day) publish() { d.hand(args{"action": "publish", "message": d.name("Change")}) }

func (d *day) ready() { d.hand(args{"action": "ready", "title": d.name("Change")}) }

func (d *day) stack() { d.tool("pr_flow", args{"action": "next", "title": d.name("Next")}) }

func (d *day) fixLower() {
	if request, found := d.openRequest(); found {
		d.hand(args{"action": "publish", "message": d.name("Fix"), "request": request.Ref.Number})
	}
}

var openComment = regexp.MustCompile(`(?m)^Comment (\S+) by \S+:$`)

// answerAll answers the comments that text shows, some of them twice.
func (d *day) answerAll(text string) {
	for _, comment := range openComment.FindAllStringSubmatch(text, -1) {
		outcome := pick(d, "noted", "declined", "fixed")
		if outcome == "fixed" && !d.obliging.Load() {
			d.edit()
			d.publish()
		} else if outcome == "fixed" {
			outcome = "noted"
		}
		for range pick(d, 1, 1, 2) {
			d.tool("pr_flow", args{"action": "answer", "pointId": comment[1], "reply": "Re:" + comment[1], "outcome": outcome})
		}
	}
}

// react runs the agent if Docket has woken it, and reports whether it has.
func (d *day) react() bool {
	news, woken := d.news()
	if woken {
		d.run(func(d *day) {
			switch {
			case d.chance(0.2): // It gets no further.
			case strings.Contains(news, "conflict") && !d.obliging.Load():
				d.catchUp()
				d.publish()
			case strings.Contains(news, "call pr_flow publish"), strings.Contains(news, "Call pr_flow publish"):
				d.publish()
			default:
				d.answerAll(news)
			}
		})
	}
	return woken
}

// news returns what Docket has added to the conversation, and whether it starts a run.
func (d *day) news() (text string, wakes bool) {
	d.readNotes()
	messages, _ := d.session.Messages()
	for _, message := range messages[d.read:] {
		if !message.Hidden {
			d.say("  message: %s", message.Text)
		}
		d.judge.hear(message)
		text, wakes = text+message.Text+"\n", wakes || message.Wake
	}
	d.read = len(messages)
	return text, wakes && d.docket.Load() != nil && d.docket.Load().link != nil
}

func (d *day) readNotes() {
	notes := d.session.Notes()
	for _, note := range notes[d.noted:] {
		d.say("  notice: %s", note)
	}
	d.noted = len(notes)
}
