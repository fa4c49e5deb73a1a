// Package demo walks the reader through a Herald run and an undo: a scratch repository and
// Docket itself, with a script in the place of the agent.
package demo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"docket/cmd/internal/agent/pi/client"
	"docket/domain"
	"docket/forge/local/gitcli"
)

// Demo is one showing.
type Demo struct {
	// Docket is the binary to run.
	Docket string
	In     io.Reader
	Out    io.Writer
	// Keep leaves the repository and its log in place.
	Keep bool
	// Attended says that somebody is at In, who can be offered the page.
	Attended bool

	dir       string
	env       []string
	input     *bufio.Reader
	committed bool
}

// Run plays the demo and, unless they are to be kept, removes its files.
func (d *Demo) Run(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "docket-demo-")
	if err != nil {
		return err
	}
	if !d.Keep {
		defer os.RemoveAll(scratch)
	}
	d.input = bufio.NewReader(d.In)
	if err := d.prepare(ctx, scratch); err != nil {
		return err
	}
	if err := d.converse(ctx); err != nil {
		return err
	}
	commands := []string{"undo", "undo last", "verify"}
	if d.committed {
		commands = slices.Insert(commands, 2, "why HEAD")
	}
	for _, command := range commands {
		if err := d.showDocket(ctx, command); err != nil {
			return err
		}
	}
	return d.finish(ctx, scratch)
}

// prepare makes the repository, out of reach of the reader's own git settings and log.
func (d *Demo) prepare(ctx context.Context, scratch string) error {
	d.dir = filepath.Join(scratch, "greeter")
	d.env = append(slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") }),
		"DOCKET_HOME="+homeIn(scratch), "PI_CODING_AGENT_DIR="+filepath.Join(scratch, "pi"),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_PAGER=cat",
		"GIT_AUTHOR_NAME=Demo", "GIT_AUTHOR_EMAIL=demo@example.invalid", "GIT_COMMITTER_NAME=Demo", "GIT_COMMITTER_EMAIL=demo@example.invalid")
	if err := errors.Join(os.Mkdir(d.dir, 0o700), d.write(startingFiles)); err != nil {
		return err
	}
	if err := d.git().Create(ctx, "Start the greeter"); err != nil {
		return fmt.Errorf("the demo needs git: %w", err)
	}
	return d.write(ownFiles)
}

func (d *Demo) write(files map[string]string) (err error) {
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(d.dir, name), []byte(content), 0o600))
	}
	return err
}

func (d *Demo) converse(ctx context.Context) (err error) {
	session := client.NewSession("demo", d.dir)
	link, err := session.Connect(ctx, d.docket(ctx, "sidecar"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, link.Close(ctx)) }()
	if err := d.work(ctx, link); err != nil {
		return err
	} else if err := d.herald(ctx, session, link); err != nil {
		return err
	} else if err := d.showGit(ctx, "log --oneline", d.git().ShortLog); err != nil {
		return err
	}
	return d.mishap(ctx, link)
}

func (d *Demo) herald(ctx context.Context, session *client.Session, link *client.Link) error {
	d.say("You would now say “commit this”, or type /herald commit. A script plays the model.\n")
	if err := link.Command(ctx, "herald", "commit"); err != nil {
		return err
	}
	proposed, err := link.Tool(ctx, "herald_propose_commits", map[string]any{"commits": plan})
	if err != nil || proposed.Failed {
		return errors.Join(err, fmt.Errorf("the proposal failed: %s %s", proposed.Text, session.Notes()))
	}
	messages, grown := session.Messages()
	d.say(plain(messages[len(messages)-1].Text))

	reply, err := d.read(ctx)
	if err != nil {
		return err
	}
	if approved, err := link.Type(ctx, reply); err != nil {
		return err
	} else if !approved {
		d.say("That is not a plain yes, so nothing is committed. A real model would now read it.\n")
		return link.Command(ctx, "herald", "cancel")
	}
	select {
	case <-grown:
		d.committed = true
		messages, _ = session.Messages()
		d.say(plain(messages[len(messages)-1].Text) + "\n")
	case <-link.Gone:
	}
	return nil
}

// read takes one line. The end of the input is an empty reply.
func (d *Demo) read(ctx context.Context) (string, error) {
	fmt.Fprint(d.Out, "\n> ")
	line := make(chan string, 1)
	go func() {
		text, _ := d.input.ReadString('\n')
		line <- strings.TrimSpace(text)
	}()
	select {
	case text := <-line:
		d.say("")
		return text, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (d *Demo) git() gitcli.Git { return gitcli.Git{Dir: d.dir, Env: d.env} }

func (d *Demo) docket(ctx context.Context, name string) *exec.Cmd {
	command := exec.CommandContext(ctx, d.Docket, strings.Fields(name)...)
	command.Dir, command.Env = d.dir, d.env
	return command
}

func (d *Demo) showDocket(ctx context.Context, name string) error {
	d.say("$ docket " + name)
	defer d.say("")
	command := d.docket(ctx, name)
	command.Stdout, command.Stderr = d.Out, d.Out
	return command.Run()
}

func (d *Demo) showGit(ctx context.Context, args string, run func(context.Context) (string, error)) error {
	printed, err := run(ctx)
	d.say("$ git " + args + "\n" + printed + "\n")
	return err
}

func (d *Demo) say(text string) { fmt.Fprintln(d.Out, domain.Visible(text)) }

// plain lays the demo's Markdown out for a terminal.
func plain(markdown string) string {
	var lines []string
	fenced := false
	for line := range strings.SplitSeq(markdown, "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case fenced:
			lines = append(lines, strings.TrimRight("    "+line, " "))
		default:
			lines = append(lines, strings.NewReplacer("**", "", "`", "").Replace(line))
		}
	}
	return strings.Join(lines, "\n")
}
