package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"docket/cmd/internal/agent/pi/client"
)

// mishap has the agent delete a file that was never committed.
func (d *Demo) mishap(ctx context.Context, link *client.Link) error {
	const prompt, file = "Tidy up the folder", "notes.txt"
	d.say("Later you type “" + prompt + "”, and the agent runs `rm " + file + "`, which git cannot bring back.\n")
	if _, err := link.Type(ctx, prompt); err != nil {
		return err
	} else if err := link.Call(ctx, "prompt", struct{}{}, new(any)); err != nil {
		return err
	}
	var failed error
	_, err := link.Use(ctx, "bash", map[string]string{"command": "rm " + file}, func() { failed = os.Remove(filepath.Join(d.dir, file)) })
	return errors.Join(err, failed)
}
