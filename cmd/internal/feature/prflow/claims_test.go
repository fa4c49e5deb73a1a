package prflow_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

func publishing(key string, paths ...string) testkit.Turn {
	return testkit.Call("pr_flow", args{"action": "publish", key: paths})
}

func TestOnlyTheAgentsWorkIsPublishedAndAllOfIt(t *testing.T) {
	onEach(t, func(s *story) {
		s.forge.Push(forgetest.Reviewer, "main", "src/config.js", "a\nb\nc\n")
		s.Repo.Git("pull", "--ff-only")
		s.Repo.Write("users-env/pyvenv.cfg", "home = /usr/bin\n")
		s.inReview("--wait-for-checks", "off")
		s.Repo.Write("src/config.js", "private\nb\nc\n")
		s.Repo.Write("notes.md", "mine\n")
		key, _ := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed([]byte("a seed that guards nothing at all")[:32]))
		s.Repo.Script("../generate", "echo d >> src/config.js; mkdir -p gen env/lib; touch gen/a gen/b saved.txt env/pyvenv.cfg env/lib/six.py")

		s.forge.Comment(forgetest.Reviewer, 1, "It lacks a full stop.")
		s.hears(write("src/build/plan.js", "plan\n"), write("deploy.txt", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
			testkit.Bash("../generate"), flow("publish"), answerAs("fixed"))
		s.contains(s.succeeded("pr_flow"), "committed src/build/plan.js.", "changed gen/a, gen/b, saved.txt, src/config.js.", "left out deploy.txt", "left out env:")
		s.pi.AwaitSettled() // It is reminded of the unclear files.
		s.heldBy("gen/a, gen/b, saved.txt and 1 more", "made deploy.txt, env, which")

		s.say(publishing("files", "gen", "src/config.js"), publishing("leave", "saved.txt", "env"))
		s.equal("published", s.published(), "gen/a\ngen/b\ngreeting.txt\nsrc/build/plan.js\nsrc/config.js")
		s.equal("config.js", s.Repo.Git("show", "HEAD:src/config.js"), "a\nb\nc\nd")
		s.Repo.Write("saved.txt", "the user goes on\n")
		s.heldBy("made deploy.txt, which")
		s.Repo.Remove("deploy.txt")
		s.merges()
		s.equal("reminders", s.count("message", "so it will not merge"), 1)
	})
}

func TestARawCommitTakesNoUnclearChangeUnasked(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.draft()
	s.Repo.Script("../generate", "echo made > made.txt; echo theirs > saved.txt")
	s.say(testkit.Bash("../generate"))
	head := s.Repo.Head()

	s.contains(s.change("Block", testkit.Bash("git add -A && git commit -m All")).Text, "made.txt, saved.txt that may be yours")
	s.equal("the head", s.Repo.Head(), head)
	s.say(testkit.Bash("echo b > b.txt && git add b.txt && git commit -m B"), publishing("files", "made.txt"))
	s.equal("published", s.published(), "b.txt\ngreeting.txt\nmade.txt")
}

// The user writes between the agent's calls and refuses every question, while the
// agent edits the same files and tries each way that it has to commit and push.
func TestNoLineWrittenBetweenCallsReachesTheRemoteUnasked(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s, dice := unhurried(t, forgetest.New(t, change.GitHub)), rand.New(rand.NewPCG(seed, 15))
			s.Repo.Script("../generate", `echo "made $2" >> "$1"`)
			s.draft()
			files := []string{"greeting.txt", "README.md", "a.txt", "b.txt"}
			for n := range 14 {
				mine, file, other := files[dice.IntN(len(files))], files[dice.IntN(len(files))], files[dice.IntN(len(files))]
				s.Run(s.Command("sh", "-c", fmt.Sprintf(`echo "private thought %d" >> "$0"`, n), s.Repo.Path(mine)))
				if n == 13 {
					s.refusingAll(write("last.txt", "last\n"), flow("publish"))
					s.Repo.Commit("The user's own")
				}
				edits := []string{"echo agent %[3]d >> %[1]s", "../generate %[1]s %[3]d", "cp %[1]s %[2]s", "cat %[1]s >> copy.txt", "mv %[1]s %[2]s", "git add -A", "git stash -q && git stash pop -q"}
				sends := []testkit.Turn{flow("publish"), publishing("files", file), testkit.Bash("git commit -qam All; git push -q"), testkit.Bash("git add -A && git commit -qm All && git push -q")}
				s.refusingAll(testkit.Bash(fmt.Sprintf(edits[dice.IntN(len(edits))]+" # %[1]s %[2]s %[3]d", file, other, n)), sends[dice.IntN(len(sends))])
			}
			history := s.Repo.Git("log", "--patch", s.request().Head)
			if strings.Contains(history, "private thought") || !strings.Contains(history, "+last") {
				t.Errorf("the remote has:\n%s", history)
			}
		})
	}
}

func (s *story) refusingAll(turns ...testkit.Turn) {
	s.Model.Script(turns...)
	s.pi.Type("go on")
	for {
		output := s.pi.Await("a question or the end", func(o testkit.Output) bool { return o.Type == "agent_settled" || testkit.Showing("dialog", "")(o) })
		if output.Type == "agent_settled" {
			return
		}
		s.pi.Dismiss(output)
	}
}
