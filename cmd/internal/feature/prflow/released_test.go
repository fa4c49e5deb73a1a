package prflow_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/testkit"
	"docket/domain/prflow"
	"docket/eventstore"
	"docket/eventstore/lock"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
	"docket/projections"
	"docket/projections/logtest"
)

// released puts the story where a sidecar of commit cd516b8 was when it wrote testdata/flow-format-1:
// a request is in review, and the agent was told of a comment that it has not answered.
// The flow's session gets the id given, and the clock is set to ten minutes later.
func (s *story) released(session string) {
	dir := filepath.Join(testkit.Root(), "testdata", "flow-format-1")
	text := string(logtest.Must(os.ReadFile(filepath.Join(dir, "log.jsonl"))))
	first := logtest.Must(eventstore.Collect(projections.ReadExport(strings.NewReader(text))))[0]
	grant := first.Event().(prflow.Granted)

	s.Repo.Git("fetch", "--update-head-ok", filepath.Join(dir, "clone.bundle"), "+refs/heads/*:refs/heads/*")
	s.Repo.Git("switch", "--discard-changes", grant.Branch)
	s.Repo.Git("push", "--force", "--set-upstream", "origin", "main", grant.Branch)
	s.forge.Open(grant.Branch)
	s.forge.CommentOnLine(forgetest.Reviewer, 1, "greeting.txt", 1, "A typo?")

	text = strings.NewReplacer(grant.Top, s.Repo.Dir, grant.Repo.Host, s.forge.Host, grant.Repo.Project, s.forge.Project, first.Session, session).Replace(text)
	var records []eventstore.Record
	for _, entry := range logtest.Must(eventstore.Collect(projections.ReadExport(strings.NewReader(text)))) {
		records = append(records, entry.Record)
	}
	s.time.Skip(time.Until(first.Time) + 10*time.Minute)
	logtest.Add(s.Store(), records...)
}

func (s *story) fixAndMerge() {
	s.t.Helper()
	s.AwaitEvent("prflow.point_settled", 1)
	s.pi.AwaitSettled()
	s.forge.Approve(forgetest.Reviewer, 1)
	s.awaitMerge()
	s.equal("the greeting", s.mirror().Git("show", "origin/main:greeting.txt"), "hello")
	s.equal("grants", len(s.Events("prflow.granted")), 1)
}

func TestAFlowOfTheFirstReleaseCarriesOnInItsSession(t *testing.T) {
	gittest.Long(t)
	s := onGitHub(t)
	s.pi = s.Start()
	s.say()
	session := s.pi.State()
	s.pi.Quit()
	s.released(session.SessionID)

	s.pi = s.Start("--session", session.SessionFile)
	s.Model.Script(write("greeting.txt", "hello\n"), flow("publish"), flow("status"), answerLast("Fixed.", "outcome", "fixed"))
	s.pi.Type("deal with the review")
	s.fixAndMerge()
	s.equal("dialogs", s.count("dialog", ""), 0)
	s.equal("reports that came again", s.count("message", "A typo?"), 0)
}

func TestAFlowOfTheFirstReleaseIsTakenOverOnceItsSidecarHasGone(t *testing.T) {
	s := onGitHub(t)
	s.released("old")
	// That sidecar holds no lock for a flow, but this one for its request's watch.
	sidecar := lock.Shared(filepath.Join(s.Paths.Locks(), fmt.Sprintf("watcher-%.12x", sha256.Sum256([]byte("old\n"+s.forge.Ref(1).Repo.Key())))))
	logtest.Must(sidecar.Try())
	s.pi = s.Start()
	s.pi.Type("/pr-flow take")
	s.pi.AwaitNotify("No such PR flow waits")
	s.pi.Quit()

	sidecar.Release()
	s.Model.Script(write("greeting.txt", "hello\n"), flow("publish"), answerLast("Fixed.", "outcome", "fixed"))
	s.takeOver()
	s.fixAndMerge()
	s.equal("reports of the comment", s.count("message", "A typo?"), 1)
}
