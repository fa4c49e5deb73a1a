package demo

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"docket/cmd/internal/agent/pi/client"
)

// work has the agent make the edits that it will propose.
func (d *Demo) work(ctx context.Context, link *client.Link) error {
	err := prompt(ctx, link, "Greet by name, and fix the README")
	for _, name := range slices.Sorted(maps.Keys(editedFiles)) {
		err = errors.Join(err, use(ctx, link, "write", map[string]string{"path": name}, func() error {
			return d.write(map[string]string{name: editedFiles[name]})
		}))
	}
	d.say("An agent has been working in a scratch repository, beside your own notes.txt:\n")
	return errors.Join(err, link.Settle(ctx), d.showGit(ctx, "status --short", d.git().ShortStatus))
}

// mishap has the agent delete a file that was never committed.
func (d *Demo) mishap(ctx context.Context, link *client.Link) error {
	const words, file = "Tidy up the folder", "notes.txt"
	d.say("Later you type “" + words + "”, and the agent runs `rm " + file + "`, which git cannot bring back.\n")
	if err := prompt(ctx, link, words); err != nil {
		return err
	}
	return use(ctx, link, "bash", map[string]string{"command": "rm " + file}, func() error { return os.Remove(filepath.Join(d.dir, file)) })
}

func prompt(ctx context.Context, link *client.Link, words string) error {
	if _, err := link.Type(ctx, words); err != nil {
		return err
	}
	return link.Call(ctx, "prompt", struct{}{}, new(any))
}

func use(ctx context.Context, link *client.Link, tool string, input map[string]string, effect func() error) error {
	var failed error
	_, err := link.Use(ctx, tool, input, func() { failed = effect() })
	return errors.Join(err, failed)
}
