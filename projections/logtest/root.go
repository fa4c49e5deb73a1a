package logtest

import (
	"os"
	"path/filepath"
	"sync"
)

// startDir is from before any test changed the working directory.
var startDir = Must(os.Getwd())

// Root returns the top folder of Docket's source. It does not go by the paths
// in the binary, which -trimpath removes.
var Root = sync.OnceValue(func() string {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "docket")); err == nil {
			return dir
		}
	}
	panic("the tests must be run from Docket's source, not from " + startDir)
})
