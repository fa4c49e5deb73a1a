package herald

import (
	"context"
	"fmt"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/forge/local/git"
)

type commitArgs struct {
	Commits []step.Draft `json:"commits"`
	Branch  string       `json:"branch"`
	More    bool         `json:"more"`
}

func (h *Herald) proposeCommits(ctx context.Context, s agent.Session, args commitArgs) (agent.ToolResult, error) {
	return h.proposeAsTool(ctx, s, herald.CommitStage, func(ctx context.Context, r *run) (herald.Propose, error) {
		r.more.CompareAndSwap(false, args.More)
		for i := range args.Commits {
			args.Commits[i].MayConclude = true
		}
		return h.planCommits(ctx, s, r, args)
	})
}

func (h *Herald) proposeAsTool(ctx context.Context, s agent.Session, stage herald.Stage, plan func(context.Context, *run) (herald.Propose, error)) (result agent.ToolResult, err error) {
	r, err := h.runFor(ctx, s, stage)
	if err != nil {
		return result, err
	}
	ctx, cancel := r.within(ctx)
	defer cancel()
	proposal, err := plan(ctx, r)
	if err != nil {
		return result, err
	}
	var id string
	if err = h.startLight(ctx, s, r, proposal); err == nil {
		id, err = h.propose(ctx, r, proposal)
	}
	if err != nil {
		h.takeBackSteps(ctx, r, proposal.Steps)
		return result, err
	}
	text := fmt.Sprintf("Shown as %s. Waiting for the user's reply.", id)
	if r.State().Light {
		text += lightRules
	}
	return agent.ToolResult{Text: text, Details: map[string]any{"proposalId": id}, EndsTurn: true}, nil
}

// propose records a proposal, shows it and returns its id.
func (h *Herald) propose(ctx context.Context, r *run, proposal herald.Propose) (string, error) {
	if err := herald.Approvable(proposal.Steps, r.actor.Terms(ctx, "")); err != nil {
		return "", err
	}
	proposal.ID = engine.NewID("proposal")
	earlier := r.State().Proposal.Remaining()
	if _, _, err := r.Do(ctx, proposal); err != nil {
		return "", err
	}
	r.untried.Store(proposal.Untried != "")
	h.showStatus(r, "waiting for your reply")
	_, err := h.host.Send(ctx, r.present(ctx, herald.Proposed(proposal), earlier))
	return proposal.ID, err
}

func markOf(proposal string) agent.Mark {
	return agent.Mark{Field: "proposalId", Value: proposal}
}

func (r *run) proposalOf(ctx context.Context, plan step.Plan) (herald.Propose, error) {
	var texts []string
	for _, commit := range plan.Commits {
		texts = append(texts, commit.Message)
	}
	if err := r.actor.CheckText(texts...); err != nil {
		return herald.Propose{}, err
	}
	steps, err := r.actor.Steps(ctx, plan)
	return herald.Propose{Steps: steps, Left: plan.Left, LeftCount: plan.LeftCount}, err
}

func (r *run) replan(ctx context.Context, steps []step.Step, hooked *git.HookChange) (herald.Propose, error) {
	if w := steps[0].Rewrite; w != nil && len(w.Changes) == 0 {
		return r.offerRewrite(ctx, *w, hooked)
	}
	plan, err := r.actor.Repo.Replan(ctx, step.CommitsOf(steps), hooked)
	if err != nil {
		return herald.Propose{}, err
	}
	return r.proposalOf(ctx, plan)
}
