package audit_test

import (
	"strings"
	"testing"

	"docket/eventstore"
	"docket/eventstore/team/teamtest"
	"docket/projections/logtest"
)

func TestALeadsQuestionsAcrossMachines(t *testing.T) {
	t.Parallel()
	server, ann, bob, lead := teamtest.Start(t), newMachine(t, "Ann"), newMachine(t, "Bob"), newMachine(t, "Lee")
	remote := ann.Repo.AddRemote("origin")
	ann.Repo.Git("push", "origin", "main")
	bob.Repo = remote.Clone()
	bob.Repo.Git("remote", "set-url", "origin", "file://"+remote.Dir+"/")

	ann.Repo.Git("switch", "--create", "topic")
	ann.write("a private wish", "a.txt", "a\n")
	ann.write("another", "b.txt", "b\n")
	ann.commit("a.txt", "b.txt")
	ann.Repo.Git("push", "origin", "topic")
	overwritten := ann.Repo.Head()

	bob.run("git switch -c topic --no-track && echo c > c.txt && git add c.txt && git commit -m C && git push --force origin topic")
	bob.Repo.Git("commit", "--amend", "--message=Add c")
	bob.Repo.Git("push", "origin", "topic:main")
	ann.Repo.Git("switch", "main")
	ann.Repo.Git("pull", "origin", "main")
	ann.Repo.Git("merge", "--squash", "topic")
	ann.Repo.Git("commit", "--message=Add a and b")
	ann.Repo.Git("push", "origin", "main")
	bob.agent().Quit()

	// Another project, in the folder that Bob has this one in.
	other := newMachine(t, "Cy")
	other.Repo.AddRemote("origin")
	other.run("git push --force origin main")
	elsewhere := logtest.Open(t)
	for _, r := range other.Events() {
		r.Repo = bob.Repo.Dir
		logtest.Add(elsewhere, r)
	}
	for origin, log := range map[string]*eventstore.Store{"ann": ann.Store(), "bob": bob.Store(), "cy": elsewhere} {
		logtest.Forward(t, log, server.Store(), origin)
	}
	lead.Repo = remote.Clone()
	db := " --db " + server.Address

	t.Log("Which commits on main were an agent's, and who approved them?")
	lead.says("report main --check"+db, 0, "3 commits, 2 by an agent: 2 allowed",
		`by pi with mock/main, allowed by Ann <ann@example.com>, replying "yes"`, "allowed by Bob <bob@example.com>, in a dialog")
	lead.says("report main --origin bob"+db, 0, "1 by an agent", "!Ann")
	lead.says("report main", 0, "none of them an agent's")
	lead.says("why a.txt:1"+db, 0, annApproved, "The agent was pi", "!private wish")
	ann.says("why a.txt:1"+db, 0, annApproved, "a private wish")

	t.Log("Who allowed that force-push?")
	for _, m := range []*machine{lead, bob} {
		m.says("log --actions --repo . force-push"+db, 0, "overwriting "+overwritten[:10], "allowed by Bob <bob@example.com>, in a dialog", "!Cy")
	}
	lead.says("why "+overwritten+db, 0, annApproved, "Taken off origin/topic", "Bob <bob@example.com> allowed it once")

	proposal := strings.Fields(strings.SplitAfter(lead.says("log --type herald.proposed"+db, 0), "herald.proposed")[1])[0]
	lead.says("show "+proposal+db, 0, annApproved)
	lead.says("show 1"+db, 1, "--origin with one of: ann, bob, cy")
	lead.says("show 1 --origin bob"+db, 0, "guard.asked")
}

func TestATeamsEventsOfFormatOneAreFoundByWhatTheyName(t *testing.T) {
	t.Parallel()
	server, lead := teamtest.Start(t), newMachine(t, "Lee")
	for origin, recording := range map[string]string{"ann": "herald-request", "bob": "guard-undo"} {
		log, records := logtest.Open(t), logtest.Recording(recording)
		if origin == "bob" {
			records = records[:1]
		}
		logtest.Add(log, records...)
		logtest.Forward(t, log, server.Store(), origin)
	}
	lead.Repo.Git("remote", "add", "origin", "https://127.0.0.1/Owner/project-1")
	db := " --db " + server.Address
	lead.says("log --actions --repo ."+db, 0, "allowed by the user of ann", "Left out", "/home/author/project of bob", "!reset --hard")
	lead.says("inbox --since 2020-01-01"+db, 0, "owner/project-1 #1", "· ann")
}
