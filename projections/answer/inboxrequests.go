package answer

import (
	"cmp"
	"context"

	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/watch"
	"docket/projections"
)

// liveFlow is one that has a request, with its first and last events.
type liveFlow struct {
	prflow.State
	granted, latest projections.Entry
	request         change.Request
}

// listFlows lists the flows among the open matters, and finds the requests that are left to list.
func (in *inboxing) listFlows(ctx context.Context, open []projections.Entry) error {
	var flows []liveFlow
	var keys []string
	for _, matter := range open {
		if matter.Type != (prflow.Granted{}).Type() {
			continue
		}
		episode, err := in.log.Episode(ctx, matter, 0)
		if err != nil {
			return err
		}
		if state := stateOf(episode, prflow.Machine.Apply); state.Request != nil {
			flows = append(flows, liveFlow{state, matter, episode[len(episode)-1], asLastSeen(*state.Request, episode)})
			keys = append(keys, state.Request.Ref.Key())
		}
	}
	news, err := in.log.FreshRequests(ctx, in.Since, keys)
	for _, entry := range news {
		entry = entry.Decoded()
		in.requests[entry.Request().Ref.Key()] = entry
	}
	for _, flow := range flows {
		in.flow(flow)
	}
	return err
}

// flow lists a flow's request, unless the log has later news of that from elsewhere.
func (in *inboxing) flow(flow liveFlow) {
	ref := flow.request.Ref
	attended := in.Attended(cmp.Or(flow.Session, flow.granted.Session), ref.Repo)
	news, open := in.requests[ref.Key()]
	_, closed := news.Event().(watch.Abandoned)
	// A flow that is being read learns of a closing itself, and may be right that it is open again.
	if !open || news.Seq > flow.latest.Seq && !attended && (!closed || !in.Served) {
		return
	}
	delete(in.requests, ref.Key())
	section, why := in.standing(flow.Flow, attended)
	in.add(section, flow.latest, "", ref.URL(), titleOf(flow.request), why...)
}

func (in *inboxing) standing(flow prflow.Flow, attended bool) (Section, []string) {
	reasons, section := flow.Reasons(in.Now), Blocked
	if flow.HandedOver != nil || len(reasons) == 0 {
		section = Waiting
	}
	why := texts(reasons)
	switch {
	case !attended && !in.Served:
		return Waiting, append(why, "its session is closed, and nobody has read it since", in.Advice["left"], in.Advice["unread"])
	case !attended && flow.NeedsSession(in.Now):
		if len(reasons) == 0 {
			why = []string{"nothing stands in its way, but it is not unattended"}
		}
		return Waiting, append(why, "its session is closed", in.Advice["left"])
	case len(reasons) == 0:
		return section, []string{"nothing stands in its way: it merges " + map[bool]string{true: "once the agent has stopped", false: "at the next poll"}[attended]}
	}
	return section, why
}

// request lists an open request that no flow accounts for.
func (in *inboxing) request(news projections.Entry) {
	request := *news.Request()
	switch read, isRead := news.Event().(prflow.Read); {
	case request.State != change.Open:
	case isRead:
		section, why := Blocked, texts(read.Reasons)
		if read.AwaitsAuthor() {
			section = Waiting
		}
		if !in.Served {
			why = append(why, "nobody has read it since", in.Advice["unread"])
		} else if len(why) == 0 {
			why = []string{"nothing stands in its way, and merging it is left to you"}
		}
		in.add(section, news, "", request.Ref.URL(), titleOf(request), why...)
	case !news.Time.Before(in.Since):
		in.add(Blocked, news, "", request.Ref.URL(), titleOf(request), "its reviews and checks have not been read", in.Advice["unread"])
	}
}

func texts(reasons []prflow.Reason) (all []string) {
	for _, reason := range reasons {
		all = append(all, reason.Text)
	}
	return all
}
