package shim

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"

	"docket/domain/command/argv"
	"docket/forge/local/gitcli"
)

// Git puts the folder of its own programs first on the PATH of all that it starts,
// however it was started itself. A mirror takes that folder's place, and has each of
// those programs go through Docket.
const (
	execPathVariable = "GIT_EXEC_PATH"
	// realExecPathVariable holds what that one would, without Docket.
	realExecPathVariable = "DOCKET_EXEC_PATH"
	mirrorPrefix         = FolderPrefix + "exec-"
	// originalLink, in a mirror, leads to the folder that it stands for.
	originalLink = ".original"
	// launcherFile is what a mirror's programs are links to.
	launcherFile = ".launcher"
	// launcher is a script so that git still works once Docket is gone.
	launcher = `#!/bin/sh
test -x "${0%/*}/../` + hookProgram + `" && exec "${0%/*}/../` + hookProgram + `" ` + launching + ` "$0" "$@"
unset ` + execPathVariable + `
PATH=${0%/*}/` + originalLink + `:${PATH##*"${0%/*}":}
exec "${0##*/}" "$@"
`
)

func isMirror(dir string) bool { return strings.HasPrefix(filepath.Base(dir), mirrorPrefix) }

// mirroredBy returns the folder that dir is a mirror of, or "".
func mirroredBy(dir string) string {
	if !isMirror(dir) {
		return ""
	}
	original, _ := os.Readlink(filepath.Join(dir, originalLink))
	return original
}

// mirrorFor returns a mirror of git's programs below one of the session's folders, or
// "" if there can be none. One is made once for each installation, and anew when that
// gains or loses a program.
func (s Session) mirrorFor(git gitcli.Git) string {
	original, err := git.ExecPath(context.Background())
	info, statErr := os.Stat(original)
	if err != nil || statErr != nil {
		return ""
	}
	name := fmt.Sprintf("%s%x", mirrorPrefix, crc32.ChecksumIEEE(fmt.Append(nil, original, info.ModTime().UnixNano(), launcher)))
	for _, folder := range s.Folders {
		if dir := filepath.Join(folder, name); mirroredBy(dir) == original || fill(dir, original) == nil {
			return dir
		}
	}
	return ""
}

// WithMirror returns the session with a mirror for the git that getenv's PATH has.
func (s Session) WithMirror(getenv func(string) string) Session {
	s.Git = Find("git", filepath.SplitList(getenv("PATH")))
	if s.Git != "" {
		s.Mirror = s.mirrorFor(gitcli.Git{Program: s.Git, Env: append(os.Environ(), execPathVariable+"="+getenv(execPathVariable))})
	}
	return s
}

// fill makes a mirror whole before it gets its name, since another process may race it.
func fill(dir, original string) error {
	links, err := mirrorLinks(original)
	if err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	err = os.WriteFile(filepath.Join(draft, launcherFile), []byte(launcher), 0o700)
	for name, target := range links {
		err = errors.Join(err, os.Symlink(target, filepath.Join(draft, name)))
	}
	if err == nil {
		err = os.Rename(draft, dir)
	}
	if mirroredBy(dir) == original {
		return nil
	}
	return err
}

// mirrorLinks returns the targets of a mirror's links, by name. What git's scripts
// read in, as they do git-sh-setup, stays as it is.
func mirrorLinks(original string) (map[string]string, error) {
	links := map[string]string{originalLink: original}
	for _, program := range Programs {
		links[program] = "../" + program
	}
	for _, transport := range []string{"git", "git-receive-pack", "ssh"} {
		links[transport] = launcherFile
	}
	entries, err := os.ReadDir(original)
	for _, entry := range entries {
		name := entry.Name()
		if links[name] != "" {
			continue
		}
		links[name] = filepath.Join(original, name)
		if info, err := os.Stat(links[name]); err == nil && isProgram(info) && !argv.In(name, "git-sh-setup git-sh-i18n git-mergetool--lib") {
			links[name] = launcherFile
		}
	}
	return links, err
}

func isProgram(file os.FileInfo) bool { return !file.IsDir() && file.Mode()&0o111 != 0 }
