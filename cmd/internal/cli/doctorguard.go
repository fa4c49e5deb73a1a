package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/engine/rules"
	"docket/cmd/internal/shim"
	"docket/cmd/internal/shim/channel"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/policy"
	"docket/forge/local/git"
	"docket/forge/local/gitcli"
)

func diagnoseShims(_ context.Context, eng *engine.Engine) (string, error) {
	mode, err := policy.ParseMode(eng.Getenv(classify.ModeVariable))
	if err != nil {
		return "", err
	} else if mode != policy.Guarding {
		return "", fmt.Errorf("%s=%s lets every command through unasked; unset it", classify.ModeVariable, mode)
	}
	return "it is on, and its shims are in " + eng.Paths.Shims(), channel.Check(eng.Paths.Shims())
}

// diagnoseGuard has a shim in a real Pi reach its sidecar.
func diagnoseGuard(ctx context.Context, eng *engine.Engine) (string, error) {
	if _, err := diagnoseShims(ctx, eng); err != nil {
		return "", err
	}
	in := piExtension(eng, nil)
	if registered, _ := in.Registered(); !registered { // The extension's check gives the cause.
		return "", errors.New("it cannot run without the extension; run `docket install`")
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	switch printed, err := in.Try(ctx, dir, "git "+shim.ProbeOption+" 2>&1 | head -n 1; command -v git"); {
	case err != nil:
		return "", err
	case strings.Contains(printed, shim.ProbeGuarding):
		return "it ran in a Pi that was started here", nil
	case strings.Contains(printed, shim.ProbeLenient):
		return "", fmt.Errorf("whatever starts Pi sets %s, which lets every command through unasked; remove it there", classify.ModeVariable)
	default:
		return "", fmt.Errorf("git in Pi's shell does not reach the guard (%s); keep Pi's shellCommandPrefix and your shell's start-up files from putting git's folder first on the PATH",
			domain.OneLine(strings.ReplaceAll(strings.TrimSpace(printed), "\n", "; ")))
	}
}

// An older git is no failure: many systems have no other.
func diagnoseBypass(ctx context.Context, _ *engine.Engine) (string, error) {
	if (gitcli.Git{}).RunsConfiguredHooks(ctx) {
		return "git also stops the commits and pushes that pass the shims by", nil
	}
	return "a commit that passes the shims by is reported, and `docket undo` reverses it; git 2.56 would also stop it", nil
}

func diagnoseRules(ctx context.Context, eng *engine.Engine) (string, error) {
	repo, _ := git.Open(ctx, ".") // The user's own rules need none.
	files := rules.New(eng)
	found := files.In(ctx, repo)
	held, _ := files.Held(ctx) // The log has a check of its own.
	for path, loosening := range held {
		found.Problems = append(found.Problems, fmt.Sprintf("A change to %s does not count until you accept it with /docket allowed in Pi (%s).",
			path, domain.Some(loosening.Lines(), 3)))
	}
	if len(found.Problems) > 0 {
		return "", errors.New(strings.Join(found.Problems, " "))
	}
	return domain.Count(len(found.Rules), "rule") + " in force here", nil
}
