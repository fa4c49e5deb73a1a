package cli

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature/forward"
	"docket/domain"
	"docket/forge/local/git"
	"docket/forge/local/gitcli"
)

// oldestPi is the oldest Pi that Docket is tested with.
const oldestPi = "1.11"

// diagnosis is one line of the doctor's report.
type diagnosis struct {
	Check string `json:"check"`
	OK    bool   `json:"ok"`
	// Detail is what was found and, if that is not OK, how to fix it.
	Detail string `json:"detail"`
}

type check struct {
	name string
	run  func(context.Context, *engine.Engine) (string, error)
}

func doctorCommand(eng *engine.Engine) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Check git, the agents in use, the guard, the rules, the log, forwarding and the forge logins",
		Example: "  docket doctor\n  docket doctor --json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			for _, d := range diagnose(command.Context(), eng) {
				if !d.OK {
					err = exitFailed
				}
				if asJSON {
					_ = json.NewEncoder(command.OutOrStdout()).Encode(d) // as with Fprintf, nobody is left to tell
					continue
				}
				mark := map[bool]string{true: "ok", false: "FAIL"}[d.OK]
				fmt.Fprintf(command.OutOrStdout(), "%-4s  %-9s  %s\n", mark, d.Check, domain.Visible(d.Detail))
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON Lines")
	return command
}

func diagnose(ctx context.Context, eng *engine.Engine) (report []diagnosis) {
	for _, check := range slices.Concat([]check{{"git", diagnoseGit}}, agentChecks(eng), []check{
		{"git hooks", diagnoseBypass}, {"rules", diagnoseRules},
		{"database", diagnoseLog}, {"config", diagnoseConfig}, {"forward", forward.Status}, {"debugging", diagnoseTrouble},
	}) {
		detail, err := check.run(ctx, eng)
		if err != nil {
			detail = err.Error()
		}
		report = append(report, diagnosis{check.name, err == nil, detail})
	}
	return append(report, diagnoseLogins(ctx, eng)...)
}

func diagnoseGit(ctx context.Context, _ *engine.Engine) (string, error) {
	version, err := gitcli.Git{}.Version(ctx)
	if err != nil {
		return "", fmt.Errorf("%w; install git %s or later", err, git.OldestVersion)
	}
	return atLeast(version, git.OldestVersion, "upgrade git")
}

func diagnosePi(ctx context.Context, eng *engine.Engine) (string, error) {
	found, err := piExtension(eng, nil).Run(ctx, "--version")
	if err != nil {
		return "", err
	}
	return atLeast(found[strings.LastIndex(found, "\n")+1:], oldestPi, "run `pi update`")
}

func atLeast(found, oldest, remedy string) (string, error) {
	numbers := func(version string) []int {
		var major, minor int
		_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // what does not parse is too old
		return []int{major, minor}
	}
	if slices.Compare(numbers(found), numbers(oldest)) < 0 {
		return "", fmt.Errorf("version %s is older than %s; %s", found, oldest, remedy)
	}
	return "version " + found, nil
}

func diagnoseExtension(_ context.Context, eng *engine.Engine) (string, error) {
	in := piExtension(eng, nil)
	binary, err := ownBinary(eng)
	if err == nil {
		err = in.Conflicts(".")
	}
	if err != nil {
		return "", err
	}
	if registered, err := in.Registered(); err != nil || !registered {
		return "", errors.Join(err, errors.New("it is not registered with Pi; run `docket install`"))
	}
	if !in.Current() || !binary.Current() {
		return "", errors.New("the installed files are missing or are not this Docket's; run `docket install`")
	}
	return eng.Paths.Extension(), nil
}

func diagnoseLog(ctx context.Context, eng *engine.Engine) (string, error) {
	store, err := eng.Store(ctx)
	if err != nil {
		return "", err
	}
	var verdict string
	if err := store.DB().QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict != "ok" {
		return "", errors.Join(err, fmt.Errorf("%s is damaged (%s); restore a backup, or move it away to start a new log", store.Path(), verdict))
	}
	if err := store.Update(ctx, func(*sql.Tx) error { return nil }); err != nil {
		return "", err
	}
	events, err := store.Head(ctx)
	return store.Path() + ", " + domain.Count(int(events), "event"), err
}

func diagnoseConfig(_ context.Context, eng *engine.Engine) (string, error) {
	_, err := eng.Forges()
	return eng.Paths.Config + " (optional)", err
}

// Past trouble is no failure.
func diagnoseTrouble(_ context.Context, eng *engine.Engine) (string, error) {
	state := "nothing so far"
	if file, err := os.Stat(eng.Paths.Diagnostics()); err == nil {
		state = "last written " + file.ModTime().Format(time.DateTime)
	}
	return fmt.Sprintf("the diagnostic log is %s (%s)", eng.Paths.Diagnostics(), state), nil
}

// A missing login is no failure: committing needs none.
func diagnoseLogins(ctx context.Context, eng *engine.Engine) (report []diagnosis) {
	forges, err := eng.Forges()
	if err != nil {
		return nil
	}
	for _, login := range forges.Logins(ctx) {
		source := "token from " + login.Source
		if login.Source == "" {
			source = "no login. " + login.Hint
		}
		report = append(report, diagnosis{"login", true, fmt.Sprintf("%s (%s): %s", login.Host, login.Kind, source)})
	}
	return report
}
