package guard_test

import (
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/policy"
)

func TestABlockedCommandHasNoOutcome(t *testing.T) {
	state := guard.Machine.Fold(guard.State{}, guard.Asked{}, guard.Answered{Answer: guard.Refused})
	for _, event := range []domain.Event{guard.Answered{Answer: guard.Allowed}, guard.Saved{}, guard.Finished{}} {
		if _, err := guard.Machine.Decide(state, event); domain.RefusalCode(err) != "out-of-order" {
			t.Errorf("%s: got %v", event.Type(), err)
		}
	}
}

func TestACommandClaimsOnlyWhatItCouldHaveMade(t *testing.T) {
	for command, entries := range map[string][]string{
		"git commit -m Work":           {"-commit: Mine", "+commit: Work", "-commit: Work", "-commit (amend): Work"},
		"git commit --amend --no-edit": {"-commit: Mine", "+commit (amend): Old", "-commit (amend): Mine"},
		"git commit --no-edit":         {"+commit (merge): Merge main", "-commit (merge): Merge again", "-commit: Mine"},
		"git rebase main":              {"+rebase (pick): One", "+rebase (pick): Two", "-rebase (pick): One", "-cherry-pick: Three"},
		"git merge main":               {"+merge main: Merge made by the 'ort' strategy.", "-commit (merge): Merge main"},
	} {
		claims := guard.Subject{Acts: []policy.Act{{Act: classify.Act{Args: strings.Fields(command)}}}}.Claims()
		for _, entry := range entries {
			if got := claims(entry[1:]); got != (entry[0] == '+') {
				t.Errorf("%s, %q: got %t", command, entry, got)
			}
		}
	}
}

func TestACommandDictatesOnlyWholeLines(t *testing.T) {
	for argument, want := range map[string]bool{
		"Fix (it)": true, "-amFix (it)": true, "--message=Fix (it)": true, " Fix (it) \n\nFor good.": true,
		"Fix (it) again": false, "Do not Fix (it)": false, "Fix it": false,
	} {
		command := guard.Subject{Acts: []policy.Act{{Act: classify.Act{Args: []string{"git", "commit", argument}}}}}
		if got := command.Claims()("commit: Fix (it)"); got != want {
			t.Errorf("%q: got %t", argument, got)
		}
	}
}
