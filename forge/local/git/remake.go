package git

import (
	"cmp"
	"context"
	"fmt"

	"docket/domain/step"
)

// remake makes the commits of After, and returns the last. Each has the author of the
// first that it replaces, and its message too unless it is given one.
func (r *Repo) remake(ctx context.Context, w step.Rewrite, messages []string) (tip string, err error) {
	var old []step.Recorded
	var author, committer string
	err = together(
		func() (err error) { old, err = r.commits(ctx, "--ignore-missing", w.Head, "--not", w.Base); return err },
		func() (err error) { author, err = r.ident(ctx, "GIT_AUTHOR_IDENT"); return err },
		func() (err error) { committer, err = r.ident(ctx, "GIT_COMMITTER_IDENT"); return err },
	)
	originals := map[string]step.Recorded{}
	for _, c := range old {
		originals[c.ID] = c
	}
	tip, made := w.Base, newPack(w.Head)
	for i := 0; i < len(w.After) && err == nil; i++ {
		c, message, by := w.AsCommit(i), messages[i], author
		if from := w.After[i].From; len(from) > 0 {
			was, known := originals[from[0]]
			if !known {
				return "", refuseMoved(w.Branch)
			}
			message, by = cmp.Or(message, was.Message), fmt.Sprintf("%s <%s> %s", was.Name, was.Email, was.Date)
		}
		if w.BuildsAtOnce() {
			tip = made.addCommit(c.Tree, append([]string{tip}, c.Merges...), by, committer, message)
		} else {
			tip, err = r.commitTree(ctx, c, tip, message, authorEnv(by))
		}
	}
	if err != nil {
		return "", err
	}
	return tip, r.store(ctx, made, step.StoreArgs("--strict"))
}
