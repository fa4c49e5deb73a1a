package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"docket/cmd/internal/engine"
	guardfeature "docket/cmd/internal/feature/guard"
	"docket/cmd/internal/inspect"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/policy"
)

func guardCommands(eng *engine.Engine) []*cobra.Command {
	return []*cobra.Command{checkCommand(eng), rulesCommand(eng), undoCommand(eng), hookCommand(eng)}
}

// checked is the verdict on one command.
type checked struct {
	Verdict policy.Verdict `json:"verdict"`
	Reason  string         `json:"reason,omitempty"`
	// Acts has an entry for each name of each act, as its kind.
	Acts  []policy.Act  `json:"acts,omitempty"`
	Rules []policy.Rule `json:"rules,omitempty"`
	Error string        `json:"error,omitempty"`
}

// checker gives verdicts on commands that start in the working directory.
type checker struct {
	guardfeature.Checker
	command *cobra.Command
	dir     string
	told    map[string]bool
}

func (k checker) verdictOn(text string) checked {
	found := k.Check(k.command.Context(), "", guard.Subject{Command: text, Dir: k.dir}, guardfeature.Inspector.Classifier(k.dir).Bash(text))
	for _, problem := range found.Problems {
		if !k.told[problem] {
			k.told[problem] = true
			k.command.PrintErrln("docket:", domain.Visible(problem))
		}
	}
	result := checked{Verdict: found.Verdict, Rules: found.Rules}
	if len(found.Acts) > 0 {
		result.Reason = found.Explanation.String()
	}
	for _, act := range found.Acts {
		for _, name := range act.Names {
			named := act
			named.Kind, named.Names, named.Operands = classify.Kind(name), nil, classify.Operands{}
			result.Acts = append(result.Acts, named)
		}
	}
	return result
}

func checkCommand(eng *engine.Engine) *cobra.Command {
	var batch, asJSON bool
	command := &cobra.Command{
		Use:   "check COMMAND",
		Short: "Say whether the guard would ask about a shell command, without running it",
		Long:  "Say whether the guard would ask about a shell command, without running it.\nThe exit status is 0 for allow, and 3 for ask or block. The names that it prints\nare those that rules take.",
		Example: `  docket check 'git reset --hard'
  echo '{"command": "git push"}' | docket check --batch`,
		Args: func(_ *cobra.Command, args []string) error {
			if batch && len(args) > 0 || !batch && len(args) != 1 {
				return errors.New("give the command as one quoted argument, or give --batch and none")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			k := checker{guardfeature.NewChecker(eng), command, dir, map[string]bool{}}
			if batch {
				return checkBatch(command.InOrStdin(), command.OutOrStdout(), k)
			}
			return printVerdict(command.OutOrStdout(), k.verdictOn(args[0]), asJSON)
		},
	}
	command.Flags().BoolVar(&batch, "batch", false, `read {"command": …} lines and print a {"verdict": …} line for each`)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printVerdict(out io.Writer, result checked, asJSON bool) (err error) {
	switch {
	case asJSON:
		err = json.NewEncoder(out).Encode(result)
	case len(result.Acts) == 0:
		_, err = fmt.Fprintln(out, "allow: Nothing in its text discards work, makes commits, rewrites refs or writes to a forge.")
	default:
		summary, details, _ := strings.Cut(result.Reason+"\n", "\n")
		text := fmt.Sprintf("%s: %s\n", result.Verdict, summary)
		for _, act := range result.Acts[:min(len(result.Acts), 100)] {
			text += fmt.Sprintf("  %-15s %s\n", act.Kind, domain.OneLine(act.Command()))
		}
		for _, rule := range result.Rules {
			text += "By the rule: " + rule.String() + "\n"
		}
		text += strings.ReplaceAll(details, "\n  ", "\n- ")
		_, err = io.WriteString(out, text)
	}
	if err == nil && result.Verdict != policy.Allow {
		return exitNeedsApproval
	}
	return err
}

// checkBatch answers a bad line too, so that answers stay in step with lines.
func checkBatch(in io.Reader, out io.Writer, k checker) (firstBad error) {
	lines, answers := bufio.NewScanner(inspect.WithoutBOM(in)), json.NewEncoder(out)
	lines.Buffer(nil, inspect.MaxInput)
	for n := 1; lines.Scan(); n++ {
		var line struct{ Command *string }
		var result checked
		switch {
		case strings.TrimSpace(lines.Text()) == "":
			continue
		case json.Unmarshal(lines.Bytes(), &line) == nil && line.Command != nil:
			result = k.verdictOn(*line.Command)
		default:
			result = checked{Verdict: policy.Ask, Error: fmt.Sprintf(`line %d is not a JSON object with a "command" string; correct it`, n)}
			if firstBad == nil {
				firstBad = errors.New(result.Error)
			}
		}
		if err := answers.Encode(result); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.New("a line is longer than the limit of 32 MiB; give one JSON object to a line")
	}
	return errors.Join(firstBad, lines.Err())
}
