package git

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"docket/domain"
	forge "docket/domain/change"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// commits returns those that git rev-list finds for the arguments, oldest first.
func (r *Repo) commits(ctx context.Context, args ...string) (found []step.Recorded, err error) {
	const fields = 8
	format := []string{"rev-list", "--reverse", "--no-commit-header", "--encoding=UTF-8", "--date=raw", "--format=%m%x00%H%x00%T%x00%P%x00%an%x00%ae%x00%ad%x00%B%x00"}
	out, err := r.Output(ctx, raw.Git(slices.Concat(format, args, []string{"--"})...))
	for f := strings.Split(out, nul); len(f) > fields; f = f[fields:] {
		found = append(found, step.Recorded{
			Duplicate: strings.HasSuffix(f[0], "="), ID: f[1], Tree: f[2], Parents: strings.Fields(f[3]), Name: f[4], Email: f[5], Date: f[6], Message: f[7],
		})
	}
	return found, err
}

// oneTooMany has git list enough commits to tell whether a rewrite can reach them all.
var oneTooMany = "--max-count=" + strconv.Itoa(step.MaxRewritten+1)

// peel returns the id of the commit or the tree that each name stands for, or "".
func (r *Repo) peel(ctx context.Context, kind string, names ...string) ([]string, error) {
	questions := make([]string, len(names))
	for i, name := range names {
		questions[i] = domain.OneLine(strings.TrimSpace(name)) + "^{" + kind + "}"
	}
	out, err := r.catFile(ctx, "--batch-check=%(objectname)", questions)
	ids := make([]string, len(names))
	for i, answer := range lines(out) {
		if !strings.Contains(answer, " ") {
			ids[i] = answer
		}
	}
	return ids, err
}

// targetsOf returns the refs that a branch's work may be meant for: the remotes'
// default branches, the usual trunks, their local copies, and the branch that it
// started from. Some may not exist.
func (r *Repo) targetsOf(ctx context.Context, c config, branch string) (refs []string, err error) {
	args := []string{"for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/*/HEAD"}
	for _, name := range forge.Trunks {
		args = append(args, "refs/remotes/*/"+name, step.BranchRef(name))
	}
	out, err := r.git(ctx, args...)
	for _, line := range lines(out) {
		if ref, target, _ := strings.Cut(line, " "); target != "" {
			refs = append(refs, target, step.BranchRef(strings.TrimPrefix(target, path.Dir(ref)+"/")))
		} else if forge.IsTrunk(path.Base(ref)) {
			refs = append(refs, ref)
		}
	}
	if start, ok := strings.CutPrefix(c.get("branch."+branch+".merge"), "refs/heads/"); ok && start != branch {
		refs = append(refs, step.BranchRef(start), "refs/remotes/"+c.get("branch."+branch+".remote")+"/"+start)
	}
	refs = slices.DeleteFunc(refs, func(ref string) bool { return ref == step.BranchRef(branch) || strings.Contains(ref, "/./") })
	return slices.Compact(slices.Sorted(slices.Values(refs))), err
}

// ownCommits returns the newest of head, by first parents, that none of the targets has.
func (r *Repo) ownCommits(ctx context.Context, head string, targets []string, most int) ([]step.Recorded, error) {
	return r.commits(ctx, slices.Concat([]string{"--first-parent", "--max-count=" + strconv.Itoa(most), "--ignore-missing", head, "--not"}, targets)...)
}

// CheckTargets refuses a rewrite of commits that one of its targets has.
func (r *Repo) CheckTargets(ctx context.Context, w step.Rewrite) error {
	out, err := r.git(ctx, slices.Concat([]string{"rev-list", "--ignore-missing", "--topo-order", w.Head, "--not", w.Base}, w.Targets, []string{"--"})...)
	for _, o := range w.Before {
		if err == nil && !strings.Contains(out, o.ID) {
			return refuseOnTarget(o.ID)
		}
	}
	return err
}

func refuseOnTarget(id string) error {
	return domain.Refuse("on-target", "Commit %s is on the target branch, whose commits are never rewritten. Make a new commit instead.", domain.ShortID(id))
}

// alsoOn returns the short names of the other branches that have the commit.
func (r *Repo) alsoOn(ctx context.Context, branch, id string) (names []string, err error) {
	out, err := r.git(ctx, "for-each-ref", "--count=100", "--contains", id, "--format=%(refname:lstrip=2)", "refs/heads", "refs/remotes")
	return slices.DeleteFunc(lines(out), func(name string) bool { return name == branch || path.Base(name) == "HEAD" }), err
}

// TargetTip returns where a branch that work is merged into is now, and the ref
// that says so, or "". The name may begin with a remote's. Only a branch that no
// remote has is looked for here, and a remote that cannot be reached is taken as last fetched.
func (r *Repo) TargetTip(ctx context.Context, branch, name string) (id, ref string, err error) {
	remotes, err := r.Remotes(ctx)
	if err != nil {
		return "", "", err
	}
	route, _ := r.Route(ctx, branch) // Without a remote there is only the local branch.
	remote, short := route.Target.Name, name
	for _, other := range remotes {
		if rest, ok := strings.CutPrefix(name, other.Name+"/"); ok {
			remote, short = other.Name, rest
		}
	}
	refs := []string{"refs/remotes/" + remote + "/" + short, step.BranchRef(name)}
	if valid, _ := r.holds(ctx, "check-ref-format", refs[1]); !valid {
		return "", "", ctx.Err()
	} else if remote != "" {
		id, _ = r.fetchTip(ctx, remote, short)
	}
	if id != "" && short == branch && !forge.IsTrunk(branch) { // Its tracking ref is the user's own lease.
		return id, refs[0], nil
	} else if id != "" { // Otherwise the commits gained would later pass for the branch's own.
		_, err = r.git(ctx, "update-ref", "-m", "fetch", refs[0], id)
		return id, refs[0], err
	}
	ids, err := r.peel(ctx, "commit", refs...)
	if ids[0] != "" {
		return ids[0], refs[0], err
	}
	return ids[1], refs[1], err
}

// userEmail returns the address under which the user writes commits.
func (r *Repo) userEmail(ctx context.Context) (string, error) {
	author, err := r.author(ctx)
	if err != nil {
		return "", err
	}
	_, email, _ := strings.Cut(author[1], "=")
	return email, nil
}
