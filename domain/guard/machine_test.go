package guard_test

import (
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

func TestACommandDictatesOnlyWholeLines(t *testing.T) {
	for argument, want := range map[string]bool{
		"Fix (it)": true, "-amFix (it)": true, "--message=Fix (it)": true, " Fix (it) \n\nFor good.": true,
		"Fix (it) again": false, "Do not Fix (it)": false, "Fix it": false,
	} {
		command := guard.Subject{Acts: []policy.Act{{Act: classify.Act{Args: []string{"git", "commit", argument}}}}}
		if got := command.Dictates("Fix (it)"); got != want {
			t.Errorf("%q: got %t", argument, got)
		}
	}
}
