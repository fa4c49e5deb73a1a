package shim

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// standardPath is searched when there is no PATH, as execvp does.
const standardPath = "/usr/local/bin:/usr/bin:/bin"

func isShims(dir string) bool { return strings.HasPrefix(filepath.Base(dir), FolderPrefix) }

// withoutShims gives git's own folder back its place.
func withoutShims(path []string) (rest []string) {
	for _, dir := range path {
		if original := mirroredBy(dir); original != "" {
			rest = append(rest, original)
		} else if !isShims(dir) {
			rest = append(rest, dir)
		}
	}
	return rest
}

// Locate returns the folder of the shim that was started as called, and the
// program that it hides.
func Locate(called string) (folder, program string, err error) {
	name, path := filepath.Base(called), filepath.SplitList(cmp.Or(os.Getenv("PATH"), standardPath))
	// A tool may have looked the shim up earlier, and now call it with another PATH.
	folder = filepath.Dir(called)
	if first := slices.IndexFunc(path, isShims); first >= 0 {
		// A wrapper earlier on the PATH may be what called the shim.
		folder, path = path[first], path[first:]
	}
	if isMirror(folder) {
		folder = filepath.Dir(folder)
	}
	program = Find(name, path)
	if program == "" {
		return "", "", fmt.Errorf("%s is not on the PATH; install it or correct the PATH", name)
	}
	return folder, program, nil
}

// Find returns the first program of that name in the folders that is no shim, or "".
func Find(name string, path []string) string {
	self, _ := os.Executable()
	own, _ := os.Stat(self)
	for _, dir := range withoutShims(path) {
		program := filepath.Join(dir, name)
		if info, err := os.Stat(program); err == nil && isProgram(info) && !os.SameFile(info, own) {
			return program
		}
	}
	return ""
}
