package channel_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"docket/cmd/internal/shim"
	"docket/cmd/internal/shim/channel"
	"docket/forge/local/gittest"
)

func TestOnlyOldShimsWithoutASidecarBecomeTheRealProgram(t *testing.T) {
	git, parent := gittest.Need(t, "git"), t.TempDir()
	shims, err := channel.Open(parent, shim.Session{Dir: t.TempDir()}, os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	retiredBy := func(cutoff time.Time) bool {
		channel.Retire(parent, cutoff)
		target, _ := os.Readlink(filepath.Join(shims.Env[shim.Marker], "git"))
		return target == git
	}
	if retiredBy(time.Now().Add(time.Hour)) {
		t.Error("a live session lost its shims")
	}
	if err := shims.Close(); err != nil {
		t.Fatal(err)
	}
	if retiredBy(time.Now().Add(-time.Hour)) || !retiredBy(time.Now().Add(time.Hour)) {
		t.Error("the cutoff was not kept")
	}
}
