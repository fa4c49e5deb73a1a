package pi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"docket/domain"
)

// Present reports whether Pi is on the PATH.
func (Installation) Present() bool {
	_, err := exec.LookPath("pi")
	return err == nil
}

// Exists reports whether Docket's files are there, or Pi's settings name them.
func (in Installation) Exists() bool {
	_, err := os.Stat(filepath.Join(in.Paths.Extension(), manifestName))
	registered, _ := in.Registered() // Installing reports a broken file.
	return err == nil || registered
}

// Ready returns why Pi could not start, in the working directory, once Docket was installed.
func (in Installation) Ready(context.Context) error { return in.Conflicts(".") }

// Install writes the files and registers them with Pi, and reports whether anything changed.
func (in Installation) Install(ctx context.Context) (changed bool, err error) {
	registered, err := in.Registered()
	if err != nil {
		return false, err
	}
	if changed, err = in.Write(); err != nil || registered {
		return changed, err
	}
	_, err = in.Run(ctx, "install", in.Paths.Extension())
	return true, err
}

// Uninstall takes the extension out of Pi and deletes the installed files.
// The log and config.toml stay.
func (in Installation) Uninstall(ctx context.Context) error {
	registered, err := in.Registered()
	if err == nil && registered {
		_, err = in.Run(ctx, "remove", in.Paths.Extension())
	}
	if err != nil {
		return err
	}
	return in.Remove(in.Paths.Extension())
}

// Run runs the pi program and returns what it printed.
func (in Installation) Run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "pi", args...)
	// Away from any project, whose settings Pi would ask about.
	command.Dir = string(filepath.Separator)
	command.Env = append(os.Environ(), "PI_CODING_AGENT_DIR="+in.Paths.Agent) // It may have been relative.
	output, err := command.CombinedOutput()
	printed := domain.Visible(strings.TrimSpace(string(output[max(0, len(output)-1000):])))
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("pi is not on PATH; install it with `npm install -g @earendil-works/pi-coding-agent`, on Node 22.19 or later")
	} else if err != nil {
		return "", fmt.Errorf("`pi %s` failed (%w); Pi needs Node 22.19 or later, so check `node --version`. It printed:\n%s", args[0], err, printed)
	}
	return printed, nil
}
