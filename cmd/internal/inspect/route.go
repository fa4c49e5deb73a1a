package inspect

import (
	"slices"

	"docket/domain/command/argv"
	"docket/domain/command/shell"
)

// Route is where a command goes and what it runs, as far as its text tells.
type Route struct {
	// Folders are its own and then those that it changes to, each once.
	Folders  []string
	Programs []string
}

// Route follows the command. One that cannot be read has only its own folder.
func (c Call) Route() Route {
	route := Route{Folders: []string{c.Dir}}
	enter := func(dir string) {
		if argv.Known(dir) && !slices.Contains(route.Folders, dir) && len(route.Folders) < maxFolders {
			route.Folders = append(route.Folders, dir)
		}
	}
	start := shell.Start{Dir: c.Dir, Env: Classifier(c.Dir).Env}
	start.Visit = func(call shell.Call) {
		enter(call.Dir)
		route.Programs = append(route.Programs, argv.Program(call.Args[0]))
	}
	start.Assign = func(name, value string) {
		if name == "PWD" { // After cd, a mere redirection may write.
			enter(value)
		}
	}
	if c.powerShell {
		_ = start.PowerShell(c.Command)
	} else {
		_ = start.Bash(c.Command)
	}
	return route
}

// maxFolders bounds the repositories that one command can make a caller open.
const maxFolders = 8
