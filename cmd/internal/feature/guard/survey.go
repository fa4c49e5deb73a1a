package guard

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/rules"
	"docket/cmd/internal/settings"
	"docket/domain"
	"docket/domain/change"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/journal/authorship"
	"docket/forge/local/git"
)

const (
	// mostSurveyed bounds the acts of one command that are looked up. The rest are unknown.
	mostSurveyed = 64
	// remoteTimeout bounds what a decision or a question asks of a remote.
	remoteTimeout = 5 * time.Second
	// scanTimeout bounds the search of a commit for secrets. What it leaves unread is flagged.
	scanTimeout = 10 * time.Second
)

// surveyor looks up what commands would really do.
type surveyor struct {
	engine *engine.Engine
	rules  *rules.Files
	// owners is nil for an agent whose calls the journal does not see.
	owners Owners
	// defaults holds the default branches that remotes have named, by URL.
	defaults sync.Map
}

// survey is what one command would do, and the rules that it falls under.
type survey struct {
	*surveyor
	dir      string
	findings []guard.Finding
	rules    rules.Found
	// repos holds, by folder, the working tree there or nil.
	repos map[string]*git.Repo
}

func (s *surveyor) survey(ctx context.Context, dir string, acts []classify.Act) *survey {
	v := &survey{surveyor: s, dir: settings.Canonical(dir), repos: map[string]*git.Repo{}}
	for i, act := range acts {
		v.findings = append(v.findings, guard.Finding{Act: placed(act), Failed: i >= mostSurveyed})
	}
	surveyed := v.findings[:min(len(acts), mostSurveyed)]
	var ruled []*git.Repo
	for _, f := range surveyed {
		if repo := v.open(ctx, cmp.Or(f.Dir, v.dir)); !slices.Contains(ruled, repo) {
			ruled = append(ruled, repo)
		}
	}
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() {
		for _, repo := range ruled {
			found := s.rules.In(ctx, repo)
			v.rules.Rules, v.rules.Problems = append(v.rules.Rules, found.Rules...), append(v.rules.Problems, found.Problems...)
		}
	})
	for i := range surveyed {
		v.examine(ctx, &surveyed[i])
	}
	return v
}

// placed spells the act's folder in the one way that a shim does.
func placed(act classify.Act) classify.Act {
	act.Dir = settings.Canonical(act.Dir)
	return act
}

func (v *survey) open(ctx context.Context, dir string) *git.Repo {
	repo, known := v.repos[dir]
	if !known {
		repo, _ = git.Open(ctx, dir) // Forge commands need none.
		v.repos[dir] = repo
	}
	return repo
}

// repoOf returns the working tree in which an act runs or, if that is not known,
// in which its command starts. It is nil outside any.
func (v *survey) repoOf(act int) *git.Repo { return v.repos[cmp.Or(v.findings[act].Dir, v.dir)] }

func (v *survey) examine(ctx context.Context, f *guard.Finding) {
	v.atStake(ctx, f)
	repo := v.open(ctx, cmp.Or(f.Dir, v.dir))
	if repo == nil || f.Dir == "" {
		return
	}
	f.Top, f.Repo = repo.Top, repo.Main()
	if err := v.read(ctx, repo, f); err != nil {
		v.engine.Log().Warn("cannot look up what a command would do", "command", f.Command(), "error", err)
		f.Failed = true
	}
}

func (v *survey) read(ctx context.Context, repo *git.Repo, f *guard.Finding) (err error) {
	f.Branch = f.Operands.Head
	if f.Branch == "" {
		if f.Branch, err = repo.Branch(ctx); err != nil {
			return err
		}
	}
	switch f.Kind {
	case classify.Commit:
		return v.readCommit(ctx, repo, f)
	case classify.Push, classify.ForcePush:
		return v.readPush(ctx, repo, f)
	case classify.CreateRequest, classify.UpdateRequest:
		clone, err := repo.Clone(ctx, f.Branch)
		if err == nil {
			f.URLs, err = repo.PushURLs(ctx, clone.Remote(f.Branch))
		}
		return err
	default:
		return nil
	}
}

func (v *survey) readCommit(ctx context.Context, repo *git.Repo, f *guard.Finding) error {
	taken, err := repo.WouldCommit(ctx, f.Operands.Staging)
	var shares map[domain.Path]authorship.Shares
	if err == nil && len(taken) > 0 {
		shares, err = v.shares(ctx, repo.Top)
	}
	if err != nil {
		return err
	}
	byVersion := map[bool][]domain.Path{}
	for _, t := range taken {
		if t.Status != "D" {
			byVersion[t.Staged] = append(byVersion[t.Staged], t.Path)
		}
	}
	flags, err := repo.Flags(ctx, byVersion[true], byVersion[false], scanTimeout)
	for _, t := range taken {
		f.Files = append(f.Files, guard.File{Path: t.Path, Status: t.Status, Flag: flags[t.Path], Users: shares[t.Path].User, Unclear: shares[t.Path].Unclear})
	}
	return err
}

func (v *survey) readPush(ctx context.Context, repo *git.Repo, f *guard.Finding) error {
	if f.Operands.Vague {
		return nil
	}
	clone, err := repo.Clone(ctx, f.Branch)
	if err != nil {
		return err
	}
	f.Push = clone.Resolve(f.Act)
	if f.URLs, err = repo.PushURLs(ctx, f.Push.Remote); err != nil {
		return err
	}
	f.Default = v.defaultBranches(ctx, repo, f.Push.Remote, f.URLs[0])
	return nil
}

// defaultBranches always counts main and master, and the other usual names too
// if the remote does not say.
func (s *surveyor) defaultBranches(ctx context.Context, repo *git.Repo, remote, url string) []string {
	name, _ := s.defaults.Load(url)
	if name == nil {
		ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
		defer cancel()
		found, _ := repo.DefaultBranch(ctx, remote)
		if found == "" {
			return change.Trunks
		}
		name, _ = s.defaults.LoadOrStore(url, found)
	}
	return []string{name.(string), "main", "master"}
}
