package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"docket/cmd/internal/agent/mcp/plugin"
	"docket/cmd/internal/engine"
)

// agentChecks returns those for the agents in use or, if none is, for what install would set up.
func agentChecks(eng *engine.Engine) (checks []check) {
	for _, agent := range plugin.Agents {
		if in := pluginFor(eng, agent, nil); in.InUse(".") {
			checks = append(checks, pluginChecks(in)...)
		}
	}
	chosen, others := chooseSetups(setups(eng, nil), "")
	if piExtension(eng, nil).Exists() || len(checks) == 0 && len(chosen) > 0 {
		return slices.Concat([]check{{"pi", diagnosePi}, {"extension", diagnoseExtension}, {"guard", diagnoseGuard}}, checks)
	} else if len(checks) > 0 {
		return append(checks, check{"guard", diagnoseShims})
	}
	return []check{{"agents", func(context.Context, *engine.Engine) (string, error) {
		return "", fmt.Errorf("no agent has Docket; run `docket install %s`", others[0].name)
	}}}
}

func pluginChecks(in plugin.Installation) []check {
	return []check{
		{in.Name, func(ctx context.Context, _ *engine.Engine) (string, error) {
			printed, err := in.Run(ctx, "--version")
			if err != nil {
				return "", err
			}
			return atLeast(regexp.MustCompile(`\d+\.\d+\S*`).FindString(printed), in.Oldest, "upgrade "+in.Title)
		}},
		{"plugin", func(ctx context.Context, eng *engine.Engine) (string, error) { return diagnosePlugin(ctx, eng, in) }},
	}
}

func diagnosePlugin(ctx context.Context, eng *engine.Engine, in plugin.Installation) (string, error) {
	binary, binaryErr := ownBinary(eng)
	dir, dirErr := os.Getwd()
	registered, err := in.Registered()
	switch err = errors.Join(err, binaryErr, dirErr); {
	case err != nil:
		return "", err
	case in.Exists() && !registered:
		return "", fmt.Errorf("it is not turned on in %s; run `docket install %s`", in.Title, in.Name)
	case registered && (!in.Current() || !binary.Current()):
		return "", fmt.Errorf("the installed files are missing or are not this Docket's; run `docket install %s`", in.Name)
	}
	if problems := in.Problems(ctx, dir); len(problems) > 0 {
		return "", errors.New(strings.Join(problems, ". Also, "))
	} else if !registered {
		return in.Title + " has only `docket hook claude`, which checks a command's text; `docket install claude` adds the rest", nil
	}
	return in.Title + " runs its hooks, and nothing in its settings answers for you", nil
}
