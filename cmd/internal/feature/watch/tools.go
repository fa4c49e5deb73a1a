package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain/change"
	"docket/domain/watch"
)

const (
	promise = " A notice arrives in this session when it merges, so do not poll or wait. It never merges or cleans up."

	actionField = `"action": {"type": "string", "enum": ["arm", "status", "cancel"], "description": "Default: arm."}`

	linkSchema = `{"type": "object", "properties": {
		"url": {"type": "string", "description": "The change's link. Omit it for the current branch's request, or for the status of all."},
		` + actionField + `}}`

	// Other fields are allowed, because older instructions pass worktree, lease and head.
	partsSchema = `{"type": "object", "properties": {
		"host": {"type": "string", "description": "Such as %s. Host, project and change are needed to arm or cancel."},
		"project": {"type": "string", "description": "%s"},
		"change": {"type": "integer", "description": "Its number."},
		` + actionField + `}}`
)

type toolArgs struct {
	URL, Host, Project, Action string
	Change                     json.Number
}

func (w *Watcher) tools() []agent.Tool {
	return []agent.Tool{{
		Name: "watch_merge", Label: "Watch merge",
		Description: "Watch a pull request, merge request or Gerrit change until it merges." + promise,
		Parameters:  json.RawMessage(linkSchema),
		Run:         w.tool(byLink),
	}, {
		Name: "watch_github_merge", Label: "Watch GitHub merge",
		Description: "Like watch_merge, for a GitHub pull request given in parts.",
		Parameters:  fmt.Appendf(nil, partsSchema, "github.com", "owner/repository"),
		Run:         w.tool(byParts(change.GitHub)),
	}, {
		Name: "watch_gerrit_merge", Label: "Watch Gerrit merge",
		Description: "Like watch_merge, for a Gerrit change given in parts.",
		Parameters:  fmt.Appendf(nil, partsSchema, "review.example.com", "The project's path."),
		Run:         w.tool(byParts(change.Gerrit)),
	}}
}

// naming returns the change that a call names, or nil if it may and does name none.
type naming func(toolArgs, watch.Action) (*change.Ref, error)

func byLink(args toolArgs, _ watch.Action) (*change.Ref, error) {
	if strings.TrimSpace(args.URL) == "" {
		return nil, nil
	}
	ref, err := change.ParseLink(args.URL)
	return &ref, err
}

func byParts(kind change.Kind) naming {
	return func(args toolArgs, action watch.Action) (*change.Ref, error) {
		ref, err := change.NewRef(kind, args.Host, args.Project, args.Change.String())
		if err != nil && action == watch.ToShow {
			return nil, nil
		}
		return &ref, err
	}
}

func (w *Watcher) tool(name naming) func(context.Context, agent.Session, agent.ToolCall) (agent.ToolResult, error) {
	return agent.Typed(func(ctx context.Context, _ agent.Session, args toolArgs) (result agent.ToolResult, err error) {
		var order watch.Order
		if order.Action, err = watch.ParseAction(args.Action); err != nil {
			return result, err
		}
		if order.Change, err = name(args, order.Action); err != nil {
			return result, err
		}
		result.Text, err = w.obey(ctx, order)
		return result, err
	})
}
