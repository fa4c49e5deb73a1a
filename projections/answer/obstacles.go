package answer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/watch"
	"docket/projections"
	"docket/projections/query"
)

// Obstacle is one thing that keeps a request from merging.
type Obstacle struct {
	// Text is one inert line.
	Text     string
	WaitsFor prflow.Party
	// URL is the comment, check or request at which it can be dealt with, if there is one.
	URL string
}

// Obstacles lists what keeps an open request from merging, by the latest read of it.
func Obstacles(ctx context.Context, l *query.Log, ref change.Ref, now time.Time) ([]Obstacle, error) {
	episodes, err := l.RequestEpisodes(ctx, ref, "")
	slices.SortFunc(episodes, func(a, b []projections.Entry) int { return projections.Chronologically(a[len(a)-1], b[len(b)-1]) })
	var gate []Obstacle
	var trouble Obstacle
	for _, episode := range episodes {
		switch read, isRead := episode[0].Event().(prflow.Read); {
		case isRead:
			gate, trouble = linked(read.Reasons, ref, nil), Obstacle{}
		case episode[0].In(watch.Machine.Kind):
			trouble = watchTrouble(episode[0])
		case episode[0].In(prflow.Machine.Kind):
			if flow := stateOf(episode, prflow.Machine.Apply).Flow; flow.Live() && flow.Request != nil {
				gate = linked(flow.Reasons(now), ref, linksIn(flow, episode))
			}
		}
	}
	if trouble.Text != "" {
		gate = append(gate, trouble)
	}
	return gate, err
}

func watchTrouble(latest projections.Entry) Obstacle {
	switch e := latest.Event().(type) {
	case watch.Paused:
		return Obstacle{Text: domain.OneLine("Docket cannot check it until you log in: " + e.Reason), WaitsFor: prflow.Person}
	case watch.Stalled:
		return Obstacle{Text: domain.OneLine("Docket cannot check it: " + e.Reason), WaitsFor: prflow.Forge}
	}
	return Obstacle{}
}

func linked(reasons []prflow.Reason, request change.Ref, links map[[2]string]string) (all []Obstacle) {
	for _, reason := range reasons {
		family, _, _ := strings.Cut(reason.Code, "-")
		o := Obstacle{reason.Text, reason.WaitsFor, cmp.Or(links[[2]string{family, reason.About}], request.URL())}
		if at := strings.LastIndex(o.Text, ": http"); at >= 0 && (family == "unanswered" || family == "comment") {
			o.Text, o.URL = o.Text[:at], o.Text[at+len(": "):] // A reason about a comment ends with its link.
		} else if reason.WaitsFor == prflow.Time {
			o.URL = ""
		}
		all = append(all, o)
	}
	return all
}

// linksIn is keyed by the first word of a reason's code, and by what the reason is about.
func linksIn(flow prflow.Flow, episode []projections.Entry) map[[2]string]string {
	links := map[[2]string]string{}
	for _, entry := range episode {
		if failed, ok := entry.Event().(prflow.CheckFailed); ok && failed.Head == flow.Head.ID {
			links[[2]string{"check", failed.Name}] = failed.URL
		}
	}
	for _, comment := range flow.Comments {
		if slices.ContainsFunc(flow.Reviews, func(r prflow.Reviewed) bool { return r.ID == comment.Review }) {
			links[[2]string{"changes", comment.Author.Login}] = comment.URL
		}
	}
	for _, beneath := range flow.Work.Beneath {
		links[[2]string{"stacked", beneath.Request.Key()}] = beneath.Request.URL()
	}
	return links
}

// noteEnds tells each flow that missed the end of its request what was seen elsewhere.
func noteEnds(ctx context.Context, l *query.Log, streams []*projections.Folded, before int64) error {
	for _, stream := range streams {
		flow, _ := stream.State.(prflow.State)
		if !flow.Live() || flow.Request == nil {
			continue
		}
		seen, err := l.List(ctx, query.Filter{Naming: &flow.Request.Ref, Origin: stream.Origin, Before: before, Limit: 1,
			Types: []string{watch.Merged{}.Type(), watch.Abandoned{}.Type(), watch.Armed{}.Type(), prflow.Read{}.Type()}})
		if err != nil {
			return err
		} else if len(seen) > 0 && seen[0].Ending() != "" {
			stream.Overtaken = seen[0].Summary()
		}
	}
	return nil
}
