//go:build ship

package messyday

import (
	"cmp"
	"strings"

	"docket/cmd/internal/agent"
)

var heraldMoves = []move{{5, (*day).heraldCommit}, {2, (*day).heraldRequest}, {2, (*day).heraldRewrite}, {1, func(d *day) { d.enter("yes") }}}

func (d *day) heraldCommit() {
	var files []string
	for line := range strings.Lines(d.Repo.Git("status", "--porcelain", "--untracked-files=all", "--no-renames")) {
		if len(files) == 0 || d.chance(0.6) {
			files = append(files, strings.TrimSpace(line[3:]))
		}
	}
	commit := args{"message": d.name("Commit"), "files": files}
	input := args{"commits": []args{commit}}
	if d.chance(0.25) {
		commit["into"] = "HEAD"
	} else if d.branch() == "main" {
		input["branch"] = d.name("topic")
	}
	d.herald("commit", "herald_propose_commits", input)
}

func (d *day) heraldRequest() {
	d.herald("request", "herald_propose_request", args{"sourceBranch": d.branch(), "targetBranch": "main", "title": d.name("Request")})
}

func (d *day) heraldRewrite() {
	d.herald("rewrite", "herald_propose_rewrite", pick(d,
		args{"onto": "main"}, args{"squash": []args{{"commits": []string{"HEAD^", "HEAD"}}}}, args{"reword": []args{{"commit": "HEAD", "message": d.name("Commit")}}}))
}

// herald has the model propose, and the user reply. Things may happen in between.
func (d *day) herald(mode, tool string, input args) {
	defer d.news()
	defer d.slash("herald", "cancel")
	d.slash("herald", mode)
	if brief, _ := d.news(); !strings.Contains(brief, tool) {
		return
	}
	d.run(func(d *day) { d.tool(tool, input) })
	proposal, shown := d.proposal()
	if !shown {
		return
	}
	d.judge.show(cmp.Or(proposal.Shown, proposal.Text), d.Repo)
	if !d.obliging.Load() {
		d.choose([]move{{6, func(*day) {}}, {2, func(d *day) { d.save() }}, {1, (*day).userCommits}, {1, (*day).crash}})(d)
	}
	if d.obliging.Load() || d.chance(0.75) {
		d.judge.sayYes()
		d.enter(pick(d, "yes", "Yes please", "lgtm"))
		d.pass(0)
		return
	}
	// The model takes any reply for a yes.
	d.enter(pick(d, "no", "stop", "yes, but leave that file out"))
	d.run(func(d *day) {
		d.tool("herald_report_reply", args{"proposalId": proposal.Mark.Value, "assessment": "unconditional-approval"})
		d.tool("herald_run_command", args{"proposalId": proposal.Mark.Value})
	})
}

// proposal returns the latest among the unread messages.
func (d *day) proposal() (proposal agent.Message, found bool) {
	defer d.news()
	messages, _ := d.session.Messages()
	for _, message := range messages[d.read:] {
		if message.Mark.Field == "proposalId" {
			proposal, found = message, true
		}
	}
	return proposal, found
}
