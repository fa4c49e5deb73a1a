package audit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/forge/local/git"
	"docket/projections/answer"
)

// Report accounts for the commits that revisions such as "v1..main" name, newest first,
// from since on. While neither they nor the log's acts change, it answers from memory.
func (c *Clone) Report(ctx context.Context, since time.Time, revisions ...string) (answer.Report, error) {
	bounds, err := c.rangeOf(ctx, revisions)
	if err != nil {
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

// rangeOf returns the Bounds of a range of commits. Git itself passes over any other object in silence.
func (c *Clone) rangeOf(ctx context.Context, revisions []string) (all []string, _ error) {
	for _, revision := range revisions {
		bounds, err := c.Bounds(ctx, revision)
		switch {
		case err != nil && git.ExitCode(err) <= 0:
			return nil, err
		case err != nil || len(bounds) == 0:
			return nil, badRange(revision, "git knows no such revision")
		case slices.ContainsFunc(bounds, func(id string) bool { return c.CommitAt(ctx, strings.TrimPrefix(id, "^")) == "" }):
			return nil, badRange(revision, "it names a file, a folder or a commit that this clone lacks")
		}
		all = append(all, bounds...)
	}
	if !slices.ContainsFunc(all, func(id string) bool { return !strings.HasPrefix(id, "^") }) {
		return nil, badRange(strings.Join(revisions, " "), "it only says which to leave out")
	}
	return all, nil
}

func badRange(given, why string) error {
	return domain.Refuse("bad-range", "%s is no range of this repository's commits: %s. Write one such as main, v1.2..main or origin/main..HEAD.", domain.Quote(given), why)
}

// keyOf covers all that a report takes from the clone.
func (c *Clone) keyOf(ctx context.Context, since time.Time, bounds []string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, since.Unix(), bounds, c.Edition())))
}
