// Package summary gives the agent summaries of diffs, logs and blames in
// place of git's raw output.
package summary

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/domain/summary"
	"docket/eventstore"
	"docket/forge/local/git"
)

// Host is what the feature needs of the agent.
type Host interface {
	agent.Asker
	agent.Teller
	agent.Models
}

// Summarizer is the feature in one session.
type Summarizer struct {
	engine *engine.Engine
	host   Host
}

// New returns the feature for one session.
func New(eng *engine.Engine, host Host) *Summarizer {
	return &Summarizer{engine: eng, host: host}
}

// Feature returns what it adds to the agent.
func (z *Summarizer) Feature() agent.Feature {
	return agent.Feature{
		NeedsModels: true,
		Tools: []agent.Tool{
			z.tool(summary.Diff, "Summarise git diff <ref> without loading the diff: exact files and line counts, untracked files, then what changed. Read-only; works at any size.", `"properties": {
				"ref": {"type": "string", "description": "A commit to compare the working tree with, so uncommitted changes are included, or a range such as main...HEAD. Default: HEAD."},
				"staged": {"type": "boolean", "description": "Only what is staged."}, `+narrowing+`}`),
			z.tool(summary.Log, "Summarise git log <range> without loading the log: exact commits and authors, then the themes. Read-only; works at any size.", `"properties": {
				"range": {"type": "string", "description": "A range such as HEAD~5..HEAD or v1.0..main. Default: the last 10 commits."}, `+narrowing+`}`),
			z.tool(summary.Blame, "Summarise git blame <path>: exact lines per author, then who last changed which parts. It covers lines that still exist, so it need not include the file's latest commit. Read-only.",
				`"required": ["path"], "properties": {"path": {"type": "string", "description": "A tracked file, relative to the working directory."}}`),
		},
		Commands: []agent.Command{
			{Name: "git-delegate:configure", Description: "Choose the models that summarise diffs, logs and blames", Run: z.configure},
			{Name: "git-delegate:status", Description: "Show the models that summarise diffs, logs and blames", Run: z.status},
		},
	}
}

const narrowing = `"paths": {"type": "array", "items": {"type": "string"}},
	"since": {"type": "string", "description": "A commit, a date, or a time such as 2 weeks ago."}`

type arguments struct {
	Ref, Range, Path, Since string
	Paths                   []domain.Path
	Staged                  bool
}

func (a arguments) query(revision string) git.Query {
	return git.Query{Revision: strings.TrimSpace(revision), Paths: a.Paths, Staged: a.Staged, Since: strings.TrimSpace(a.Since)}
}

func (z *Summarizer) tool(kind summary.Kind, description, parameters string) agent.Tool {
	schema := `{"type": "object", ` + parameters + "}"
	return agent.Tool{
		Name: toolName(kind), Label: "Git " + string(kind) + " summary", Description: description, Parameters: json.RawMessage(schema),
		Run: func(ctx context.Context, s agent.Session, call agent.ToolCall) (agent.ToolResult, error) {
			return agent.Typed(func(ctx context.Context, s agent.Session, args arguments) (agent.ToolResult, error) {
				return z.summarise(ctx, s, call.ID, kind, args)
			})(ctx, s, call)
		},
	}
}

func toolName(kind summary.Kind) string { return "git_" + string(kind) + "_summary" }

func (z *Summarizer) summarise(ctx context.Context, s agent.Session, callID string, kind summary.Kind, args arguments) (agent.ToolResult, error) {
	// Pi lists its models while git starts: for a small diff, these are most of the time.
	var repo *git.Repo
	var opening errgroup.Group
	opening.Go(func() (err error) {
		repo, err = git.Open(ctx, s.Dir)
		return err
	})
	routes, err := z.routes(ctx, s)
	if err := cmp.Or(opening.Wait(), err); err != nil {
		return agent.ToolResult{}, err
	}
	model, _, unroutable := routes.model(kind)
	reading := summary.NewReading(model.ContextWindow)
	facts, err := read(ctx, repo, s.Dir, kind, args, reading)
	if git.ExitCode(err) > 0 {
		return agent.ToolResult{}, fmt.Errorf("%w\nGive one revision, range or tracked file that exists here, then call again", err)
	} else if err != nil {
		return agent.ToolResult{}, err
	}
	parts := reading.Parts()
	if len(parts.Texts) == 0 {
		return agent.ToolResult{Text: facts.Report(parts, "")}, nil
	} else if unroutable != nil {
		return agent.ToolResult{}, unroutable
	}
	j := &job{Summarizer: z, model: model, callID: callID, scope: eventstore.Scope{Session: s.ID, Repo: repo.Top}}
	text, err := j.run(ctx, facts, parts)
	details := map[string]any{"model": model.Name, "parts": len(parts.Texts), "modelCalls": j.calls.Load()}
	return agent.ToolResult{Text: facts.Report(parts, text), Details: details}, err
}

func read(ctx context.Context, repo *git.Repo, dir string, kind summary.Kind, args arguments, reading *summary.Reading) (summary.Facts, error) {
	switch kind {
	case summary.Diff:
		return repo.ReadDiff(ctx, args.query(args.Ref), reading)
	case summary.Log:
		return repo.ReadLog(ctx, args.query(args.Range), reading)
	default:
		file := string(domain.ParsePath(args.Path))
		if file == "" {
			return summary.Facts{}, domain.Refuse("bad-arguments", "The path is empty. Name a tracked file.")
		} else if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		return repo.ReadBlame(ctx, domain.Path(file), reading)
	}
}
