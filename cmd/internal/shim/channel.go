package shim

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"

	"docket/domain/guard"
)

// maxQuestion bounds what is read from one connection.
const maxQuestion = 32 << 20

// Question asks whether a shim may run its program. A connection carries one
// question, its reply and then the outcome: no message can answer a dialog.
type Question struct {
	Args []string
	Dir  string
	Acts []guard.Act
	// Anonymous is set if the caller's environment was cleared, so that it does
	// not say whether the agent or the person started the command.
	Anonymous bool
}

type reply struct {
	// Refusal is empty if the program may run.
	Refusal string
	// Report asks for the outcome.
	Report bool
}

type outcome struct{ Failure string }

// Judge decides a question. An error refuses it. Otherwise, if finish is not
// nil, it is called with why the program failed, or "" if it succeeded.
type Judge func(ctx context.Context, q Question) (finish func(failure string), err error)

// Serve answers questions until ctx ends.
func (c *Channel) Serve(ctx context.Context, judge Judge) error {
	var conversations sync.WaitGroup
	defer conversations.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = c.Close() })
	for {
		conn, err := c.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		conversations.Go(func() { converse(ctx, conn, judge) })
	}
}

func converse(ctx context.Context, conn net.Conn, judge Judge) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	in := json.NewDecoder(io.LimitReader(conn, maxQuestion))
	var q Question
	if in.Decode(&q) != nil {
		return
	}
	// Reading on also notices a shim that is killed while the dialog is open.
	var result outcome
	heard := make(chan error, 1)
	go func() {
		heard <- in.Decode(&result)
		hangUp()
	}()
	finish, err := judge(ctx, q)
	answer := reply{Report: finish != nil}
	if err != nil {
		answer.Refusal = err.Error()
	}
	_ = json.NewEncoder(conn).Encode(answer) // A failure shows as a missing outcome.
	if finish == nil {
		return
	}
	if <-heard != nil {
		result.Failure = "it was interrupted"
	}
	finish(result.Failure)
}

// conversation is the shim's end of a connection.
type conversation struct {
	conn net.Conn
	out  *json.Encoder
}

func ask(socket string, q Question) (c conversation, answer reply, err error) {
	if c.conn, err = net.Dial("unix", socket); err != nil {
		return c, answer, err
	}
	c.out = json.NewEncoder(c.conn)
	if err = c.out.Encode(q); err == nil {
		err = json.NewDecoder(c.conn).Decode(&answer)
	}
	return c, answer, err
}

// report waits until the outcome is recorded, so that the script's next
// command cannot get into this one's snapshot.
func (c conversation) report(failure string) {
	if c.out.Encode(outcome{failure}) == nil {
		_, _ = io.Copy(io.Discard, c.conn)
	}
}
