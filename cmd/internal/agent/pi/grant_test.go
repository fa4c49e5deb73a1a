package pi_test

import (
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// offerFlow returns a terminal that shows the PR flow's question.
func offerFlow(t *testing.T) (*testkit.World, *testkit.Terminal) {
	w, forge := testkit.New(t), forgetest.New(t, change.GitHub)
	w.Repo, w.Env = gittest.At(t, forge.Clone()), append(w.Env, forge.Env()...)
	w.WriteFile(w.Paths.Config, forge.Config())
	w.Model.Script(testkit.Call("write", testkit.Args{"path": "greeting.txt", "content": "hello\n"}))
	term := w.Terminal("--pr-flow")
	term.Type("greet people", enter)
	term.Await("Let the PR flow", "merge", "Don't allow", " s left")
	return w, term
}

func TestTheFlowsGrantIsGivenInTheDialog(t *testing.T) {
	t.Parallel()
	w, term := offerFlow(t)
	term.Type("yes", enter, down, enter)
	term.Await("Steering: yes", "Let the PR flow", "Don't allow")
	term.Type(ctrlR, down, enter)
	w.AwaitEvent("prflow.pushed", 1)
}

func TestAnOpenQuestionDoesNotHoldUpANewSession(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w, term := offerFlow(t)
	term.Type("/new ", enter)
	term.Await("New session")
	term.AwaitGone("Let the PR flow")
	w.AwaitEvent("prflow.declined", 1)
}

func TestTheMergeIsAskedInTheDialogAndQuittingNamesTheRequest(t *testing.T) {
	gittest.Long(t)
	t.Parallel()
	w, term := offerFlow(t)
	w.Model.Script(testkit.Call("pr_flow", testkit.Args{"action": "ready"}), testkit.Say("It is ready."))
	term.Type(ctrlR, down, enter)
	term.Await("It is ready.")
	term.Type("/pr-flow hold QA first", enter)
	term.Await("PR flow: on hold")
	term.Type("/pr-flow merge", enter)
	term.Await("into main now", "you put it on hold: QA first", "Merge anyway")
	term.Type(ctrlR, down, enter)
	term.AwaitGone("Merge anyway")
	screen := term.Quit()
	if !strings.Contains(screen, "/pull/1 is left waiting") {
		t.Errorf("it left:\n%s", screen)
	}
}
