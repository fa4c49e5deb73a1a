package herald_test

import (
	"testing"

	"docket/domain/herald"
)

// The replies are model-labelled.
func TestHowTheRuleReadsReplies(t *testing.T) {
	for want, replies := range map[string][]string{
		"yes": {"yes", "Y", "OK.", "lgtm!!", " Go  ahead. \r\n", "YES !"},
		"objection": {
			"no", "No.", "NO!!", "nope", "no, thanks", "no thanks", "stop", "Please stop.", "wait, what is that?", "don’t", "Do not commit this",
			"not yet", "hold on a second", "yes, but drop the README", "OK but reword it", "Looks good, except the second one",
			"only if the tests pass", "sure, if the tests pass", "go ahead unless it breaks CI", "yes... actually no", "nein", "不要", "ok wait", "no - wrong branch",
		},
		"for the model": {
			"yes?", "yes yes", "yes please", "ship it", "No problem, ship it", "no worries, go", "No objections.", "why not", "can't wait, do it",
			"stop asking and commit", "not perfect but ship it", "yes, even if it is ugly", "nothing to add", "ja", "sí, adelante", "no-op changes are fine", "",
		},
	} {
		for _, reply := range replies {
			got := "for the model"
			if herald.Objects(reply) {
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
