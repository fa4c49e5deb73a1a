package git

import (
	"context"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// report is Markdown for a model, in which the repository's text is fenced.
type report struct{ strings.Builder }

func (b *report) add(title, text string) {
	if strings.TrimSpace(text) != "" {
		fmt.Fprintf(b, "\n## %s\n\n%s\n", title, domain.Fence(strings.ReplaceAll(text, "\r\n", "\n")))
	}
}

func (b *report) addLeftOut(title string, paths []domain.Path) {
	b.add(title+" left out or cut short (large, binary, generated or secret)", listPaths(paths))
}

func (b *report) addDocument(d Document) { b.add(d.Path.String(), d.Text) }

// decoded honours a byte-order mark.
func decoded(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

func readUpTo(in io.Reader, limit int) (section, error) {
	text, err := io.ReadAll(io.LimitReader(in, int64(limit)+1))
	return section{text: string(text[:min(len(text), limit)]), cut: len(text) > limit}, err
}

// addOutput adds the first limit bytes that git prints.
func (r *Repo) addOutput(ctx context.Context, b *report, title string, limit int, args ...string) error {
	return r.Stream(ctx, raw.Command{Args: args}, func(out io.Reader) error {
		text, err := readUpTo(out, limit)
		b.add(title, text.String())
		return err
	})
}

func (r *Repo) addLog(ctx context.Context, b *report, title string, limit int, args ...string) error {
	log := []string{"rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=* %w(0,0,2)%B"}
	return r.addOutput(ctx, b, title, limit, append(append(log, args...), "--")...)
}

// RequestContext is what a model needs to write the request for p, as Markdown
// of bounded size: the outgoing commits, the files that they change,
// CONTRIBUTING.md and the request template.
func (r *Repo) RequestContext(ctx context.Context, p step.Push) (string, error) {
	var b report
	title := domain.Count(p.OutgoingCount, "outgoing commit") + ", newest first"
	if err := r.addLog(ctx, &b, title, 24<<10, p.Target+".."+p.Commit); err != nil {
		return "", err
	}
	related, err := r.holds(ctx, "merge-base", p.Target, p.Commit)
	if related {
		stat := diffArgs("--stat=160", "--stat-graph-width=10", "--stat-count=100", p.Target+"..."+p.Commit, "--")
		err = r.addOutput(ctx, &b, "Files changed", 20<<10, append([]string{"-c", bigFiles}, stat...)...)
	}
	b.addDocument(r.Contributing())
	if template := r.RequestTemplate(); template.Path != "" {
		b.add("Request template, to fill in ("+template.Path.String()+")", template.Text)
	}
	return b.String(), err
}
