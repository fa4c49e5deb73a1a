package summary

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain/summary"
	"docket/eventstore"
)

// job is the model calls behind one use of a tool.
type job struct {
	*Summarizer
	model  summary.Model
	callID string
	scope  eventstore.Scope
	calls  atomic.Int64

	mu   sync.Mutex
	done int
}

func (j *job) run(ctx context.Context, facts summary.Facts, parts summary.Parts) (string, error) {
	j.host.Progress(j.callID, facts.Headline+" Summarising with "+j.model.Name+"…")
	calls := facts.Calls(j.model.Name, parts)
	if len(calls) == 1 {
		return j.ask(ctx, calls[0])
	}
	notes := make([]string, len(calls))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(summary.AtOnce)
	for i, call := range calls {
		group.Go(func() (err error) {
			if notes[i], err = j.ask(groupCtx, call); err == nil {
				j.showProgress(facts, len(calls))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	return j.ask(ctx, facts.Combine(j.model.Name, parts, notes))
}

func (j *job) showProgress(facts summary.Facts, total int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.done++
	j.host.Progress(j.callID, fmt.Sprintf("%s Summarised %d of %d parts with %s…", facts.Headline, j.done, total, j.model.Name))
}

// ask answers a call from the log, or else from the model.
func (j *job) ask(ctx context.Context, call summary.Call) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	stream := engine.Open(j.engine, summary.Machine, call.Digest(), j.scope)
	if state, _, err := stream.Do(ctx, summary.Recall{Call: call}); err != nil || state.Answer != "" {
		return state.Answer, err
	}
	j.calls.Add(1)
	answer, err := j.host.Complete(ctx, agent.Completion{Model: call.Model, System: call.System, Prompt: call.Prompt, MaxTokens: j.model.MaxTokens()})
	record := summary.Record{Call: call, Text: answer.Text, Usage: answer.Usage}
	if ctx.Err() != nil && err != nil {
		record.Failure = "it was stopped"
	} else if err != nil {
		record.Failure = err.Error()
	}
	state, events, err := stream.Do(context.WithoutCancel(ctx), record)
	if err != nil || state.Answer != "" {
		return state.Answer, err
	}
	return "", fmt.Errorf("%v. Call the tool again if the cause may pass, or choose another model with /git-delegate:configure", events[0])
}
