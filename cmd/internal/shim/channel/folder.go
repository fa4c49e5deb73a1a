package channel

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"docket/cmd/internal/shim"
	"docket/eventstore/lock"
)

const startup = `if shopt -q login_shell; then PATH="$` + shim.Marker + `:$PATH"; fi` + "\n"

// claimFolder takes the first of the numbered folders below parent that no live
// session has. So there are only ever as many as have been in use at once, and a
// tool that has remembered where it found git still finds it there.
func claimFolder(parent string) (folder string, claim *lock.Lock, err error) {
	if strings.ContainsRune(parent, os.PathListSeparator) {
		return "", nil, fmt.Errorf("%s cannot be on the PATH, because of its colon; set DOCKET_HOME to a folder without one", parent)
	}
	for n := 1; ; n++ {
		folder = filepath.Join(parent, shim.FolderPrefix+strconv.Itoa(n))
		claim = claimOn(folder)
		if free, err := claim.Try(); err != nil {
			return "", nil, err
		} else if free {
			removeLeftovers(folder)
			return folder, claim, nil
		}
	}
}

// Check says why a session could not have its shims below parent, if it could not.
func Check(parent string) error {
	_, claim, err := claimFolder(parent)
	if err == nil {
		claim.Release()
	}
	return err
}

func claimOn(folder string) *lock.Lock { return lock.Exclusive(folder + ".lock") }

// removeLeftovers deletes the private folder of the session before, which is
// still there if that was killed.
func removeLeftovers(folder string) {
	if s, err := shim.ReadSession(folder); err == nil && strings.HasPrefix(filepath.Base(filepath.Dir(s.Socket)), shim.FolderPrefix) {
		_ = os.RemoveAll(filepath.Dir(s.Socket)) // only tidying
	}
}

// privateFolder makes one that only the user can reach, for the socket.
func privateFolder() (string, error) {
	parent := os.TempDir()
	if len(parent) > 60 || strings.ContainsRune(parent, os.PathListSeparator) { // A socket's path holds about 100 bytes.
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, shim.FolderPrefix)
}

// populate makes a folder of shims that run the binary.
func (c *Channel) populate(folder, binary string) error {
	if err := makeOwn(folder); err != nil {
		return err
	}
	content, _ := json.Marshal(c.Session) // It holds only strings and numbers.
	err := errors.Join(os.WriteFile(filepath.Join(folder, shim.SessionFile), content, 0o600),
		os.WriteFile(filepath.Join(folder, shim.StartupFile), []byte(startup), 0o600))
	for _, helper := range shim.Helpers {
		err = errors.Join(err, link(binary, filepath.Join(folder, helper)))
	}
	for _, program := range shim.Programs {
		// A script that checks for gh must not find one that is not there.
		if shim.Find(program, filepath.SplitList(c.getenv("PATH"))) != "" {
			err = errors.Join(err, link(binary, filepath.Join(folder, program)))
		} else {
			_ = os.Remove(filepath.Join(folder, program))
		}
	}
	return err
}

// makeOwn refuses a folder that someone else has put in the place of a deleted one.
func makeOwn(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(folder)
	if err == nil && (!info.IsDir() || info.Sys().(*syscall.Stat_t).Uid != uint32(os.Getuid())) {
		return fmt.Errorf("%s is not your own folder: %w", folder, fs.ErrPermission)
	}
	return err
}

// link leaves no moment without a shim, in which a script would find the real program.
func link(target, name string) error {
	if current, _ := os.Readlink(name); current == target {
		return nil
	}
	_ = os.Remove(name + ".new")
	if err := os.Symlink(target, name+".new"); err != nil {
		return err
	}
	return os.Rename(name+".new", name)
}

// binaries returns this program's file, and a name for it that outlasts the
// file's deletion where the system has one.
func binaries() (file, running string, err error) {
	file, err = os.Executable()
	running = fmt.Sprintf("/proc/%d/exe", os.Getpid())
	if !exists(running) {
		running = file
	} else if !exists(file) {
		file = running
	}
	return file, running, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
