package guard_test

import (
	"testing"

	"docket/domain"
	"docket/domain/guard"
)

func TestABlockedCommandHasNoOutcome(t *testing.T) {
	state := guard.Machine.Fold(guard.State{}, guard.Asked{}, guard.Answered{Answer: guard.Refused})
	for _, event := range []domain.Event{guard.Answered{Answer: guard.Allowed}, guard.Saved{}, guard.Finished{}} {
		if _, err := guard.Machine.Decide(state, event); domain.RefusalCode(err) != "out-of-order" {
			t.Errorf("%s: got %v", event.Type(), err)
		}
	}
}
