package herald

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/forge/local/git"
)

// edit is /herald edit: the user rewrites one message, and gets a new proposal without the model.
func (h *Herald) edit(ctx context.Context, s agent.Session, number string) error {
	r, err := h.editable(s)
	if err != nil {
		return err
	}
	ctx, cancel := r.within(ctx)
	defer cancel()
	proposal := r.State().Proposal
	commits := step.NewMessages(proposal.Remaining())
	i, err := h.pickCommit(ctx, commits, number)
	if err != nil || i < 0 {
		return err
	}
	question := agent.Question{Title: fmt.Sprint("The message of commit ", i+1), Draft: commits[i].Message}
	for {
		reply, err := h.host.Ask(ctx, question)
		message := step.CleanMessage(reply.Text)
		if err != nil || message == "" || message == commits[i].Message {
			return err
		} else if now := r.State(); now.Proposal.ID != proposal.ID || !now.Pending() || now.Approval != nil {
			return domain.Refuse("stale-proposal", "The proposal has changed meanwhile, so this message was not used:\n%s", message)
		}
		revised, err := h.reword(ctx, s, r, proposal.Remaining(), commits[i].Number, message)
		if err == nil {
			_, err = h.propose(ctx, r, revised)
			return err
		} else if code := domain.RefusalCode(err); code != "hook-failed" && code != "credential" && code != "bad-message" {
			return err
		}
		h.host.Notify(agent.Warning, err.Error())
		question.Title, question.Draft = "That message was refused. Correct it, or press Esc", message
	}
}

func (h *Herald) editable(s agent.Session) (*run, error) {
	r, err := h.active()
	switch {
	case err != nil || !r.State().Pending() || len(step.NewMessages(r.State().Proposal.Remaining())) == 0:
		return nil, domain.Refuse("nothing-to-edit", "No proposal with a commit message awaits your reply. For any other, say what to change.")
	case !s.Idle || r.State().Approval != nil || r.performing.Load():
		return nil, domain.Refuse("busy", "The agent or an approved step is at work. Wait for it, then run /herald edit again.")
	}
	return r, nil
}

// pickCommit returns the index of the commit with that number, or of the one that the user chooses, or -1.
func (h *Herald) pickCommit(ctx context.Context, commits []step.Commit, number string) (int, error) {
	if n, _ := strconv.Atoi(number); n >= 1 && n <= len(commits) {
		return n - 1, nil
	} else if number != "" {
		return -1, domain.Refuse("usage", "The proposal has no commit %q. Give a number from 1 to %d, or none.", number, len(commits))
	} else if len(commits) == 1 {
		return 0, nil
	}
	var labels []string
	for i, c := range commits {
		labels = append(labels, fmt.Sprintf("%d. %s", i+1, c.Subject()))
	}
	reply, err := h.host.Ask(ctx, agent.Question{Title: "Edit which message?", Options: agent.Choices(labels...)})
	return slices.Index(labels, reply.Choice), err
}

// reword gives a commit another message, which goes to the hooks as the old one did.
func (h *Herald) reword(ctx context.Context, s agent.Session, r *run, steps []step.Step, number int, message string) (_ herald.Propose, err error) {
	defer h.showStatus(r, "waiting for your reply")
	commits := step.CommitsOf(steps)
	if len(commits) == 0 {
		w := steps[0].Rewrite.Reworded(number-1, message)
		if err := r.actor.CheckMessages(w); err != nil {
			return herald.Propose{}, err
		}
		return h.tryRewrite(ctx, s, r, w)
	}
	c := &commits[slices.IndexFunc(commits, func(c step.Commit) bool { return c.Number == number })]
	c.Message, c.FromHooks = message, c.FromHooks && h.whyNotTry(ctx, s, r, step.Plan{Commits: commits}) == ""
	if c.FromHooks {
		c.Message, err = r.actor.Repo.TryMessage(ctx, *c)
	}
	if _, failed := errors.AsType[*git.HookFailure](err); failed {
		return herald.Propose{}, domain.Refuse("hook-failed", "%v", err)
	} else if err != nil {
		return herald.Propose{}, err
	}
	return r.replan(ctx, step.Commits(commits), nil)
}
