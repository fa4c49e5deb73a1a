package git

import (
	"context"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// SearchOutgoing returns p with the files to which the commits that it would
// publish add a secret. It reads each commit, since a secret that a later one
// removes is published all the same.
func (r *Repo) SearchOutgoing(ctx context.Context, p step.Push) (step.Push, error) {
	const mostListed = 100
	bounded, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	args := logArgs("-M", "--unified=0", "--inter-hunk-context=0", "--root", "--format=", p.Commit, "--not")
	for _, published := range []string{p.Target, p.Expected} {
		if published != "" {
			args = append(args, published)
		}
	}
	s, listed := r.newSearch(ctx), map[domain.Path]bool{}
	err := r.eachSection(bounded, append(args, "--"), fileMarker, longestDiff, func(diff section) bool {
		f, header := step.File{Path: diff.path(), Status: "M"}, diff.header()
		s.markFile(bounded, &f, diff.text)
		named := step.LooksSecret(f.Path) && (strings.Contains(header, "\nnew file mode ") || strings.Contains(header, "\nrename to "))
		if (named || f.SecretLine > 0) && !listed[f.Path] {
			p.Secrets, listed[f.Path] = append(p.Secrets, f), true
		}
		p.Unread = p.Unread || diff.cut
		return bounded.Err() == nil && len(p.Secrets) < mostListed
	})
	if bounded.Err() != nil {
		p.Unread, err = true, ctx.Err()
	}
	return p, err
}
