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

var errTooLarge = errors.New("the message is larger than the limit of 32 MiB")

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
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.out.Write(append(message, '\n'))
	return err
}

func (l *lines) Recv() ([]byte, error) {
	for {
		line, err := l.readLine()
		if errors.Is(err, errTooLarge) {
			err = l.Send(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, jrpc2.InvalidRequest, err))
		}
		if err != nil {
			return nil, err
		} else if len(bytes.TrimSpace(line)) > 0 {
			return line, nil
		}
	}
}

func (l *lines) readLine() ([]byte, error) {
	var line []byte
	for size := 0; ; {
		part, err := l.in.ReadSlice('\n')
		if size += len(part); size <= MaxMessage+1 {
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
