package cli

import (
	"context"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"docket/cmd/internal/agent"
	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/cmd/internal/version"
	"docket/domain"
)

// tellLosses is for the commands that run long enough to have the log deleted under them.
func tellLosses(eng *engine.Engine, command *cobra.Command) {
	eng.OnLoss(func(loss engine.Loss) { command.PrintErrln(domain.Visible(loss.String())) })
}

// keepInstalled puts the binary and the extension back if they are deleted
// with the log. It holds the binary open, since there may be no other copy.
func keepInstalled(eng *engine.Engine, host agent.Teller) agent.Feature {
	return agent.Feature{Start: func(context.Context, agent.Session, string) error {
		binary, err := os.Open(eng.Paths.Binary())
		if err != nil {
			return nil // Docket runs from somewhere else.
		}
		built := version.Recorded()
		eng.OnLoss(func(engine.Loss) {
			if err := reinstall(eng, binary, built); err != nil {
				host.Notify(agent.Error, "Docket's installed files were deleted too; run `docket install`. It could not put them back: "+err.Error())
			}
		})
		return nil
	}}
}

func reinstall(eng *engine.Engine, binary *os.File, built string) error {
	if _, err := os.Stat(eng.Paths.Binary()); err == nil {
		return nil
	}
	program, err := io.ReadAll(io.NewSectionReader(binary, 0, math.MaxInt64))
	if err == nil {
		files := settings.Files{eng.Paths.Binary(): program, version.File(eng.Paths.Binary()): []byte(built + "\n")}
		_, err = settings.Installer{Paths: eng.Paths}.Sync(filepath.Dir(eng.Paths.Binary()), files)
	}
	if err == nil {
		_, err = piExtension(eng, nil).Write()
	}
	return err
}
