package prflow

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine/executor"
	"docket/cmd/internal/feature/outbox"
	"docket/cmd/internal/feature/watch"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/notice"
	"docket/domain/prflow"
	"docket/domain/step"
)

// announce turns an event into a note for the agent or a line for the user.
func (f *Flow) announce(s prflow.State, event domain.Event) {
	switch e := event.(type) {
	case prflow.Granted:
		if len(e.Below) > 0 {
			f.note(fmt.Sprintf("PR flow: the next change goes on the branch %s, on top of %s.", domain.OneLine(e.Branch), e.Below[0].Request.URL()))
		} else {
			f.note(fmt.Sprintf("PR flow: this first change starts the flow, on the branch %s.", domain.OneLine(e.Branch)))
		}
	case prflow.Pushed:
		f.rouseAbove()
	case step.Finished:
		f.announceStep(s.Sequence.Steps[e.Index], e)
		if e.Request != nil && e.Outcome == step.Done {
			f.note(nextStep(s))
		}
	case prflow.BranchKept:
		f.tellOfKept(s, e.Why)
	case prflow.HandedOver:
		f.host.Notify(agent.Info, "PR flow: /pr-flow merge shows what holds "+s.Request.Ref.URL()+", and lets you merge it.")
	case prflow.WindowStarted:
		if done := map[string]string{"ready": "It is ready for review", "push": "The push has restarted the review window"}[e.Cause]; done != "" {
			f.note(fmt.Sprintf("PR flow: %s. The window ends at %s. Docket wakes you for any review, so do not wait or poll.", done, prflow.Clock(e.End.Local())))
		}
	case prflow.Commented:
		if !e.Role.Heard() {
			f.host.Notify(agent.Info, "PR flow: the agent is not told of this comment.\n"+outsiderLine(e))
		}
	case prflow.Ended:
		f.forgetTrees()
		if f.rouseAbove() {
			f.note(fmt.Sprintf("PR flow: %s has ended as %s. The flows above it go on.", domain.OneLine(s.Grant.Branch), e.Why))
		} else if e.Why == prflow.Merged {
			f.note(fmt.Sprintf("PR flow: %s has merged, and the grant has ended. The next change starts a new flow from %s.",
				s.Request.Ref.URL(), domain.OneLine(s.Grant.Target)))
		}
	}
}

func (f *Flow) announceStep(s step.Step, e step.Finished) {
	if e.Outcome != step.Done {
		return
	}
	if s.Dequeue != nil {
		f.host.Notify(agent.Info, "PR flow: took "+s.Dequeue.Request.URL()+" out of the merge queue: "+domain.OneLine(s.Dequeue.Why)+".")
	}
	if s.Retarget != nil { // The branch that it stood on may now go.
		for _, lower := range f.where(prflow.State.CleanUpDue) {
			lower.pollSoon()
		}
	}
	if s.CatchUp != nil {
		f.host.Notify(agent.Info, domain.OneLine("PR flow: merged "+s.CatchUp.Target+" into "+s.CatchUp.Branch+", which was behind."))
	}
	text := domain.Visible(e.Detail)
	if r := e.Request; r != nil {
		verb := "opened"
		if e.Reused {
			verb = "took up"
		} else if r.Draft {
			verb = "opened the draft"
		}
		text = strings.TrimSpace(fmt.Sprintf("%s %s. %s", verb, r.Ref.URL(), text))
	}
	if text != "" {
		f.host.Notify(agent.Info, "PR flow: "+text)
		f.note("PR flow: " + text)
	}
}

func nextStep(s prflow.State) string {
	if s.Owner != "" {
		return "The request is somebody else's: call pr_flow publish to push, and leave its text, its draft mark and its merge alone."
	}
	return "When the change is complete and its tests pass, call pr_flow ready with a title and a description."
}

func outsiderLine(e prflow.Commented) string {
	return domain.OneLine(fmt.Sprintf("%s, who is not known to have write access: %.300s", e.Author.Login, e.Body))
}

func (k *Keeper) note(text string) {
	if !k.served() {
		k.locked(func() {
			k.notes = append(slices.DeleteFunc(k.notes, func(earlier string) bool { return earlier == text }), text)
		})
	}
}

func (k *Keeper) takeNotes() (text string) {
	k.locked(func() { text, k.notes = strings.Join(k.notes, "\n"), nil })
	return text
}

func (k *Keeper) firstTime(text string) (first bool) {
	k.locked(func() { first, k.said[text] = !k.said[text], true })
	return first
}

// raise puts the new reports in the outbox. After a crash it may hand one over
// twice, which the outbox ignores.
func (f *Flow) raise(ctx context.Context) error {
	reports := f.state().Reports
	if len(reports) == 0 || f.visiting() {
		return nil
	}
	for _, report := range reports {
		n := notice.Notice{ID: f.reportID(report), Text: report.Text}
		if report.Wake {
			n.Wake, n.Brief = notice.Always, f.whereToFix(ctx)
		}
		if err := f.send(ctx, n); err != nil {
			return err
		}
	}
	_, err := f.do(ctx, prflow.Relay{Number: reports[len(reports)-1].Number})
	return err
}

// reportID leaves out the id of a flow in its session's stream, as the first release did.
func (f *Flow) reportID(report prflow.Reported) string {
	if f.id == f.session.ID {
		return fmt.Sprintf("%s/report/%d", name, report.Number)
	}
	return fmt.Sprintf("%s/%s/report/%d", name, f.id, report.Number)
}

func (f *Flow) send(ctx context.Context, n notice.Notice) error {
	n.Kind, n.Place = name, notice.Place{Dir: f.session.Dir, Repo: f.state().Grant.Top}
	return outbox.Raise(ctx, f.engine, f.session.ID, n)
}

// remind calls the agent back, once for each head, if it has stopped during a
// review with work that the request lacks.
func (f *Flow) remind(ctx context.Context) error {
	state := f.state()
	if !state.Live() || state.Window == nil || state.HandedOver != nil {
		return nil
	}
	actor, err := f.enter(ctx, state.Grant.Top)
	if err != nil {
		return err
	}
	_, work, err := f.compare(ctx, actor.Repo, state, state.Head)
	if err != nil || !work.Unpublished && len(work.Unclear) == 0 || f.agentAtWork() {
		return err
	}
	brief := "If that work is finished and belongs in the request, call pr_flow publish. Otherwise say so and end your turn."
	if len(work.Unclear) > 0 {
		brief = unclearText(work.Unclear)
	}
	return f.send(ctx, notice.Notice{
		ID: name + "/unpublished/" + state.Head.ID, Wake: notice.Always, Brief: brief,
		Text: "PR flow: the working tree has work that " + state.Request.Ref.URL() + " lacks, so it will not merge.",
	})
}

// tellWatcher spares the notice of a merge the wait for the watcher's own
// poll, which is there if this fails.
func (f *Flow) tellWatcher(ctx context.Context, actor *executor.Actor, ref change.Ref) error {
	client, err := actor.Forge(ctx, ref.Repo)
	if err != nil {
		return err
	}
	found, err := client.Poll(ctx, []int{ref.Number})
	request, ok := found[ref.Number]
	if !ok {
		return err
	}
	if err := watch.Follow(ctx, f.engine, f.scope, ref); err != nil {
		return err
	}
	return watch.Saw(ctx, f.engine, f.scope, request)
}
