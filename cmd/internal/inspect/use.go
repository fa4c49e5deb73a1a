package inspect

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/classify"
	"docket/domain/command/footprint"
	"docket/domain/command/shell"
	"docket/forge/local/locate"
)

// Usage is what a call of any tool does to files.
type Usage struct {
	footprint.Footprint
	// Text is the command, or else the tool with its file.
	Text string
	// Patched holds the lines that a patch puts in or takes out, unless it also removes some that it does not show.
	Patched string
}

// Use reads a call that starts in dir. A tool that Docket does not know can write anything.
func Use(tool string, input json.RawMessage, dir, home string) Usage {
	fields := fieldsOf(input)
	call, isShell := commandIn(tool, fields, dir)
	if isShell {
		return shellUse(tool, call, home)
	}
	if patch, ok := field[string](fields, "patch"); ok && tool == "apply_patch" {
		return patchUse(patch, call.Dir, home)
	}
	name, _ := field[string](fields, "path", "file_path")
	use := Usage{Text: strings.TrimSpace(tool + " " + name), Footprint: footprint.Footprint{Lingers: true}}
	if name != "" {
		use.Mentions = spellings(name, dir, home)
	}
	switch {
	case tool == "read":
		use.Reach = footprint.Nothing
	case argv.In(tool, "grep find ls"):
		use.Reach, use.Mentions = footprint.Nothing, nil
	case argv.In(tool, "write edit"):
		use.Writes = use.Mentions
		// The editing tool also finds a file under a name that only looks the same.
		if name != "" && !strings.HasPrefix(name, "file:") && (tool == "write" || locate.Exists(use.Writes[0])) {
			use.Reach = footprint.Named
		}
	}
	return use
}

func shellUse(tool string, call Call, home string) Usage {
	start, read := shell.Start{Dir: locate.Real(call.Dir), Env: []string{"HOME=" + home}}, footprint.Bash
	if call.powerShell {
		read = footprint.PowerShell
	}
	use := Usage{Text: call.Command, Footprint: read(start, locate.Disk{}, call.Command)}
	if tool != "bash" { // Another tool's "command" need not be all that it does.
		use.Reach, use.Lingers = footprint.Anything, true
	}
	return use
}

// spellings returns the files that a file tool may take a name for.
func spellings(name, dir, home string) (files []string) {
	if bare, marked := strings.CutPrefix(name, "@"); marked {
		files = spellings(bare, dir, home)
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(home, rest)
	} else if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	return append(files, locate.Real(filepath.Clean(name)))
}

// Act returns what one act does to files.
func Act(act classify.Act) footprint.Footprint {
	start := shell.Start{Dir: argv.Unknown()}
	if act.Dir != "" {
		start.Dir = locate.Real(act.Dir)
	}
	return footprint.Bash(start, locate.Disk{}, strings.ReplaceAll(shell.Quote(act.Args), "…", argv.Unknown()))
}
