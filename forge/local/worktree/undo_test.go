package worktree_test

import (
	"slices"
	"strings"
	"testing"

	"docket/domain/journal"
	"docket/forge/local/gittest"
)

const (
	wipe      = "git reset -q --hard; git clean -qfd"
	diverge   = "git checkout -qb side HEAD~; echo side > a; git commit -qam side;"
	conflict  = diverge + "git merge -q main || true;"
	submodule = "git clone -q . sub; git -c protocol.file.allow=always submodule -q add ./sub sub; git commit -qm sub; git submodule -q absorbgitdirs;"
	collect   = "git reflog expire --expire=now --all; git gc -q --prune=now"
)

func TestAnUndoIsExactAndCanBeUndoneEvenAfterGarbageCollection(t *testing.T) {
	for name, c := range map[string]struct{ setup, command string }{
		"staged and unstaged": {"echo staged > a; git add a; echo unstaged > a; echo new > n; git add n; rm d/b; git rm -q --cached c", wipe},
		"odd files": {
			`printf '\0\377' > $'a "b"\\\n\377\r'; echo x > ./-f; ln -s nowhere link; mkdir -p e/mpty u; echo s > u/key; chmod 600 u/key; chmod 700 u; chmod +x a; : > zero`, wipe,
		},
		"line ends and filters": {
			`git config core.autocrlf input; git config filter.up.clean 'tr a-z A-Z'; echo 'n filter=up' > .git/info/attributes
			printf 'x\r\ny\n' > a; echo small > n`, wipe,
		},
		"large files": {
			`git lfs install --local; git lfs track '*.bin'; echo one > x.bin; echo one > y.bin; git add .; git commit -qm large
			echo two > y.bin; git commit -qam larger; echo edit > x.bin`, "git reset -q --hard HEAD~",
		},
		"a sparse checkout":              {"echo two > d/b; git commit -qam three; git sparse-checkout set --no-cone /a /.gitignore; echo edit > a", "git reset -q --hard HEAD~2"},
		"a shallow history":              {"git rev-parse HEAD > .git/shallow; echo edit > a", wipe},
		"a deleted ignore file":          {"rm .gitignore; echo x > a.log", "git clean -qfd; git reset -q --hard"},
		"a staged rename":                {"git mv a z; echo more >> z", wipe},
		"a link over a folder":           {"rm -r d; ln -s .. d", wipe},
		"a hidden mode change":           {"git config core.fileMode false; chmod +x a; echo edit > a", wipe},
		"a renamed branch":               {"git branch old; echo edit > a", "git branch -M old"},
		"intent to add":                  {"echo new > n; git add -N n", wipe},
		"file became a folder":           {"rm a; mkdir a; echo in > a/x", wipe},
		"folder became a file":           {"rm -r d; echo flat > d", wipe},
		"assumed unchanged":              {"echo hidden > a; git update-index --assume-unchanged a", "git update-index --no-assume-unchanged a; " + wipe},
		"ignored by a new rule":          {"echo secret >> .gitignore; echo key > secret; echo x > a.log", wipe},
		"ignored files":                  {"echo x > a.log; mkdir -m 700 o.log; echo y > o.log/f", "git clean -qfdx"},
		"a named ignored file":           {"mkdir o.log; echo KEY=1 > o.log/.env", "echo KEY= > o.log/.env"},
		"an overwritten one":             {"git switch -qc other; echo theirs > x.log; git add -f x.log; git commit -qm log; git switch -q main; echo mine > x.log", "git checkout -q other"},
		"an earlier commit":              {"echo edit > a", "git reset -q --hard HEAD~"},
		"a mixed reset":                  {"", "git reset -q HEAD~"},
		"a commit":                       {"echo new > n; echo edit > a", "git add -A && git commit -qm three"},
		"an amended commit":              {"echo new > n", "git add .; git commit -q --amend -m other"},
		"a forced switch":                {"git branch old HEAD~; echo edit > a", "git checkout -qf old"},
		"a new branch":                   {"", "git switch -qc new"},
		"a detached head":                {"git checkout -q --detach; git commit -q --allow-empty -m loose; echo edit > a", "git checkout -qf main"},
		"a branch and a tag":             {diverge + "git branch -qu main; git tag -am note v1; git checkout -q main", "git branch -qD side; git tag -d v1"},
		"a remote":                       {"git remote add origin .; git fetch -q origin; git branch -qu origin/main", "git remote remove origin"},
		"stash entries":                  {"echo 1 > a; git stash -qm first; echo 2 > n; git stash -qum second", "git stash clear"},
		"a stash":                        {"echo 1 > a; echo 2 > n", "git stash -qu"},
		"a popped stash":                 {"echo 1 > a; echo 2 > n; git stash -qu", "git stash pop -q && sleep 0"},
		"a conflict":                     {conflict + "echo half resolved > a", "git checkout -q --theirs a; git add a"},
		"an aborted merge":               {conflict + "echo resolved > a", "git merge --abort"},
		"a stopped rebase":               {diverge, "git rebase -q main || true"},
		"an aborted rebase":              {diverge + "git rebase -q main || true; echo resolved > a", "git rebase --abort"},
		"no commits yet":                 {"git checkout -q --orphan fresh; echo new > n", "git rm -qrf .; git clean -qf"},
		"a deleted folder":               {"mkdir -p notes/empty; echo n > notes/n; chmod 700 notes; chmod 600 d/b", "rm -rf notes d"},
		"private files that git removes": {"chmod 700 d; chmod 600 d/b", "git rm -qr d"},
		"permissions":                    {"echo n > d/n", "chmod -R go-rwx d"},
		"a branch named like a file":     {"git branch a HEAD~", "git checkout -q a --"},
		"a concluded merge":              {conflict + "echo both > a; git add a", "git commit -qm merged"},
		"sed":                            {"echo edit >> long", "sed -i /edit/d lo*"},
		"a redirection":                  {"echo edit > a", "git show HEAD:a > a"},
		"a move over a file":             {"echo edit > a; echo new > n", "mv n a && mkdir -p x/y && mv d x/y"},
		"a script":                       {"echo edit > a; echo new > n; echo KEY=1 > env.log", "perl -e 'unlink qw(n d/b env.log); open F, q(>a)'"},
		"in a submodule":                 {submodule + "echo edit > sub/a; echo new > sub/n", "cd sub && git reset -q --hard HEAD~ && rm n"},
		"a whole submodule":              {submodule + "echo edit > sub/a", "rm -rf sub"},
		"in a nested repository":         {"git clone -q . nested; echo edit > nested/a", "git -C nested restore a; echo x > c"},
		"a whole nested one":             {"git clone -q . nested; echo edit > nested/a", "rm -rf nested"},
		"beside many dependencies":       {"echo '{}' > package.json; mkdir -p node_modules/x src; touch node_modules/x/{1..50}; echo work > src/feature.ts", "git clean -qfd src"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if strings.Contains(c.setup, "lfs") {
				gittest.Need(t, "git-lfs")
			}
			s := newScene(t, c.setup)
			before := s.everything()
			step := s.agent(c.command)
			after := s.everything()
			if slices.Equal(before, after) {
				t.Fatal("the command changed nothing")
			}
			s.sh("test -e .git/refs/stash || { " + collect + "; }")
			undo := s.undo(step)
			s.want(before)
			s.sh("git fsck --no-dangling")
			s.undo(undo.Step.ID)
			s.want(after)
		})
	}
}

func TestRecordingAddsNothingToTheRepository(t *testing.T) {
	t.Parallel()
	s := newScene(t, "echo secret > key; echo edit > a; git branch side")
	const inventory = "find .git/objects -type f | sort; ls .git; git for-each-ref"
	before := s.sh(inventory)
	s.agent("rm key c; echo x > a")
	s.tool("d/b", "echo y > d/b")
	_, err := s.journal.Work(t.Context(), s.Dir, "session")
	s.check(err)
	if after := s.sh(inventory); after != before {
		t.Errorf("it had\n%s\nand has\n%s", before, after)
	}
	s.prints("find "+s.store+" -perm /077", "")
	if s.agent("true; touch -c a") != "" {
		t.Error("a call that changed nothing made a step")
	}
}

func TestLaterEditsAreMergedOrAreInTheWay(t *testing.T) {
	t.Parallel()
	s := newScene(t, "sed -i s/^2$/mine/ long")
	s.agent("git restore long")
	s.sh("sed -i s/^2$/later/ long")
	s.refused("last", "in-the-way", "long has changed since")
	written, _, err := s.journal.WriteOut(s.request("last"), s.store+"-out")
	s.check(err)
	s.prints("sed -n 2p "+s.store+"-out/"+string(written[0]), "mine")

	s.sh("git restore long; sed -i s/^19$/later/ long")
	s.undo("last")
	s.prints("sed -n '2p;19p' long", "mine later")
}

func TestLaterCommitsStayOnTheBranch(t *testing.T) {
	for command, lost := range map[string]string{"git reset -q --hard HEAD~": "two two", "git commit -q --amend -m other": "two two"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, "")
			step := s.agent(command)
			s.sh("echo mine > n; git add n; git commit -qm mine; echo edit >> long;" + collect)
			head := s.Head()
			s.undo("last")
			s.prints("git rev-parse HEAD; tail -1 long; cat n", head+" edit mine")
			s.prints("cat a; git log -1 --format=%s docket/"+step+"/main", lost)
		})
	}
}

func TestOnlyWhatTheCommandDidComesBack(t *testing.T) {
	t.Parallel()
	other := t.TempDir()
	s := newScene(t, "echo lost > a; git worktree add -qb side "+other)
	step := s.agent("git restore a && sleep 0", "echo saved > c; git tag mine; git -C "+other+" commit -q --allow-empty -m elsewhere")
	if left := s.undo("last").Left; len(left) != 1 || len(left[0].Files) != 1 || left[0].Files[0].Path != "c" || len(left[0].Refs) > 0 {
		t.Errorf("it left %+v", left)
	}
	s.prints("cat a c; git tag; git log -1 --format=%s side", "lost saved mine elsewhere")
	s.refused(step, "nothing-to-restore", "--unclear")

	request := s.request(step)
	request.Unclear = true
	_, err := s.journal.Undo(t.Context(), request)
	s.check(err)
	s.prints("cat a c; git log -1 --format=%s side", "lost two elsewhere")
}

func TestASaveDuringAResetIsUnclear(t *testing.T) {
	t.Parallel()
	s := newScene(t, "echo lost > a")
	s.agent("git reset -q --hard && sleep 0", "echo saved > c; echo new > n")
	s.undo("last")
	s.prints("cat a c n", "lost saved new")
}

func TestAFinishedRebaseIsUndoneWhole(t *testing.T) {
	for name, resolve := range map[string]func(*scene){
		"the agent resolves": func(s *scene) { s.tool("a", "echo both > a"); s.agent("git add -A") },
		"the user resolves":  func(s *scene) { s.sh("echo both > a; git add a") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, diverge+"echo notes > notes")
			before := s.everything()
			s.agent("git rebase -q main || true")
			resolve(s)
			s.agent("git rebase --continue")
			s.sh(collect)
			after := s.everything()
			undo := s.undo("last")
			s.want(before)
			s.refused("last", "nothing-lost", "No step")
			s.undo(undo.Step.ID)
			s.want(after)
		})
	}
}

func TestLastWalksBackThroughLossesOnly(t *testing.T) {
	t.Parallel()
	s := newScene(t, "git switch -qc ahead; echo new > pulled; git add .; git commit -qm ahead; git switch -q main; echo first > n; echo second > a")
	s.agent("rm n")
	s.agent("git reset -q --hard")
	s.agent("git pull -q --ff-only . ahead")
	s.tool("long", "echo added >> long")
	s.agent("mv d e")

	undo := s.undo("last")
	s.prints("cat a; git log -1 --format=%s", "second ahead")
	s.undo("last")
	s.prints("cat n a pulled e/b; tail -1 long", "first second new one added")
	s.refused("last", "nothing-lost", "No step")

	s.undo(undo.Step.ID)
	s.prints("cat a", "two")
	s.undo("last")
	s.prints("cat a", "second")
}

func TestAWholeTurnIsUndone(t *testing.T) {
	t.Parallel()
	s := newScene(t, "echo mine >> long; mkdir -m 700 empty")
	before := s.everything()
	s.turn = journal.Turn{ID: "turn-1"}
	s.tool("long", "sed -i 1d long")
	s.tool("empty/new/n", "mkdir empty/new; echo n > empty/new/n")
	s.agent("git switch -qc topic && git add -A && git commit -qm work")
	s.agent("sed -i 1d long; rm c")
	s.undo("turn-1")
	s.want(before)
}

func TestARemovedWorktreeComesBack(t *testing.T) {
	t.Parallel()
	s := newScene(t, "git worktree add -q linked; cd linked; git commit -q --allow-empty -m own; echo edit > a; echo new > n; rm c")
	before := s.everything()
	s.agent("git worktree remove -f linked && git branch -qD linked")
	s.sh(collect)
	s.undo("last")
	s.want(before)
}

func TestWhatIsInTheWayIsNamed(t *testing.T) {
	for name, c := range map[string]struct{ command, later, code, because string }{
		"a folder":         {wipe, "mkdir -p u/n; echo x > u/n/keep.log", "in-the-way", "u/n"},
		"a link":           {wipe, "ln -s d u", "in-the-way", "u "},
		"a new file":       {wipe, "mkdir u; echo other > u/n", "in-the-way", "u/n"},
		"a lock":           {"git rm -q c", "touch .git/index.lock", "index-locked", "index.lock"},
		"a merge":          {"git commit -q --amend -m x", conflict, "in-the-way", "in progress"},
		"another branch":   {"git reset -q --hard HEAD~", "git switch -qc other", "in-the-way", "git switch main"},
		"a later commit":   {"git commit -q --allow-empty -m x", "git commit -q --allow-empty -m mine", "in-the-way", "main has later commits"},
		"a reused name":    {"git branch x", "git switch -q x", "in-the-way", "checked out"},
		"commits on a new": {"git switch -qc x", "git commit -q --allow-empty -m mine", "in-the-way", "x"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, "mkdir u; echo new > u/n")
			step := s.agent(c.command)
			s.sh(c.later)
			s.refused(step, c.code, c.because)
		})
	}
}
