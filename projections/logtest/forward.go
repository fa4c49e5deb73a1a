package logtest

import (
	"path/filepath"
	"testing"

	"docket/domain/forget"
	"docket/eventstore"
	"docket/eventstore/team"
	"docket/projections/table"
)

// Forward copies a whole log to a team store, under a name that is new there.
func Forward(tb testing.TB, log *eventstore.Store, to *team.Store, origin string) {
	ctx := tb.Context()
	records := Must(eventstore.Collect(log.Select(ctx, "ORDER BY seq")))
	end := Must(eventstore.PositionAt(ctx, log.DB(), forget.Position{}, int64(len(records))))
	machine := team.Machine{Origin: origin, Key: Must(eventstore.LoadKey(ctx, filepath.Join(tb.TempDir(), "key")))}
	Must(0, to.Migrate(ctx))
	Must(0, to.Append(ctx, machine, func(a team.Appender) error {
		return a.Add(ctx, team.Page{Records: records, Terms: table.Terms(records), End: end})
	}))
}
