package herald

import (
	"io"
	"strings"
	"sync"
	"time"

	"docket/domain/command/argv"
)

// The limits on what is shown of a hook as it runs.
const (
	redrawEvery = 100 * time.Millisecond
	shownLines  = 6
	keptBytes   = 8 << 10
)

// hookShow puts a running hook's name and last line in the status line, and
// its last few lines in the tool call that runs it, if one does.
type hookShow struct {
	h    *Herald
	hook string

	mu     sync.Mutex
	output string
	// redraw is set while one is due.
	redraw *time.Timer
	ended  bool
}

// HookStarts implements git.Audience.
func (h *Herald) HookStarts(hook string) io.WriteCloser {
	show := &hookShow{h: h, hook: hook}
	show.draw()
	return show
}

func (s *hookShow) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output += string(output[max(0, len(output)-keptBytes):])
	s.output = s.output[max(0, len(s.output)-keptBytes):]
	if s.redraw == nil {
		s.redraw = time.AfterFunc(redrawEvery, s.draw)
	}
	return len(output), nil
}

func (s *hookShow) draw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.redraw = nil; s.ended {
		return
	}
	// Redacted before it is cut, since half a secret would not be known for one.
	output := s.h.engine.ForAgent(strings.ToValidUTF8(s.output, ""))
	lines := strings.FieldsFunc(output, func(r rune) bool { return r == '\n' || r == '\r' })
	lines = append([]string{"Running the " + s.hook + " hook"}, lines[max(0, len(lines)-shownLines):]...)
	status := "Herald: " + s.hook + " hook"
	if len(lines) > 1 {
		status += " · " + argv.Shorten(strings.TrimSpace(lines[len(lines)-1]), 120)
	}
	s.h.host.Status(label, status)
	if call := s.h.call.Load(); call != nil {
		s.h.host.Progress(*call, strings.Join(lines, "\n"))
	}
}

func (s *hookShow) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	return nil
}
