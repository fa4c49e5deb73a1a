//go:build ship

package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/eventstore/team/teamtest"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
	"docket/projections/logtest"
)

// home is the machine of a user who has two sessions of the first release. One has
// discarded an edit and watches a teammate's request. The other has a flow in review,
// with a comment that the agent was told of. Merges are set to wake nobody, and not to squash.
type home struct {
	*testkit.World
	t     *testing.T
	forge *forgetest.Repo
	team  *teamtest.Server
}

const (
	theirRequest, ownRequest = 1, 2
	discarded                = "An hour of work.\n"
)

func newHome(t *testing.T) home {
	h := home{testkit.NewUninstalled(t), t, forgetest.New(t, change.GitHub), teamtest.Start(t)}
	h.Repo, h.Env = gittest.At(t, h.forge.Clone()), append(h.Env, h.forge.Env()...)
	return h
}

func (h home) openTheirRequest() change.Ref {
	h.forge.Push(forgetest.Reviewer, "theirs", "theirs.txt", "theirs\n")
	return h.forge.Open("theirs")
}

func (h home) comment() {
	h.forge.CommentOnLine(forgetest.Reviewer, ownRequest, "greeting.txt", 1, "A typo?")
}

// run expects a program to succeed and to print each of the parts.
func (h home) run(program string, args []string, parts ...string) string {
	h.t.Helper()
	result := h.Run(h.Command(program, args...))
	printed := result.Stdout + result.Stderr
	if result.Status != 0 || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(printed, part) }) {
		h.t.Fatalf("%s should print %q, but ended with %d:\n%s", args, parts, result.Status, printed)
	}
	return printed
}

func (h home) docket(line string, parts ...string) string {
	h.t.Helper()
	return h.run("docket", strings.Fields(line), parts...)
}

func (h home) serve(program string) (id int, stop func()) {
	command := h.Command(program, "serve")
	command.Stderr = h.t.Output()
	if err := command.Start(); err != nil {
		h.t.Fatal(err)
	}
	stop = func() { _, _ = command.Process.Signal(syscall.SIGTERM), command.Wait() } // It may have ended already.
	h.t.Cleanup(stop)
	return command.Process.Pid, stop
}

// keepForwarding takes the changelog's steps for a team store.
func (h home) keepForwarding() {
	h.WriteFile(h.Paths.Config, "forward_repos = [\"*\"]\n"+string(logtest.Must(os.ReadFile(h.Paths.Config))))
	h.docket("team setup")
	h.serve("docket")
}

func (h home) awaitForwarded(program string) {
	h.t.Helper()
	last := regexp.MustCompile(`[0-9a-f]{64}`).FindString(h.run(program, []string{"verify"}))
	h.Eventually("the team store to have every event", func() bool {
		return strings.Contains(h.Run(h.Command(program, "export", "--db", h.team.Address)).Stdout, last)
	})
}

func flow(action string, args testkit.Args) testkit.Turn {
	args["action"] = action
	return testkit.Call("pr_flow", args)
}

func write(content string) testkit.Turn {
	return testkit.Call("write", testkit.Args{"path": "greeting.txt", "content": content})
}

// fixAndMerge has the agent deal with the comment, and expects each act to happen once.
func (h home) fixAndMerge(pi *testkit.Pi) {
	h.t.Helper()
	h.Model.Script(write("hello\n"), flow("publish", testkit.Args{"message": "Spell it right"}),
		flow("answer", testkit.Args{"pointId": h.forge.Request(ownRequest).Comments[0].ID, "reply": "Fixed.", "outcome": "fixed"}))
	pi.Type("deal with the review")
	h.AwaitEvent("prflow.point_settled", 1)
	h.forge.Approve(forgetest.Reviewer, ownRequest)
	h.AwaitEvent("prflow.ended", 1)

	h.Repo.Git("fetch", "origin")
	merges := slices.DeleteFunc(h.forge.Calls(), func(call string) bool { return !strings.HasSuffix(call, "/2/merge") })
	if history := h.Repo.Git("log", "--format=%s", "origin/main^2"); len(merges) != 1 || strings.Count(history, "Spell it right") != 1 || len(h.forge.Answers(ownRequest)) != 1 {
		h.t.Errorf("the merges are %q, the answers %v and the commits:\n%s", merges, h.forge.Answers(ownRequest), history)
	}
}

// teamTracesTheMerge expects the team store to get every event, and both logs to be sound.
func (h home) teamTracesTheMerge() {
	h.t.Helper()
	h.awaitForwarded("docket")
	h.docket("verify --db " + h.team.Address)
	h.docket("why origin/main --db "+h.team.Address, "A typo?", "Spell it right", "approved by reviewer")
}

func TestAHomeOfTheFirstReleaseCarriesOn(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	sessions := h.restore()
	if printed := h.docket("install", "Installed", "sets no forward_repos"); strings.Contains(printed, "kept as") {
		t.Errorf("the first release's files were taken for the user's:\n%s", printed)
	}
	h.docket("verify")
	h.docket("log --all reset", "git reset --hard")
	h.docket("watch --list", h.forge.Ref(theirRequest).URL(), h.forge.Ref(ownRequest).URL())

	h.docket("undo "+sessions.Snapshot, "Restored")
	if notes := h.Repo.Read("notes.txt"); notes != discarded {
		t.Errorf("the snapshot held %q", notes)
	}
	h.Repo.Remove("notes.txt")

	h.keepForwarding()
	h.forge.Merge(theirRequest)
	h.AwaitEvent("watch.merged", 1)
	watching := h.Start("--session", sessions.Watching, "--pr-flow=off")
	watching.AwaitMessage(h.forge.Ref(theirRequest).URL())
	watching.Quit()
	if calls := len(h.Model.Requests()); calls > 0 {
		t.Errorf("the merge woke the agent for %d calls", calls)
	}

	flowing := h.Start("--session", sessions.Flowing)
	h.fixAndMerge(flowing)
	h.teamTracesTheMerge()
	if again := append(flowing.Seen(testkit.Showing("dialog", "")), flowing.Seen(testkit.Showing("message", "A typo?"))...); len(again) > 0 {
		t.Errorf("the user was asked or told again: %s", again[0].Text)
	}
}

func TestInstallNamesWhatStillRunsAnotherVersion(t *testing.T) {
	t.Parallel()
	h := home{World: testkit.NewUninstalled(t), t: t}
	other := t.TempDir() + "/docket"
	h.run("sh", []string{"-ec", `cp "$0" "$1"; echo >>"$1"`, testkit.Binary(t), other})
	h.run(other, []string{"install"})
	pi := h.Start()
	served, _ := h.serve(other)
	h.serve("docket")
	elsewhere := home{World: testkit.NewWithoutPi(t), t: t}
	elsewhere.serve(other)

	var printed string
	h.Eventually("docket serve to have opened the log", func() bool {
		printed = h.docket("install", fmt.Sprintf("Process %d (docket sidecar, in %s)", pi.Sidecar(), h.Repo.Dir), "/reload")
		return strings.Contains(printed, fmt.Sprintf("Process %d (docket serve", served))
	})
	if strings.Count(printed, "Process ") != 2 {
		t.Errorf("it names too many:\n%s", printed)
	}
}
