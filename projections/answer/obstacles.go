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

// Obstacles lists what keeps an open request from merging, as far as its flow and watches know.
func Obstacles(ctx context.Context, l *query.Log, ref change.Ref, now time.Time) ([]Obstacle, error) {
	episodes, err := l.RequestEpisodes(ctx, ref, "")
	var gate []Obstacle
	unseen := map[string]Obstacle{}
	for _, episode := range episodes {
		if episode[0].In(prflow.Machine.Kind) {
			flow := stateOf(episode, prflow.Machine.Apply).Flow
			// A request is also named by the flows that are stacked on it.
			if flow.Request != nil && flow.Request.Ref.Key() == ref.Key() && flow.Live() {
				gate = obstaclesOf(flow, episode, now)
			}
		} else if episode[0].In(watch.Machine.Kind) {
			unseen[episode[0].Stream] = watchTrouble(episode[0])
		}
	}
	for _, episode := range episodes {
		if trouble := unseen[episode[0].Stream]; trouble.Text != "" && !slices.Contains(gate, trouble) {
			gate = append(gate, trouble)
		}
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

func obstaclesOf(flow prflow.Flow, episode []projections.Entry, now time.Time) (all []Obstacle) {
	links := linksIn(flow, episode)
	for _, reason := range flow.Reasons(now) {
		o := Obstacle{Text: reason.Text, WaitsFor: reason.WaitsFor}
		if reason.WaitsFor != prflow.Time {
			family, _, _ := strings.Cut(reason.Code, "-")
			o.URL = cmp.Or(links[[2]string{family, reason.About}], flow.Request.Ref.URL())
			o.Text = strings.TrimSuffix(o.Text, ": "+o.URL)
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
		links[[2]string{"unanswered", comment.ID}], links[[2]string{"comment", comment.ID}] = comment.URL, comment.URL
		if slices.ContainsFunc(flow.Reviews, func(r prflow.Reviewed) bool { return r.ID == comment.Review }) {
			links[[2]string{"changes", comment.Author.Login}] = comment.URL
		}
	}
	for _, beneath := range flow.Work.Beneath {
		links[[2]string{"stacked", beneath.Request.Key()}] = beneath.Request.URL()
	}
	return links
}

// noteEnds tells each flow that missed the end of its request what a watch has seen.
func noteEnds(ctx context.Context, l *query.Log, streams []*projections.Folded, before int64) error {
	for _, stream := range streams {
		flow, _ := stream.State.(prflow.State)
		if !flow.Live() || flow.Request == nil {
			continue
		}
		seen, err := l.List(ctx, query.Filter{Naming: &flow.Request.Ref, Origin: stream.Origin, Before: before, Limit: 1,
			Types: []string{watch.Merged{}.Type(), watch.Abandoned{}.Type(), watch.Armed{}.Type()}})
		if err != nil {
			return err
		} else if len(seen) > 0 && seen[0].Request() != nil {
			stream.Overtaken = seen[0].Summary()
		}
	}
	return nil
}
