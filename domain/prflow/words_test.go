package prflow_test

import (
	"strings"
	"testing"

	"docket/domain/prflow"
)

func TestPlainWordsOnARequest(t *testing.T) {
	for stance, comments := range map[prflow.Stance][]string{
		prflow.NotYet: {
			"Please don't merge until tomorrow", "DO NOT MERGE", "**Do not** merge.", "Don’t merge this yet, QA is on it.", "dont merge pls", "DNM",
			"do-not-merge", "LGTM, but please do not merge before Monday's release", "This shouldn't be merged until #12 is in.", "Not ready to merge",
			"Can we hold off on merging this?", "hold off until Tuesday", "/hold", "Please hold", "Let's wait until after the freeze.", "Not yet.",
			"I'd rather we didn't merge this today", "I don't think we should merge this", "I don't want this merged yet", "No merging during the freeze!",
			"Wait for Dana's sign-off before merging", "I'd like to test this on staging before it goes in", "Only merge once legal has replied",
			"Merge this after the release", "I'll merge it myself", "Please wait for my review", "NACK", "Let's not land this before the demo",
			"Bitte noch nicht mergen", "先不要合并", "Nice work.\r\n\r\n- [ ] don't merge into main", "Please wait with merging", "`do not merge`",
			"Don't merge #41 yet", "Please don't merge 🙏", "Do not, under any circumstances, merge this", "Don't merge any of this",
			"Please leave this unmerged for now", "Blocked on #12", "please wait", "This must not go out before Monday",
			strings.Repeat("a log line\n", 5000) + "So don't merge it.",
		},
		prflow.GoAhead: {
			"Go ahead", "OK, go ahead and merge.", "The release is out, you can merge now. Thanks!", "LGTM", "Good to go!", "ship it", "Merge away",
			"Feel free to merge", "/unhold", "/hold cancel", "> Please don't merge\n\nOk to merge now", "No objections from me.", "@author go ahead",
			"This can be merged now", "No need to wait, go ahead", "It's tomorrow, go ahead", "All good, merge when ready", "Go ahead, don't wait for me",
		},
		prflow.Neutral: {
			"Don't merge these two functions.", "Don't forget to merge main into this", "Wait for the lock here.", "Fix the typo before merging.",
			"Go ahead and rename it", "LGTM once the tests pass", "Can I go ahead?", "Good to go, but fix the name", "Looks good", "Merge the two loops.",
			"```\n// do not merge\n```", "> don't merge\nWho said that?", "Hold the mutex while you read it", "No merge conflicts here", "Thanks", "",
			"This is not good to go", "A nit, not blocking merge", "This shouldn't hold up merging", "No need to wait before merging", "Wait, why is this here?",
		},
	} {
		for _, comment := range comments {
			if got := prflow.StanceOfComment(comment); got != stance {
				t.Errorf("%.80q is read as %s, want %s", comment, got, stance)
			}
		}
	}
}

func TestWordsInTheChatMustNameMerging(t *testing.T) {
	for text, stance := range map[string]prflow.Stance{
		"Don't merge yet": prflow.NotYet, "add a greeting but do not merge it": prflow.NotYet, "hold the merge": prflow.NotYet,
		"leave the merge to me": prflow.NotYet, "let me look before you merge": prflow.NotYet, "fix it without merging": prflow.NotYet,
		"ok, you can merge it now": prflow.GoAhead, "lift the hold": prflow.GoAhead, "merge it": prflow.GoAhead,
		"go ahead": prflow.Neutral, "hold on": prflow.Neutral, "not yet": prflow.Neutral, "merge main into it": prflow.Neutral,
		"ready to merge?": prflow.Neutral, "don't merge the two lists": prflow.Neutral, "fetch main, then merge it": prflow.Neutral,
		"sort, merge, and print the lists": prflow.Neutral, "fix it, then you can merge": prflow.Neutral, "looks good, merge it": prflow.GoAhead,
		"why hasn't it merged?": prflow.Neutral, "why did it not merge?": prflow.Neutral,
	} {
		if got := prflow.StanceOfChat(text); got != stance {
			t.Errorf("%q is read as %s, want %s", text, got, stance)
		}
	}
}
