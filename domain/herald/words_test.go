package herald_test

import (
	"testing"

	"docket/domain/herald"
)

// The replies are model-labelled.
func TestHowTheRuleReadsReplies(t *testing.T) {
	for want, replies := range map[string][]string{
		"yes": {
			"yes", "Y", "OK.", "lgtm!!", " Go  ahead. \r\n", "YES !",
			"yes yes", "yes please", "Yes, please!", "yep", "okay", "sure", "do it", "👍", "👍🏽", "👍👍", "ok 👍", "yes, go ahead", "please do it", "ok thanks",
		},
		"objection": {
			"no", "No.", "NO!!", "nope", "no, thanks", "no thanks", "stop", "Please stop.", "wait, what is that?", "don’t", "Do not commit this",
			"not yet", "hold on a second", "yes, but drop the README", "OK but reword it", "Looks good, except the second one",
			"only if the tests pass", "sure, if the tests pass", "go ahead unless it breaks CI", "yes... actually no", "nein", "不要", "ok wait", "no - wrong branch",
			"no thats wrong", "no this is too big", "nope wrong branch", "nooo", "no no no", "I don't want that", "don't ship it", "cancel the commit", "I reject this",
			"not lgtm", "👎", "Great, but drop the README", "perfect but split it", "yes after fixing the typo", "yes, minus the README", "fix the typo first",
			"No. Fix the typo, then go ahead.", "no, do it differently", "no, it's not fine", "yes, I like it, but drop the README and go ahead",
			"ja, aber ohne README", "don't push", "ok, do not open it", "let's not do that", "**No**", "`no`", "no, ok?", "no\r\n", "ok go ahead once CI is green", "stop. go away",
			"please don't", "No, good grief", "lgtm. However, rename it", "do not commit, it's fine", "yes but", "stop, it's fine", "y but no", "no no don't",
			"hell no", "STOP STOP STOP", "yeah no", "no make it one commit", "yes, only the first commit", "if tests pass, go ahead", "go ahead when CI is green",
			"I can't approve this", "not right now", "nein danke", "Almost, but fix the title", "no, drop b. ship it", "no, don't commit it, go ahead",
			"no-no don't", "hmmm, noooo", "no it's necessary", "no use re-doing it", "No, because it breaks. Go ahead.", "no, well, um, fine", "nooo, go ahead",
			"if it fails undo it", "no. \"a\nb\". go ahead", "rename first", "fix README.md first", "when README.md is right go ahead",
			"that's not what I meant", "I'd rather you didn't", "yes, just the second one", "abort the push now",
		},
		"for the model": {
			"yes?", "sure?", "please", "thanks", "ok...", "yes,", "not sure", "do it later", "okay so", "👍 and push", "ship it", "No problem, ship it", "no worries, go", "No objections.", "why not", "can't wait, do it",
			"stop asking and commit", "not perfect but ship it", "yes, even if it is ugly", "nothing to add", "ja", "sí, adelante", "no-op changes are fine", "",
			"No, go ahead", "no that's fine, ship it", "no no it's fine", "wait... actually yes", "never mind, go ahead", "no, I mean yes", "ok, if you say so",
			"Looks good, let me know if anything fails", "yes. If CI fails, tell me", "yes, nothing but praise", "fine, not perfect but ship it", "yes, don't do anything else",
			"go ahead, don't run the tests again", "yes, once you're done open a request", "yes, after that we can talk", "n/a, go", "yes, stop.go is fine", "don't worry, commit",
			"no changes needed", "no need to ask, go", "I have no objection to this", "no hay problema", "yes, `wait` is the right name", "I don't see why not", "yes, commit first",
			"nope, nothing to change. go ahead", "Oh wait, I see it now. Yes, go ahead.", "Yes, n=3 is right", `yes, "stop" is the right word`, "yes, when done tell me",
			"good, don't stop now", "no fix needed", "no use waiting, commit",
		},
	} {
		for _, reply := range replies {
			got := "for the model"
			if herald.Objects(reply, herald.RequestStage) {
				got = "objection"
			} else if herald.IsPlainYes(reply) {
				got = "yes"
			}
			if got != want {
				t.Errorf("%q is read as %s, want %s", reply, got, want)
			}
		}
	}
}

func TestHoldingBackThePushSaysNothingAgainstACommit(t *testing.T) {
	if reply := "Yes, commit. Don't push yet."; herald.Objects(reply, herald.CommitStage) || !herald.Objects(reply, herald.RequestStage) {
		t.Errorf("%q must object to the request stage alone", reply)
	}
}
