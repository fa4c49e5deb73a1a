package git

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"docket/domain"
	"docket/domain/secret"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

const (
	// searchTime bounds the search of a plan, or of the uncommitted work.
	searchTime = 30 * time.Second
	// longestDiff has room for both versions of a file that is not yet large.
	longestDiff = 24 << 20
	// filesPerDiff keeps a command line short.
	filesPerDiff = 500
)

// search looks for secrets in the lines that diffs add.
type search struct {
	repo    *Repo
	secrets *secret.Detector
	// allowList is read only when there is a secret to excuse.
	allowList func() (secret.AllowList, error)
}

// newSearch takes the allow-list from HEAD, so that no change can excuse itself.
func (r *Repo) newSearch(ctx context.Context) search {
	committed := func(name string) string {
		text, _ := r.Output(ctx, raw.Command{Args: []string{"cat-file", "blob", "HEAD:" + name}}) // A missing file allows nothing.
		return text
	}
	return search{r, secret.New(os.Environ()), sync.OnceValues(func() (secret.AllowList, error) {
		return secret.ParseAllowList(committed(secret.ConfigFile), committed(secret.IgnoreFile))
	})}
}

// mark notes in each file where git diff, with those operands, adds a secret.
// Those that ctx leaves no time for become Unread.
func (s search) mark(ctx context.Context, files []step.File, env []string, operands ...string) error {
	s.repo.markSources(ctx, files) // They are searched too.
	var wanted []*step.File
	for i, f := range files {
		if f.NeedsSearch() {
			files[i].Unread, wanted = true, append(wanted, &files[i])
		}
	}
	var searching errgroup.Group
	searching.SetLimit(2) // Each may hold a diff of longestDiff.
	for some := range slices.Chunk(wanted, filesPerDiff) {
		searching.Go(func() error { return s.markSome(ctx, some, env, operands) })
	}
	if err := searching.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s search) markSome(ctx context.Context, files []*step.File, env, operands []string) error {
	// With --text, no attribute hides a file's lines.
	args := diffArgs(slices.Concat([]string{"-M", "--text", "--unified=0", "--inter-hunk-context=0"}, operands, []string{"--"})...)
	env = append(slices.Clip(env), "GIT_LITERAL_PATHSPECS=1", "GIT_GLOB_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0")
	byPath, tooLong := map[domain.Path]*step.File{}, map[domain.Path]bool{}
	for _, f := range files {
		byPath[f.Path] = f
		for _, name := range f.Paths() {
			args = append(args, string(name))
		}
	}
	err := s.repo.eachSectionOf(ctx, raw.Command{Args: args, Env: env}, fileMarker, longestDiff, func(diff section) bool {
		if f := byPath[diff.path()]; f != nil && f.SecretLine == 0 {
			s.markFile(ctx, f, diff.text)
			tooLong[f.Path] = diff.cut
		}
		return ctx.Err() == nil
	})
	for _, f := range files {
		f.Unread = tooLong[f.Path] || f.Unread && (err != nil || ctx.Err() != nil)
	}
	return err
}

func (s search) markFile(ctx context.Context, f *step.File, diff string) {
	line, err := s.secrets.FirstAdded(ctx, string(f.Path), diff, secret.AllowList{})
	if line > 0 {
		allowed, problem := s.allowList()
		if problem != nil {
			f.Notes = append(f.Notes, secret.ConfigFile+" was not read: "+problem.Error())
		}
		line, err = s.secrets.FirstAdded(ctx, string(f.Path), diff, allowed)
	}
	f.SecretLine, f.Unread = line, err != nil
}

// withheld keeps the files that look like secrets from a model. One that holds
// a secret is likely to hold another, so redacting it would not be enough.
type withheld struct {
	search search
	flags  map[domain.Path]string
}

// admits reports whether a model may read that diff of a file.
func (w withheld) admits(ctx context.Context, name domain.Path, diff string) bool {
	f := step.File{Path: name}
	w.search.markFile(ctx, &f, diff)
	if f.MayLeak() {
		w.flags[name] = f.Flag()
	}
	return w.flag(name) == ""
}

func (w withheld) flag(name domain.Path) string {
	if step.LooksSecret(name) {
		return step.File{Path: name}.Flag()
	}
	return w.flags[name]
}
