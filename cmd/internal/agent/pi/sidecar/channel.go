package sidecar

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/creachadair/jrpc2"
)

// MaxMessage is the largest protocol message, in bytes.
const MaxMessage = 32 << 20

var (
	errTooLarge = errors.New("the message is larger than the limit of 32 MiB")
	// Each element of a batch costs far more memory than it has bytes.
	errBatch = errors.New("a batch is not accepted; send one message to a line")
)

// answersStrayReply reports whether a message is jrpc2's answer to a reply that came after its
// call was withdrawn. Pi would take that answer for one to its own call with the same id.
// If that call is in progress, jrpc2 complains of the id instead.
func answersStrayReply(message []byte) bool {
	end := message[max(len(message)-80, 0):]
	return bytes.HasSuffix(end, []byte(`"message":"empty method name"}}`)) || bytes.Contains(end, []byte(`"message":"duplicate request ID","data":`))
}

// lines frames messages one to a line. Unlike jrpc2's own framing it bounds
// them, and carries on after one that is too long.
type lines struct {
	in  *bufio.Reader
	mu  sync.Mutex
	out io.Writer
}

func newLines(in io.Reader, out io.Writer) *lines {
	return &lines{in: bufio.NewReaderSize(in, 64<<10), out: out}
}

func (l *lines) Send(message []byte) error {
	if answersStrayReply(message) {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.out.Write(append(message, '\n'))
	return err
}

func (l *lines) Recv() ([]byte, error) {
	for {
		line, err := l.readLine()
		line = bytes.TrimSpace(line)
		if bytes.HasPrefix(line, []byte("[")) {
			line, err = nil, errBatch
		}
		if errors.Is(err, errTooLarge) || errors.Is(err, errBatch) {
			err = l.Send(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, jrpc2.InvalidRequest, err))
		}
		if err != nil {
			return nil, err
		} else if len(line) > 0 {
			return line, nil
		}
	}
}

func (l *lines) readLine() ([]byte, error) {
	var line []byte
	for size := 0; ; {
		part, err := l.in.ReadSlice('\n')
		size += len(part)
		if size <= MaxMessage+1 {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > MaxMessage+1:
			return nil, errTooLarge
		default:
			return line, err
		}
	}
}

func (*lines) Close() error { return nil }
