package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/audit"
	"docket/domain"
	"docket/forge/local/git"
	"docket/projections/query"
)

func whyCommand(eng *engine.Engine) *cobra.Command {
	command := &cobra.Command{
		Use:   "why COMMIT|URL",
		Short: "Say who allowed a commit or a request, and what followed",
		Long: `Why prints the chain behind a commit or a request: the proposal, the user's
words and who judged them, the attempt, the push, the request, its reviews and
its merge. A commit is any revision of the current repository, or an id from
anywhere, such as a squash merge's. If Docket has no record, it exits with 1.`,
		Example: "  docket why HEAD\n  docket why 3f2a9c1\n  docket why https://github.com/owner/repository/pull/123",
		Args:    cobra.ExactArgs(1),
	}
	newReader(eng, command, why).allowTeam(command)
	return command
}

func why(ctx context.Context, r *reader, args []string) error {
	subject := strings.TrimSpace(args[0])
	story, err := audit.Why(ctx, r.engine, r.log, cmp.Or(commitNamed(ctx, subject), subject), r.origin)
	if domain.RefusalCode(err) == "bad-link" {
		return usagef("%q is not a revision of the current repository, a commit id of 7 or more digits, or the link to a request", subject)
	} else if err != nil {
		return err
	} else if r.json {
		return r.encode(story)
	}
	if story.Commit != "" {
		r.line(r.paint(yellow, "commit "+story.Commit), r.paint(bold, story.Subject))
	}
	if request := story.Request; request != nil {
		r.line(r.paint(yellow, request.Ref.URL()), r.paint(bold, request.Title), r.paint(faint, "("+string(request.State)+")"))
	}
	r.line()
	r.block("    ", plain, strings.Join(story.Answer, "\n"))
	return r.story(story.Events)
}

// commitNamed returns the id of a revision in the current repository, if there
// is such a thing.
func commitNamed(ctx context.Context, revision string) string {
	repo, err := git.Open(ctx, ".")
	// A partial clone would fetch a whole id that it lacks.
	if err != nil || len(revision) >= 40 && query.IsCommitID(strings.ToLower(revision)) {
		return ""
	}
	id, _ := repo.Resolve(ctx, revision+"^{commit}")
	return id
}
