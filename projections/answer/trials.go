package answer

import (
	"context"
	"time"

	"docket/domain/guard"
	"docket/domain/policy"
	"docket/projections/query"
)

// Trials is what other rules would have made of the log's guarded commands.
type Trials struct {
	// Questions counts those that were asked.
	Questions int
	// Changed holds the commands whose verdict would have been another, oldest first.
	Changed []Trial
}

// Trial is one such command.
type Trial struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	guard.Trial
}

// TryRules decides every guarded command again, under the rules.
func TryRules(ctx context.Context, l *query.Log, rules []policy.Rule) (report Trials, _ error) {
	waiting := map[string]int{} // the changed trials that have no answer yet, by stream
	types := []string{guard.Asked{}.Type(), guard.Answered{}.Type(), guard.Passed{}.Type(), guard.Blocked{}.Type()}
	for entry, err := range l.Find(ctx, query.Filter{Types: types}) {
		if err != nil {
			return report, err
		}
		event := entry.Event()
		if answered, ok := event.(guard.Answered); ok {
			if i, changed := waiting[entry.Stream]; changed {
				report.Changed[i].Answer = answered.Answer
			}
			delete(waiting, entry.Stream)
			continue
		}
		t, ruled := guard.Try(event, rules)
		if t.Was == policy.Ask {
			report.Questions++
		}
		if ruled && t.Verdict != t.Was {
			waiting[entry.Stream] = len(report.Changed)
			report.Changed = append(report.Changed, Trial{ID: entry.Begins(), Time: entry.Time, Trial: t})
		}
	}
	return report, nil
}
