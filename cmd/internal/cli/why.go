package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/audit"
	"docket/domain"
	"docket/domain/command/argv"
	"docket/forge/local/locate"
	"docket/projections/answer"
	"docket/projections/query"
)

func whyCommand(eng *engine.Engine) *cobra.Command {
	command := &cobra.Command{
		Use:   "why COMMIT|PATH:LINE|URL",
		Short: "Say who allowed a commit, a line or a request, and what followed",
		Long: `Why prints the chain behind a commit or a request: the proposal, the user's
words and who judged them, the attempt, the push, the request, its reviews and
its merge. A commit is any revision of the current repository, or an id from
anywhere, such as a squash merge's. It is followed through amends, rebases,
cherry-picks and squashes. For a line it adds the agent, its model and, on the
machine where it worked, the prompt. If Docket has no record, it exits with 1.`,
		Example: "  docket why HEAD\n  docket why 3f2a9c1\n  docket why src/parser.go:120\n  docket why https://github.com/owner/repository/pull/123",
		Args:    cobra.ExactArgs(1),
	}
	newReader(eng, command, why).allowTeam(command)
	return command
}

func why(ctx context.Context, r *reader, args []string) error {
	subject := strings.TrimSpace(args[0])
	if file, number, isLine := lineNamed(subject); isLine {
		return r.whyLine(ctx, file, number)
	}
	clone, _ := audit.Open(ctx, r.engine, r.log, ".") // An id or a link needs none.
	story, err := audit.Why(ctx, r.engine, r.log, cmp.Or(commitNamed(ctx, clone, subject), subject), clone)
	if domain.RefusalCode(err) == "bad-link" {
		return usagef("%q is not a revision of the current repository, a commit id of 7 or more digits, a file with :LINE, or the link to a request", subject)
	} else if err != nil {
		return err
	} else if r.json {
		return r.encode(story)
	}
	return r.tell(story)
}

// lineNamed reads PATH:LINE, also with the column that editors and compilers add.
func lineNamed(subject string) (file string, number int, _ bool) {
	parts := regexp.MustCompile(`(?s)^(.+?):(\d{1,9})(:\d+)?:?$`).FindStringSubmatch(subject)
	if parts == nil || strings.Contains(subject, "://") {
		return "", 0, false
	}
	number, _ = strconv.Atoi(parts[2])
	return parts[1], number, true
}

func (r *reader) whyLine(ctx context.Context, file string, number int) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	} else if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return usagef("there is no file %s; name one from the current folder", file)
	}
	file = locate.Real(file)
	clone, err := audit.Open(ctx, r.engine, r.log, filepath.Dir(file))
	if err != nil {
		return err
	}
	line, err := clone.WhyLine(ctx, domain.Path(filepath.Join(clone.Folder, filepath.Base(file))), number)
	if err != nil {
		return err
	} else if r.json {
		return r.encode(line)
	}
	r.line(r.paint(yellow, fmt.Sprintf("%s:%d", line.Path, line.Number)), r.paint(plain, argv.Shorten(strings.TrimSpace(line.Text), 200)))
	return r.tell(line.Story)
}

func (r *reader) tell(story answer.Story) error {
	if story.Commit != "" {
		r.line(r.paint(yellow, "commit "+story.Commit), r.paint(bold, story.Subject))
	}
	if request := story.Request; request != nil {
		r.line(r.paint(yellow, request.Ref.URL()), r.paint(bold, request.Title), r.paint(faint, "("+string(request.State)+")"))
	}
	r.line()
	r.block("    ", plain, strings.Join(story.Answer, "\n"))
	if len(story.Events) == 0 {
		return nil
	}
	return r.story(story.Events)
}

// commitNamed returns the id of a revision in the current repository, if there
// is such a thing.
func commitNamed(ctx context.Context, repo *audit.Clone, revision string) string {
	// A partial clone would fetch a whole id that it lacks.
	if repo == nil || len(revision) >= 40 && query.IsCommitID(strings.ToLower(revision)) {
		return ""
	}
	id, _ := repo.Resolve(ctx, revision+"^{commit}")
	return id
}
