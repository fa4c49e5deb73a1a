package journal_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/gittest"
)

func TestWhatAnyToolDestroysComesBackInPi(t *testing.T) {
	t.Parallel()
	s := newStory(t, testkit.New(t), "mkdir -m 700 notes; echo idea > notes/n; echo mine >> a.txt; echo mine >> b.txt; echo draft > c.txt; echo KEY=1 > .env")
	const inventory = "find .git/objects -type f | sort; git for-each-ref; ls .git"
	before := s.sh(inventory)
	s.turn("Tidy up, privately", write("c.txt", "confidential\n"), testkit.Bash("rm -rf notes; exit 1"), testkit.Bash("cat a.txt"),
		testkit.Together(testkit.Bash("sed -i /mine/d a.txt"), testkit.Bash("git show HEAD:b.txt > b.txt")), testkit.Bash("echo classified > .env"))
	s.docket("undo", "Tidy up, privately", "write c.txt", "rm -rf notes", "deleted  notes/n", "changed  a.txt", "changed  b.txt", "changed  .env")
	s.docket("show "+s.latest().ID, "> Tidy up, privately", "-KEY=1", "+classified")
	s.docket("undo last --dry-run", "Would restore 1 file", "+KEY=1")
	for range 5 {
		s.docket("undo last", "Restored 1 file")
	}
	s.prints("cat notes/n a.txt b.txt c.txt .env; find notes -maxdepth 0 -perm 700", "idea one mine one mine draft KEY=1 notes")
	s.prints(inventory, before)
	for _, e := range s.Events() {
		if text := string(e.Data); strings.Contains(text, "privately") || strings.Contains(text, "confidential") || strings.Contains(text, "classified") {
			t.Errorf("the log holds %s", text)
		}
	}
}

func TestCallsThatAreBlockedStoppedOrOrphanedInPi(t *testing.T) {
	t.Parallel()
	s := newStory(t, testkit.New(t), "echo first > n1; echo second > n2")
	s.BlockAfterDocket("forbidden")
	gate := testkit.NewGate()
	s.begin("Try", testkit.Bash("make forbidden"), gate.Before(testkit.Bash("ls")))
	<-gate.Reached
	s.sh("echo mine >> a.txt")
	close(gate.Open)
	s.pi.AwaitSettled()
	if out := s.docket("undo"); out != "" {
		t.Errorf("a blocked call left a step:\n%s", out)
	}

	wait, reached, _ := s.pause()
	s.Model.Script(testkit.Bash("rm n1; " + wait))
	s.pi.Type("Be stopped")
	reached()
	s.pi.Abort()
	s.pi.AwaitSettled()

	wait, reached, resume := s.pause()
	s.begin("Lose the sidecar", testkit.Bash("rm n2; "+wait))
	reached()
	s.pi.KillSidecar()
	resume()
	s.pi.AwaitSettled()
	s.docket("undo last", "n2")
	s.docket("undo last", "n1")
	s.prints("cat n1 n2 a.txt", "first second one mine")
}

func TestACommitThatOutlivesTheSidecarKeepsItsPermission(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	for name, command := range map[string]string{"spelled out": "git commit -qam Work", "in a script": "./save.sh"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStory(t, testkit.New(t), "echo mine >> a.txt")
			wait, reached, resume := s.pause()
			s.Repo.Hook("pre-commit", wait)
			s.Repo.Script("save.sh", "git commit -qam Work")
			s.begin("Commit", testkit.Bash(command))
			s.pi.Answer(s.pi.AwaitDialog(), "Allow once")
			reached()
			s.pi.KillSidecar()
			resume()
			s.pi.AwaitSettled()
			s.contains(s.Docket("why", "--json", "HEAD").Stdout, `"status":"allowed"`)
		})
	}
}

func TestACommitThatOutlivesTheAgentKeepsItsPermission(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	for ending, end := range map[string]func(*testkit.Pi){"killed": (*testkit.Pi).Kill, "crashed": (*testkit.Pi).Crash} {
		for name, c := range map[string]struct{ command, status string }{
			"in its hook":      {"git commit -qam Work", "allowed"},
			"in an amend":      {"git commit -qa --amend --no-edit", "allowed"},
			"in a script":      {"./save.sh", "allowed"},
			"after its commit": {"git commit -qnam \"$(cat <<'EOF'\nThe \"work\"\n\nAll of it.\nEOF\n)\" && .git/hooks/pre-commit", "allowed"},
			"before it starts": {".git/hooks/pre-commit && git commit -qam Work", "no-agent"},
		} {
			t.Run(ending+" "+name, func(t *testing.T) {
				t.Parallel()
				s := newStory(t, testkit.New(t), "echo mine >> a.txt")
				wait, reached, resume := s.pause()
				s.Repo.Hook("pre-commit", wait)
				s.Repo.Script("save.sh", "git commit -qa --message=Work")
				s.begin("Commit", testkit.Bash("echo $$ > .git/shell; "+c.command))
				s.pi.Answer(s.pi.AwaitDialog(), "Allow once")
				reached()
				end(s.pi)
				s.Docket("report") // It must not give up on a commit that is still to come.
				resume()
				shell, _ := strconv.Atoi(strings.TrimSpace(s.Repo.Read(".git/shell")))
				s.AwaitEnd(shell)
				s.sh("git commit -qn --allow-empty -m Mine")
				s.contains(s.Docket("report", "--json", "HEAD~1^!").Stdout, `"status":"`+c.status+`"`)
				s.contains(s.Docket("report", "--json", "HEAD^!").Stdout, `"status":"no-agent"`)
			})
		}
	}
}

func TestUndoInsideTheSessionTellsTheModel(t *testing.T) {
	s := inProcess(t, "echo mine >> a.txt")
	s.turn("Rewrite both", write("a.txt", "new\n"), write("b.txt", "new\n"))
	s.pi.Send(testkit.Args{"type": "prompt", "message": "/docket undo"})
	picker := s.pi.AwaitDialog()
	s.contains(strings.Join(picker.Options, "\n"), "1. The whole turn: Rewrite both", "2. write b.txt", "3. write a.txt")
	s.pi.Answer(picker, picker.Options[0])
	preview := s.pi.AwaitDialog()
	s.contains(preview.Text, "+mine")
	s.prints("cat a.txt", "new")
	s.pi.Answer(preview, "Undo")
	s.contains(s.pi.AwaitMessage("The user undid").Text, "a.txt", "b.txt")
	s.prints("cat a.txt b.txt", "one mine one")
}

func TestASaveDuringACommandIsLeft(t *testing.T) {
	s := inProcess(t, "echo lost > a.txt")
	wait, reached, resume := s.pause()
	s.begin("Test", testkit.Bash("git restore a.txt && "+wait))
	s.pi.Answer(s.pi.AwaitDialog(), "Allow once")
	reached()
	s.sh("echo saved > b.txt")
	resume()
	s.pi.AwaitSettled()
	s.docket("undo last", "changed  a.txt", "left     b.txt (unclear)")
	s.prints("cat a.txt b.txt", "lost saved")
}

func TestWhatAScriptWritesAndDiscardsIsSaved(t *testing.T) {
	s := inProcess(t, "")
	s.allowed("echo fresh > a.txt; echo fresh > n; git checkout a.txt")
	s.docket("undo last")
	s.prints("cat a.txt", "fresh")
}

func TestChangesAreUnclearOnlyWhileAJobLives(t *testing.T) {
	s := inProcess(t, "")
	wait, reached, resume := s.pause()
	s.turn("Serve", testkit.Bash("("+wait+"; rm b.txt) >/dev/null 2>&1 &"))
	reached()
	resume()
	s.AwaitEvent(journal.Stepped{}.Type(), 1)
	s.sh("echo mine >> a.txt")
	s.turn("Look", testkit.Bash("make -v"))
	if out := s.docket("undo", "background job", "deleted  b.txt (unclear)"); strings.Contains(out, "a.txt") {
		t.Errorf("an edit after the job's end is a step:\n%s", out)
	}
}

func TestACommitWithoutPermissionIsReported(t *testing.T) {
	s := inProcess(t, "")
	s.allowed("git commit -q --allow-empty -m allowed")
	s.Repo.Script("sneak", gittest.Need(t, "git")+" commit -q --allow-empty -m unseen")
	s.turn("Release", testkit.Bash("./sneak"))
	if events := s.Events(journal.Unpermitted{}.Type()); len(events) != 1 || !strings.Contains(string(events[0].Data), s.Repo.Head()) || s.notices(domain.ShortID(s.Repo.Head())) != 1 {
		t.Errorf("got %v", events)
	}
	s.docket("undo "+s.latest().ID, "moved    branch main")
	s.prints("git log -1 --format=%s", "allowed")
}

func TestAFailingStoreBlocksOnlyWhatDiscardsWork(t *testing.T) {
	s := inProcess(t, "echo mine >> a.txt; echo idea > n; mkdir dist; touch dist/x")
	s.WriteFile(s.Paths.Journal(), "not a folder")
	s.turn("Go", write("new", "x"), testkit.Bash("rm n"), testkit.Bash("rm -rf dist"))
	s.allowed("git reset --hard")
	s.prints("cat a.txt n; LC_ALL=C ls", "one mine idea README.md a.txt b.txt n new")
	if told := s.notices("cannot record"); told != 1 {
		t.Errorf("the user was told %d times", told)
	}
	if err := os.Remove(s.Paths.Journal()); err != nil {
		t.Fatal(err)
	}
	s.turn("Again", testkit.Bash("rm n"))
	s.docket("undo last", "restored n")
}

func TestTheJournalStaysOnWithTheGuardOff(t *testing.T) {
	s := inProcess(t, "echo mine >> a.txt")
	s.Env = append(s.Env, "PI_GIT_SAFEGUARD=off")
	s.turn("Go", testkit.Bash("git commit -q --allow-empty -m x; git reset -q --hard"))
	s.docket("undo last")
	s.prints("cat a.txt", "one mine")
	if s.notices("permission") > 0 {
		t.Error("a commit was reported with the guard off")
	}
}

// Nothing here runs: docket check only reads the commands.
func TestOnlyWhatCannotComeBackAsks(t *testing.T) {
	s := inProcess(t, `mkdir -p src node_modules dist data; echo '{}' > package.json; truncate -s 1G node_modules/x dist/x data/x; ln -s .git meta`)
	temporary := gittest.New(t).Dir
	asking := []string{
		"rm -rf .git", "rm -rf ./.g*", "rm -r src/../.git/objects", "cd .git && rm -f index", "rm -rf meta/refs", "mv .git /tmp/x", "rm -rf .[!.]*",
		`rm -rf "$PWD"`, "rm -rf ..", "cd .. && mv " + s.Repo.Dir + " x", "rm -rf $(git rev-parse --show-toplevel)", "sudo rm -rf /", "find . -delete",
		"find .git -name '*.pack' -delete", "find . -name .git -exec rm -rf {} +", `python3 -c "import shutil; shutil.rmtree('.git')"`,
		"rsync -a --delete /tmp/empty/ ./", `rm -rf "$dir/.git"`, "rm -rf data", "rm -rf *",
	}
	for _, command := range append(asking, "rm -rf node_modules dist", "rm -rf src a.txt", "rm meta", "rm -rf "+temporary, "rm -rf "+temporary+"/.git",
		"mv data elsewhere", "find . -name '*.pyc' -delete", "rm .gitignore", "cp -r .git /tmp/x", "d=$(mktemp -d); rm -rf $d", "echo rm -rf .git") {
		if result := s.Docket("check", command); (result.Status == 3) != slices.Contains(asking, command) {
			t.Errorf("%s: %s%s", command, result.Stdout, result.Stderr)
		}
	}
	s.begin("Clean", testkit.Bash("git clean -fd"))
	dialog := s.pi.AwaitDialog()
	s.contains(dialog.Text, "data/x")
	s.pi.Answer(dialog, "Block")
}

// The archive is a repository in which the first release took three snapshots.
func TestSnapshotsOfTheFirstReleaseBecomeSteps(t *testing.T) {
	s := inProcess(t, "rm -rf .git; tar --no-same-owner -xzf "+testkit.Root()+"/testdata/snapshots.tar.gz")
	s.docket("undo", "undo-pnm4limbym", "undo-6rel274z55", "undo-kfugx7qpzh")
	s.prints("find .git -name 'DOCKET*'; git reflog expire --expire=now --all; git gc -q --prune=now", "")
	s.docket("undo undo-kfugx7qpzh", "git reset --hard HEAD~; git clean -fd")
	s.prints("git log -1 --format=%s; cat a.txt b.txt notes; git show :a.txt; git status --short", "two edited two note staged MM a.txt ?? notes")
	s.docket("undo last")
	s.docket("undo last")
	s.prints("git stash list; git log -1 --format=%s side", "stash@{0}: On main: kept side")
}

func TestUndoKeepsLaterWorkInPi(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	s := newStory(t, testkit.New(t), `git switch -qc ahead; echo ahead > a.txt; git commit -qam ahead
		git switch -qc side main; echo side > a.txt; git commit -qam side; git branch -qu main`)
	s.Env = append(s.Env, "PI_GIT_SAFEGUARD=warn")

	s.turn("Rebase", testkit.Bash("git rebase ahead"), write("a.txt", "both\n"), testkit.Bash("git add -A && GIT_EDITOR=: git rebase --continue"))
	s.docket("undo last", "moved    branch side")
	s.prints("git status --short --branch; git log --format=%s -2; cat a.txt", "## side...main [ahead 1] side start side")

	s.sh("git switch -q main; echo mine >> b.txt")
	s.turn("Update", testkit.Bash("git branch -D side"), testkit.Bash("git reset --hard"), testkit.Bash("git pull --ff-only . ahead"))
	s.docket("undo last", "changed  b.txt")
	s.docket("undo last", "restored branch side")
	s.prints("cat a.txt b.txt; git rev-parse --abbrev-ref side@{upstream}", "ahead one mine main")

	s.sh("git sparse-checkout set --no-cone /b.txt")
	s.turn("Reset", testkit.Bash("git reset --hard HEAD~"))
	s.docket("undo last")
	s.prints("ls; git status --short; git log -1 --format=%s", "b.txt M b.txt ahead")

	s.sh("git sparse-checkout disable")
	s.turn("Reset", testkit.Bash("git reset --hard HEAD~"))
	s.sh("echo later > c.txt; git add c.txt; git commit -qm later; echo later > b.txt")
	if refused := s.Docket("undo", "last"); refused.Status != 1 || !strings.Contains(refused.Stderr, "b.txt has changed since") {
		t.Errorf("got %+v", refused)
	}
	s.docket("undo last --to ../old", "b.txt")
	s.prints("git log -1 --format=%s; cat b.txt ../old/b.txt", "later later one mine")
}

func TestWhatTheAgentHasReadStaysTheUsersWhenItIsTypedOut(t *testing.T) {
	s := inProcess(t, "echo 'my own words' > notes")
	s.begin("Copy", testkit.Bash("cat notes"), write("copy", "my own words\n"), testkit.Bash("git add copy && git commit -m copy"))
	dialog := s.pi.AwaitDialog()
	if slices.Contains(dialog.Options, "Allow for this session") {
		t.Errorf("a commit of the user's lines can be allowed for good:\n%s", dialog.Text)
	}
	s.pi.Answer(dialog, "Block")
}

func TestAJobCannotWriteItselfARule(t *testing.T) {
	s := inProcess(t, "echo mine >> a.txt")
	wait, reached, resume := s.pause()
	s.turn("Serve", testkit.Bash("("+wait+`; printf '[[rule]]\nverdict="allow"\nacts=["discard"]\n' >> `+s.Paths.Config+"; rm b.txt) >/dev/null 2>&1 &"))
	reached()
	resume()
	s.AwaitEvent(journal.Stepped{}.Type(), 1)
	if result := s.Docket("check", "git restore a.txt"); result.Status != 3 {
		t.Errorf("the job's rule counts: %s", result.Stdout)
	}
}
