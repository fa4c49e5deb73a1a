package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// Target is the branch that work is to be merged into.
type Target struct {
	// Remote is a remote's name or a URL.
	Remote string
	Branch string
	// MayReplace allows a push that is no fast-forward.
	MayReplace bool
}

// PlanPush works out the push of a local branch to its namesake on remote. It
// asks the remotes themselves, never a tracking ref, and refuses anything but a
// fast-forward, unless the target lets a rewritten branch replace its old commits.
// The result may be UpToDate, and may have no outgoing commits.
func (r *Repo) PlanPush(ctx context.Context, remote, branch string, target Target) (step.Push, error) {
	to, err := r.remote(ctx, remote)
	if err != nil {
		return step.Push{}, err
	}
	p := step.Push{Remote: remote, URLs: to.PushURLs, Branch: branch}
	if p.Commit, err = r.branchTip(ctx, branch); err != nil {
		return p, err
	}
	if p.Expected, err = r.destination(ctx, to, branch); err != nil {
		return p, err
	}
	if err := r.findOutgoing(ctx, &p, target); err != nil {
		return p, err
	}
	err = r.checkFastForward(ctx, p)
	if target.MayReplace && domain.RefusalCode(err) != "" {
		p.Replaces, err = r.replacing(ctx, p, to)
	}
	if err != nil {
		return p, err
	}
	c, err := r.config(ctx)
	if err != nil {
		return p, err
	}
	hooks, err := r.installed(ctx, c, step.PrePush)
	p.Hook, p.Track = len(hooks) > 0, c.wantsTracking(branch)
	return p, err
}

func (r *Repo) branchTip(ctx context.Context, branch string) (string, error) {
	// Unlike rev-parse, show-ref takes no name such as main~1 for a branch.
	id, err := r.git(ctx, "show-ref", "--verify", "--hash", step.BranchRef(branch))
	if ExitCode(err) > 0 {
		return "", domain.Refuse("no-branch", "There is no local branch %q with commits to push. Commit on a branch first.", branch)
	}
	return id, err
}

func (r *Repo) destination(ctx context.Context, remote Remote, branch string) (string, error) {
	var tips []string
	for _, address := range remote.pushAddresses() {
		tip, err := r.remoteTip(ctx, address, branch)
		if err != nil {
			return "", fmt.Errorf("cannot read %s; check its URL, and that git can log in without a prompt: %w", remote.Name, err)
		}
		tips = append(tips, tip)
	}
	if len(slices.Compact(tips)) > 1 {
		return "", domain.Refuse("mirrors-differ", "The push URLs of %s disagree about the branch %s. Bring them in line with git push, then try again.", remote.Name, domain.OneLine(branch))
	}
	return tips[0], nil
}

func (r *Repo) checkFastForward(ctx context.Context, p step.Push) error {
	if p.Expected == "" || len(p.Replaces) > 0 {
		return nil
	}
	if forward, err := r.IsAncestor(ctx, p.Expected, p.Commit); forward || err != nil {
		return err
	}
	return refuseNotForward(p)
}

func (r *Repo) findOutgoing(ctx context.Context, p *step.Push, target Target) (err error) {
	if p.Target, err = r.fetchTip(ctx, target.Remote, target.Branch); err != nil {
		return err
	}
	if p.Target == "" {
		return domain.Refuse("no-target", "%s has no branch %q to merge into. Name one that exists, or push it first.", publicURL(target.Remote), target.Branch)
	}
	outgoing, err := r.span(ctx, p.Target+".."+p.Commit)
	p.Outgoing, p.OutgoingCount = outgoing.Newest, outgoing.Count
	return err
}

// Push publishes exactly p's commit, then sets tracking. After a refusal nothing
// was pushed. After any other error the reply may merely have been lost, which
// SettlePush can tell.
func (r *Repo) Push(ctx context.Context, p step.Push) (Result, error) {
	remote, err := r.approvedRemote(ctx, p)
	if err != nil {
		return Result{}, err
	}
	if tip, err := r.branchTip(ctx, p.Branch); err != nil {
		return Result{}, err
	} else if tip != p.Commit {
		return Result{}, refuseMoved(p.Branch)
	}
	var printed Printed
	if !p.UpToDate() {
		printed, err = r.publish(ctx, p, remote)
	} else if tip, tipErr := r.destination(ctx, remote, p.Branch); tipErr != nil || tip != p.Commit {
		err = cmp.Or(tipErr, refuseRemoteMoved(p))
	}
	if err != nil {
		return Result{}, err
	}
	return Result{Output: printed.String(), Warnings: r.track(context.WithoutCancel(ctx), p)}, nil
}

func (r *Repo) approvedRemote(ctx context.Context, p step.Push) (Remote, error) {
	remote, err := r.remote(ctx, p.Remote)
	if err == nil && !slices.Equal(remote.PushURLs, p.URLs) {
		err = domain.Refuse("remote-changed", "The remote %s now pushes to %s, which is not what was proposed. Propose again.", p.Remote, domain.OneLine(strings.Join(remote.PushURLs, " and ")))
	}
	return remote, err
}

func (r *Repo) publish(ctx context.Context, p step.Push, remote Remote) (Printed, error) {
	if err := r.checkFastForward(ctx, p); err != nil {
		return Printed{}, err
	}
	for i := 0; p.Hook && i < len(remote.pushTo); i++ {
		if err := r.prePush(ctx, p, remote.pushTo[i]); err != nil {
			return Printed{}, fmt.Errorf("the pre-push hook did not pass, so nothing was pushed: %w", err)
		}
	}
	if err := r.checkMirrors(ctx, p, remote); err != nil {
		return Printed{}, err
	}
	printed, err := r.act(ctx, p.Commit, p.PushArgs())
	if err != nil && len(p.URLs) == 1 && strings.Contains(printed.Stdout, "[rejected]") {
		err = refuseRemoteMoved(p)
	}
	return printed, err
}

// checkMirrors keeps a push from reaching only some of several URLs, each of which holds the lease by itself.
func (r *Repo) checkMirrors(ctx context.Context, p step.Push, remote Remote) error {
	if len(p.URLs) == 1 {
		return nil
	}
	tip, err := r.destination(ctx, remote, p.Branch)
	if err == nil && tip != p.Expected && tip != p.Commit {
		return refuseRemoteMoved(p)
	}
	return err
}

func refuseRemoteMoved(p step.Push) error {
	return domain.Refuse("remote-moved", "The branch %s on %s was changed or deleted after the proposal, so nothing was pushed. Look at what happened, then propose again.", domain.OneLine(p.Branch), p.Remote)
}

func (r *Repo) prePush(ctx context.Context, p step.Push, url string) error {
	ref := step.BranchRef(p.Branch)
	refs := fmt.Sprintln(ref, p.Commit, ref, cmp.Or(p.Expected, strings.Repeat("0", len(p.Commit))))
	_, err := r.feedHook(ctx, step.PrePush, refs, p.Remote, url)
	return err
}

// feedHook runs a hook that reads its standard input.
func (r *Repo) feedHook(ctx context.Context, name, input string, operands ...string) (Printed, error) {
	dir, err := r.scratch()
	if err != nil {
		return Printed{}, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "input")
	if err := os.WriteFile(file, []byte(input), 0o600); err != nil {
		return Printed{}, err
	}
	if printed, err := r.Run(ctx, raw.Git(step.FedHookArgs(name, file, operands...)...)); ExitCode(err) != 129 || !said(err, "to-stdin") {
		return printed, err
	}
	// Before 2.40, git hook run cannot give a hook input.
	folder, err := r.hookFolder(ctx)
	if hook := filepath.Join(folder, name); err == nil && executable(hook) {
		return r.Run(ctx, raw.Command{Hook: hook, Args: operands, Stdin: strings.NewReader(input)})
	}
	return Printed{}, err
}

// track returns warnings.
func (r *Repo) track(ctx context.Context, p step.Push) []string {
	for _, args := range p.TrackArgs() {
		if _, err := r.Run(ctx, raw.Command{Args: args}); err != nil {
			return []string{fmt.Sprintf("The branch was pushed, but does not track its destination. Set that with git branch --set-upstream-to. The cause: %v", err)}
		}
	}
	return nil
}
