package audit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"strings"
	"time"

	"docket/domain"
	"docket/forge/local/git"
	"docket/projections/answer"
)

// Report accounts for the commits that revisions such as "v1..main" name, newest first,
// from since on. While neither they nor the log's acts change, it answers from memory.
func (c *Clone) Report(ctx context.Context, since time.Time, revisions ...string) (answer.Report, error) {
	bounds, err := c.Bounds(ctx, revisions...)
	if git.ExitCode(err) > 0 || err == nil && len(bounds) == 0 {
		return nil, domain.Refuse("bad-range", "%s is no range of this repository's commits. Write one such as main, v1.2..main or origin/main..HEAD.",
			domain.Quote(strings.Join(revisions, " ")))
	} else if err != nil {
		return nil, err
	}
	memory, err := c.log.Memory(ctx, "report "+c.Main(), c.keyOf(ctx, since, bounds), answer.Bearing())
	if err != nil {
		return nil, err
	}
	var report answer.Report
	if gob.NewDecoder(bytes.NewReader(memory.Recall(ctx))).Decode(&report) == nil {
		return report, nil
	}
	commits, err := c.Commits(ctx, since, bounds...)
	if err == nil {
		report, err = answer.ReportOn(ctx, c.log, c, commits)
	}
	if err != nil {
		return nil, err
	}
	var kept bytes.Buffer
	if err = gob.NewEncoder(&kept).Encode(report); err == nil {
		err = memory.Remember(ctx, kept.Bytes())
	}
	if err != nil {
		c.engine.Log().Warn("cannot keep a report", "error", err)
	}
	return report, nil
}

// keyOf covers all that a report takes from the clone.
func (c *Clone) keyOf(ctx context.Context, since time.Time, bounds []string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, since.Unix(), bounds, c.Edition())))
}
