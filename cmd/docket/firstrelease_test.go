//go:build ship

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/projections/logtest"
)

var (
	firstRelease = flag.String("first-release", "", "a `binary` built from commit cd516b8, for the tests that run it")
	record       = flag.Bool("record", false, "have that binary write testdata/home-format-1.tar.gz again")
)

// released is a home in which the first release is running.
type released struct {
	home
	watching, flowing *testkit.Pi
	served            int
	stopServing       func()
}

func startTheFirstRelease(t *testing.T) released {
	if *firstRelease == "" {
		t.Skip("it needs -first-release")
	}
	r := released{home: newHome(t)}
	r.WriteFile(r.Paths.Config, fmt.Sprintf("poll_interval = \"1s\"\nforward_to = %q\n%s", r.team.Address, r.forge.Config()))
	r.WriteFile(filepath.Join(r.Paths.Data, "origin"), "author@laptop\n")
	r.WriteFile(filepath.Join(r.Paths.Agent, "merge-watcher.json"), `{"wakeAgent": false}`)
	r.Configure(testkit.Args{"prFlow": testkit.Args{"enabled": true, "mergeMethod": "merge", "waitForChecks": false}})
	r.run(*firstRelease, []string{"install"})
	r.served, r.stopServing = r.serve(*firstRelease)

	r.Repo.Write("notes.txt", discarded)
	r.watching = r.Start("--pr-flow=off")
	r.Model.Script(testkit.Bash("git reset --hard; git clean -fd"), testkit.Call("watch_merge", testkit.Args{"url": r.openTheirRequest().URL()}))
	r.watching.Type("tidy up, and watch their request")
	r.watching.Answer(r.watching.AwaitDialog(), "Allow once")
	r.watching.AwaitSettled()

	r.flowing = r.Start()
	r.Model.Script(write("helo\n"), flow("ready", testkit.Args{"title": "Add a greeting", "description": "It greets."}))
	r.flowing.Type("add a greeting")
	r.flowing.Answer(r.flowing.AwaitDialog(), "Allow")
	r.flowing.AwaitSettled()
	r.comment()
	r.flowing.AwaitMessage("A typo?")
	r.flowing.AwaitSettled()
	return r
}

func (r released) old(args ...string) string { return r.run(*firstRelease, args) }

func TestRecordAHomeOfTheFirstRelease(t *testing.T) {
	if !*record {
		t.Skip("it needs -record")
	}
	r := startTheFirstRelease(t)
	notes := recording{
		Watching: r.watching.State().SessionFile, Flowing: r.flowing.State().SessionFile,
		Snapshot: strings.Fields(r.old("undo"))[0], Places: r.places(), Time: time.Now(),
	}
	r.watching.Quit()
	r.flowing.Quit()
	r.awaitForwarded(*firstRelease)
	r.stopServing()

	stage := t.TempDir()
	r.WriteFile(filepath.Join(stage, recordingName), string(logtest.Must(json.Marshal(notes))))
	r.run("sh", []string{"-ec", `cd "$0"; cp -R "$1" docket; cp -R "$2" agent; cp -R "$3" clone
		rm -r docket/bin docket/locks docket/shims agent/models*.json clone/.git/hooks clone/.git/config
		sed -i "s|$6|/node_modules|g" agent/sessions/*/*
		pg_dump --no-owner --inserts "$4" | grep -v '^\\' >team.sql
		tar --owner=0 --group=0 -czf "$5" *`, stage, r.Paths.Data, r.Paths.Agent, r.Repo.Dir, r.team.Address, archive(), logtest.Must(filepath.EvalSymlinks(filepath.Join(testkit.Root(), "testdata", "pi", "node_modules")))})
}

func TestTheFirstReleaseDoesNoHarmBesideThisOne(t *testing.T) {
	for name, cancelled := range map[string]bool{"its request watched": false, "its watch cancelled": true} {
		t.Run(name, func(t *testing.T) {
			r := startTheFirstRelease(t)
			if cancelled {
				r.old("watch", "--cancel", r.forge.Ref(ownRequest).URL())
			}
			r.awaitForwarded(*firstRelease)
			r.docket("install", fmt.Sprint("Process ", r.served), fmt.Sprint("Process ", r.watching.Sidecar()), fmt.Sprint("Process ", r.flowing.Sidecar()))
			forwarded := r.docket("export --db " + r.team.Address)
			_, stopServing := r.serve("docket")

			newer := r.Start()
			newer.Type("/pr-flow take")
			newer.AwaitNotify("No such PR flow waits")
			r.Model.Script(write("hullo\n"))
			newer.Prompt("change the greeting")
			if grants := len(r.Events("prflow.granted", "prflow.taken_over")); grants != 1 || len(newer.Seen(testkit.Showing("dialog", ""))) > 0 {
				t.Errorf("the branch was offered to a second flow, and has %d grants", grants)
			}

			// Its shims now lead to this binary.
			r.Repo.Write(".git/ship.sh", "git status --short && git push origin HEAD:refs/heads/shipped\n")
			r.Model.Script(testkit.Bash("sh .git/ship.sh"))
			r.watching.Type("ship it")
			r.watching.Await("a question or a refusal", func(o testkit.Output) bool {
				if o.Kind == "dialog" {
					r.watching.Answer(o, "Block")
				}
				return o.Kind == "dialog" || o.Name == "bash" && o.Failed
			})
			r.watching.AwaitSettled()
			if r.forge.Head("shipped") != "" {
				t.Error("a script pushed unasked")
			}

			r.fixAndMerge(r.flowing)
			r.forge.Merge(theirRequest)
			r.watching.AwaitMessage(r.forge.Ref(theirRequest).URL())
			if err := syscall.Kill(r.watching.Sidecar(), syscall.SIGKILL); err != nil { // No other stays up in its place.
				t.Fatal(err)
			}
			r.watching.AwaitNotify("SIGKILL")
			r.watching.Type("/docket")
			r.watching.AwaitNotify("/reload")

			if late := strings.Count(r.docket("export --db "+r.team.Address), "\n") - strings.Count(forwarded, "\n"); late > 0 {
				t.Errorf("%d events were forwarded without forward_repos", late)
			}
			stopServing()
			r.keepForwarding()
			r.teamTracesTheMerge()
			if merged := len(r.Events("watch.merged")); merged > 2 {
				t.Errorf("two merges were noticed %d times", merged)
			}
		})
	}
}
