package demo

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func homeIn(scratch string) string { return filepath.Join(scratch, "docket") }

// finish offers the page of the demo's log, and says what is left behind.
func (d *Demo) finish(ctx context.Context, scratch string) error {
	if d.Attended {
		if err := d.offerPage(ctx); err != nil {
			return err
		}
	}
	if home, err := syntax.Quote(homeIn(scratch), syntax.LangPOSIX); d.Keep && err == nil {
		d.say("The repository and its log stay in " + scratch + ". To see the log as a page, run:\n\n    DOCKET_HOME=" + home + " docket serve\n")
	} else if !d.Keep {
		d.say("The scratch repository is now removed. `docket demo --keep` keeps it, with its log to see as a page.")
	}
	d.say("To use Docket in Pi, run `docket install`.")
	return nil
}

func (d *Demo) offerPage(ctx context.Context) error {
	d.say("See this log as a page? Type yes, or press Enter to finish.")
	reply, err := d.read(ctx)
	if reply = strings.ToLower(reply); err != nil || reply != "y" && reply != "yes" {
		return err
	}
	d.say("$ docket serve    # Ctrl+C ends it")
	defer d.say("")
	command := d.docket(ctx, "serve")
	command.Stdout, command.Stderr = d.Out, d.Out
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	if err := command.Run(); ctx.Err() == nil {
		return err
	}
	return nil
}
