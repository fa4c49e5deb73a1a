package reviewing

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"docket/cmd/internal/workflow"
	"docket/cmd/internal/workflow/acting"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/prflow"
	"docket/domain/step"
	"docket/forge/git"
)

// dialogTimeout is shorter than the time for which Pi waits for a hook.
const dialogTimeout = 4 * time.Minute

// offer is a grant that has yet to be given.
type offer struct {
	prflow.Grant
	newBranch bool
	changed   []domain.Path
	// unpushed counts the commits from before that a push would publish too.
	unpushed int
}

func (f *Flow) makeOffer(ctx context.Context, actor *acting.Actor, changed []domain.Path) (offer, error) {
	head, err := actor.Repo.Head(ctx)
	if err != nil {
		return offer{}, err
	} else if head.Commit == "" {
		return offer{}, domain.Refuse("no-commits", "The repository has no commits, so there is nothing to merge into. Commit and push a first one.")
	}
	dest, target, err := chooseBranches(ctx, actor, head, changed)
	if err != nil {
		return offer{}, err
	}
	route, err := actor.Repo.Route(ctx, dest.Branch)
	if err != nil {
		return offer{}, err
	}
	b := f.earlier()
	o := offer{newBranch: dest.Branch != head.Branch, changed: changed, Grant: prflow.Grant{Default: dest.DefaultBranch, Granted: prflow.Granted{
		Top: b.top, Branch: dest.Branch, Remote: dest.Remote, URLs: route.Push.PushURLs, Repo: dest.Repo, Target: target,
		Start: head.Commit, Settings: f.chosen().Settings, Earlier: b.edits,
	}}}
	unpushed, err := actor.Repo.Git(ctx, "rev-list", cmp.Or(b.head, head.Commit), "--not", "--remotes", "--")
	if o.unpushed = len(strings.Fields(unpushed)); err == nil && o.newBranch && len(changed)+o.unpushed == 0 && b.head == head.Commit {
		err = domain.Refuse("no-change", "The session has changed nothing, so there is nothing to publish.")
	}
	return o, err
}

// chooseBranches keeps the branch that is checked out, unless it is one that
// work is merged into.
func chooseBranches(ctx context.Context, actor *acting.Actor, head git.Head, changed []domain.Path) (dest acting.Destination, target string, err error) {
	if dest, err = actor.Locate(ctx, head.Branch); err != nil {
		return dest, "", err
	}
	if target = dest.DefaultBranch; isTrunk(ctx, actor.Repo, dest) {
		target = head.Branch
	}
	if head.Branch == "" || head.Branch == target {
		dest, err = actor.Locate(ctx, branchName(changed))
	} else {
		target, err = existingTarget(ctx, actor, dest, head.Commit)
	}
	return dest, target, err
}

// isTrunk recognises a shared, long-lived branch that is not the default one.
func isTrunk(ctx context.Context, repo *git.Repo, dest acting.Destination) bool {
	if !slices.Contains([]string{"main", "master", "develop", "trunk"}, dest.Branch) {
		return false
	}
	id, _ := repo.Resolve(ctx, "refs/remotes/"+dest.Remote+"/"+dest.Branch)
	return id != ""
}

// existingTarget returns the target of the branch's open request, or else the
// default branch. It refuses a branch whose request has merged.
func existingTarget(ctx context.Context, actor *acting.Actor, dest acting.Destination, head string) (string, error) {
	requests, err := findRequests(ctx, actor, dest)
	if err != nil {
		return "", err
	}
	if open := firstOpen(requests); open != nil {
		return open.TargetBranch, nil
	}
	_, err = step.Reusable(requests, dest.DefaultBranch, func(commit string) bool {
		contained, _ := actor.Repo.IsAncestor(ctx, commit, head)
		return contained
	})
	return dest.DefaultBranch, err
}

func findRequests(ctx context.Context, actor *acting.Actor, dest acting.Destination) ([]change.Request, error) {
	client, err := actor.Forge(ctx, dest.Repo)
	if err != nil {
		return nil, err
	}
	return client.Find(ctx, change.Branches{SourceProject: dest.Fork, Source: dest.Branch})
}

func firstOpen(requests []change.Request) *change.Request {
	if i := slices.IndexFunc(requests, func(r change.Request) bool { return r.State == change.Open }); i >= 0 {
		return &requests[i]
	}
	return nil
}

// branchName returns a name such as docket/parser-k3x9c2m7qa.
func branchName(changed []domain.Path) string {
	topic := ""
	if len(changed) > 0 {
		stem, _, _ := strings.Cut(strings.ToLower(path.Base(string(changed[0]))), ".")
		topic = strings.Join(strings.FieldsFunc(stem, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	}
	return "docket/" + workflow.NewID(cmp.Or(topic[:min(len(topic), 30)], "change"))
}

const (
	allow        = "Allow"
	allowNoMerge = "Allow, but leave merging to me"
	deny         = "Don't allow"
)

// ask returns the command that records the person's answer.
func (f *Flow) ask(ctx context.Context, s workflow.Session, o offer) (prflow.Command, error) {
	if !s.HasUI {
		if o.By = "flag"; o.newBranch && o.unpushed > 0 {
			return nil, domain.Refuse("unpushed-commits", "A new branch would publish %s from before the session. Push them, or switch to a branch that is meant to hold them.",
				domain.Count(o.unpushed, "commit"))
		}
		return o.Grant, nil
	}
	options := []string{allow, allowNoMerge, deny}
	if !o.Settings.AutoMerge {
		options = []string{allow, deny}
	}
	answer, err := f.host.Ask(ctx, workflow.Question{Title: o.question(), Options: options, Timeout: dialogTimeout})
	switch answer {
	case allow, allowNoMerge:
		o.By, o.Settings.AutoMerge = "dialog", o.Settings.AutoMerge && answer == allow
		return o.Grant, err
	case deny:
		return prflow.Decline{Why: "the person said no"}, err
	}
	return prflow.Decline{Why: "the dialog got no answer"}, err
}

func (o offer) question() string {
	lines := []string{
		fmt.Sprintf("Let the PR flow work on the branch %s without asking again?", o.Branch),
		fmt.Sprintf("It may commit what changes in %s during this session, fast-forward push that branch to %s,", o.Top, strings.Join(o.URLs, " and ")),
		fmt.Sprintf("and open, update and answer on one %s into %s of %s.", o.Repo.Kind.Noun(), o.Target, o.Repo),
		"It may not merge.",
	}
	if s := o.Settings; s.AutoMerge {
		lines[3] = fmt.Sprintf("It may merge (%s) once that is approved, or has been ready for %g minutes with nothing left to address.", s.MergeMethod, s.ReviewMinutes)
	}
	if len(o.changed) > 0 {
		lines = append(lines, "The first commit takes "+someOf(o.changed)+".")
	}
	if o.unpushed > 0 {
		lines = append(lines, "The push also publishes "+domain.Count(o.unpushed, "commit")+" that you have not pushed yet.")
	}
	if len(o.Earlier) > 0 {
		lines = append(lines, "Your earlier edits to "+domain.Count(len(o.Earlier), "file")+" stay out.")
	}
	for i, line := range lines {
		lines[i] = domain.OneLine(line)
	}
	return strings.Join(append(lines, "It never forces a push or touches another branch. /pr-flow off ends it."), "\n")
}
