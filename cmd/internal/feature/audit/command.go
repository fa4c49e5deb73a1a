package audit

import (
	"context"
	"strings"

	"docket/cmd/internal/agent"
	"docket/domain"
)

// Feature returns /docket, which shows the inbox or runs a subcommand of one of
// the other features.
func (in *Inbox) Feature(others []agent.Feature) agent.Feature {
	command := agent.Command{Name: "docket", Description: "Show what waits for you, what is blocked and what has merged, across repositories"}
	subcommands := map[string]agent.Command{}
	usage := "/docket: " + command.Description
	for _, feature := range others {
		for _, sub := range feature.Subcommands {
			subcommands[sub.Name] = sub
			command.Completions = append(command.Completions, sub.Name)
			usage += "\n/docket " + sub.Name + ": " + sub.Description
		}
	}
	command.Run = func(ctx context.Context, s agent.Session, args string) error {
		name, rest, _ := strings.Cut(strings.Join(strings.Fields(args), " "), " ")
		if name == "" {
			return in.show(ctx)
		}
		if sub, ok := subcommands[strings.ToLower(name)]; ok {
			return sub.Run(ctx, s, rest)
		}
		return domain.Refuse("unknown-subcommand", "There is no /docket %s. Use one of these:\n%s", name, usage)
	}
	return agent.Feature{Commands: []agent.Command{command}}
}
