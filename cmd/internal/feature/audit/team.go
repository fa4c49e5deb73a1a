package audit

import (
	"context"
	"slices"

	"docket/projections/answer"
	"docket/projections/query"
)

// InboxOf returns the local log's inbox, or those of one or all of a team's machines as one.
func InboxOf(ctx context.Context, log *query.Log, origin string, moment answer.Moment) (all answer.Inbox, _ error) {
	origins, err := log.Origins(ctx, origin)
	if err != nil {
		return nil, err
	}
	if log.Team() != nil { // Only a machine itself knows whether its agent has died.
		moment.Alive = func(string) bool { return true }
	}
	for _, origin := range origins {
		inbox, err := answer.InboxAt(ctx, log.From(origin), moment)
		if err != nil {
			return nil, err
		}
		all = append(all, inbox...)
	}
	all.Sort()
	merged := map[string]bool{}
	return slices.DeleteFunc(all, func(item answer.Item) bool {
		listed := item.Section == answer.Merged && merged[item.URL]
		merged[item.URL] = merged[item.URL] || item.Section == answer.Merged
		return listed
	}), nil
}
