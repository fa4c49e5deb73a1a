package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// keptCharacters is how much of each stream is remembered.
const keptCharacters = 4000

// Printed holds the last 4,000 characters of each of a command's streams,
// without the user information of any URL.
type Printed struct {
	Stdout, Stderr string
}

// String returns both streams as one text.
func (p Printed) String() string {
	return strings.TrimSpace(strings.TrimSpace(p.Stdout) + "\n" + p.Stderr)
}

// Error is a command that failed, was stopped or could not start.
type Error struct {
	// Command is what ran, such as "git push".
	Command string
	// ExitCode is -1 unless the command ended by itself.
	ExitCode int
	Printed
	// Cause is the context's error when the command was stopped.
	Cause error
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s failed (%v)", e.Command, e.Cause)
	if printed := e.String(); printed != "" {
		text += ": " + printed
	}
	return text
}

func (e *Error) Unwrap() error { return e.Cause }

// ExitCode returns the exit status behind err: 0 for nil, and -1 if err is not
// a command that ended by itself.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.ExitCode
	}
	return -1
}

// said reports whether err is a command that complained with text.
func said(err error, text string) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && strings.Contains(failure.Stderr, text)
}

func (p *process) explain(err error) error {
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	failure := &Error{Command: p.name, ExitCode: -1, Printed: p.printed(), Cause: cmp.Or(context.Cause(p.ctx), err)}
	if p.ctx.Err() == nil {
		failure.ExitCode = p.ProcessState.ExitCode()
	}
	return failure
}

func (p *process) printed() Printed {
	return Printed{Stdout: p.stdout.String(), Stderr: p.stderr.String()}
}

// tail is a writer that remembers only the end of what it is given.
type tail struct{ kept []byte }

func (t *tail) Write(b []byte) (int, error) {
	// The surplus lets a URL that straddles the cut be recognised.
	const keptBytes = 2 * keptCharacters * utf8.UTFMax
	t.kept = append(t.kept, b...)
	if len(t.kept) > 2*keptBytes {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-keptBytes:]...)
	}
	return len(b), nil
}

func (t *tail) String() string {
	text := []rune(withoutUserInfo(string(t.kept)))
	return string(text[max(0, len(text)-keptCharacters):])
}

var userInfo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/\s]*@`) })

func withoutUserInfo(text string) string {
	return userInfo().ReplaceAllString(text, "://")
}
