package channel

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"

	"docket/cmd/internal/shim"
)

// maxQuestion bounds what is read from one connection.
const maxQuestion = 32 << 20

// ErrIgnored is a Judge's answer for a command that is none of its business.
var ErrIgnored = errors.New("the command is not guarded")

// Judge decides a question. Any other error refuses it. Otherwise, if finish is not
// nil, it is called with why the program failed, or "" if it succeeded.
type Judge func(ctx context.Context, q shim.Question) (finish func(failure string), err error)

func converse(ctx context.Context, conn net.Conn, judge Judge) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	in := json.NewDecoder(io.LimitReader(conn, maxQuestion))
	var q shim.Question
	if in.Decode(&q) != nil {
		return
	}
	// Reading on also notices a shim that is killed while the dialog is open.
	var result shim.Outcome
	heard := make(chan error, 1)
	go func() {
		heard <- in.Decode(&result)
		hangUp()
	}()
	finish, err := judge(ctx, q)
	answer := shim.Reply{Report: finish != nil, Ignored: errors.Is(err, ErrIgnored)}
	if err != nil && !answer.Ignored {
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
