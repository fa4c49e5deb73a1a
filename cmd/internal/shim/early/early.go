// Package early does the two jobs that run before every command of an agent,
// the shims and the hook for a harmless command, while the program is still
// starting.
//
// Go initialises a package as soon as its own imports allow, so this one runs
// before SQLite, TLS and the forge clients, which take most of the start-up
// time. That holds only while nothing that it imports needs a package of net.
package early

import (
	"bytes"
	"os"
	"slices"
	"sync"

	"docket/cmd/internal/inspect"
	"docket/cmd/internal/shim"
	"docket/cmd/internal/shim/relay"
)

// ClaudeCall returns the call that Claude Code put on the standard input.
var ClaudeCall = sync.OnceValues(func() (inspect.Call, error) {
	input, _ := relay.Input() // What was read then fails to parse.
	return inspect.Claude(bytes.NewReader(input))
})

func init() {
	if shim.Invoked(os.Args) {
		os.Exit(shim.Main(os.Args))
	}
	shim.Leave()
	if len(os.Args) > 0 && slices.Equal(os.Args[1:], []string{"hook", "claude"}) {
		if call, err := ClaudeCall(); err == nil && len(call.Acts) == 0 {
			os.Exit(0)
		}
	}
}
