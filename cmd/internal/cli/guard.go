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
	"docket/cmd/internal/inspect"
	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/guard"
)

func guardCommands(eng *engine.Engine) []*cobra.Command {
	return []*cobra.Command{checkCommand(), undoCommand(eng), hookCommand(eng)}
}

// checked is the verdict on one command.
type checked struct {
	Verdict string         `json:"verdict"`
	Reason  string         `json:"reason,omitempty"`
	Acts    []classify.Act `json:"acts,omitempty"`
	Error   string         `json:"error,omitempty"`
}

func verdictOn(acts []classify.Act) checked {
	if len(acts) == 0 {
		return checked{Verdict: "allow"}
	}
	return checked{Verdict: "ask", Reason: guard.Explain(acts, guard.Outlook{}), Acts: acts}
}

func checkCommand() *cobra.Command {
	var batch, asJSON bool
	command := &cobra.Command{
		Use:   "check COMMAND",
		Short: "Say whether the guard would ask about a shell command, without running it",
		Long:  "Say whether the guard would ask about a shell command, without running it.\nThe exit status is 0 for allow and 3 for ask.",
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
			if batch {
				return checkBatch(command.InOrStdin(), command.OutOrStdout(), inspect.Classifier(dir))
			}
			return printVerdict(command.OutOrStdout(), verdictOn(inspect.Classifier(dir).Bash(args[0])), asJSON)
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
		text := "ask: " + result.Reason + "\n"
		for _, act := range result.Acts[:min(len(result.Acts), 100)] {
			text += fmt.Sprintf("  %-15s %s\n", act.Kind, domain.OneLine(act.Command()))
		}
		_, err = io.WriteString(out, text)
	}
	if err == nil && len(result.Acts) > 0 {
		return exitNeedsApproval
	}
	return err
}

// checkBatch answers a bad line too, so that answers stay in step with lines.
func checkBatch(in io.Reader, out io.Writer, classifier classify.Classifier) (firstBad error) {
	lines, answers := bufio.NewScanner(inspect.WithoutBOM(in)), json.NewEncoder(out)
	lines.Buffer(nil, inspect.MaxInput)
	for n := 1; lines.Scan(); n++ {
		var line struct{ Command *string }
		var result checked
		switch {
		case strings.TrimSpace(lines.Text()) == "":
			continue
		case json.Unmarshal(lines.Bytes(), &line) == nil && line.Command != nil:
			result = verdictOn(classifier.Bash(*line.Command))
		default:
			result = checked{Verdict: "ask", Error: fmt.Sprintf(`line %d is not a JSON object with a "command" string; correct it`, n)}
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
