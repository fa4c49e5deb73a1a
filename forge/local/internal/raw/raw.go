// Package raw describes a run of git. Being internal, it keeps git.Repo's
// runner out of reach of all but forge/local.
package raw

import (
	"io"
	"os"
)

// Command is one run of git at the top of the working tree. It uses no shell,
// has no terminal to prompt on and takes no optional lock. When its context
// ends or git.Deadline passes, it is stopped along with every process it started.
type Command struct {
	// Args follow the word "git".
	Args []string
	// Stdin is empty when nil.
	Stdin io.Reader
	// Env holds NAME=value pairs that are added to this process's environment.
	Env []string
	// Hook is a hook's file, which runs in place of git.
	Hook string
	// Inherit stays open in the command and its children.
	Inherit []*os.File
}

// Git returns the command with just these arguments.
func Git(args ...string) Command { return Command{Args: args} }
