package version

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"docket/forge/local/git"
)

// ofSource is for builds in which Go records no commit: by `go run`, in a linked
// worktree, or with -buildvcs=false. It returns that of the clone, provided that the
// clone still builds this very program.
func ofSource(ctx context.Context) string {
	executable, err := os.Executable()
	if err != nil {
		return ""
	}
	repo, err := git.Open(ctx, sourceFolder())
	if err != nil || !isDocket(repo.Top) || !justBuilt(executable) && !upToDate(ctx, repo.Top, executable) {
		return ""
	}
	head, headErr := repo.Head(ctx)
	changes, err := repo.Changed(ctx)
	if err != nil || headErr != nil || head.Commit == "" {
		return ""
	}
	return describe(head.Commit, len(changes) > 0)
}

// sourceFolder is a guess if the build left its paths out.
func sourceFolder() string {
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		return filepath.Dir(file)
	}
	return "."
}

// isDocket tells a clone from another repository, into which the source may have been unpacked.
func isDocket(top string) bool {
	text, _ := os.ReadFile(filepath.Join(top, "go.mod"))
	return strings.HasPrefix(string(text), "module docket\n")
}

// justBuilt recognises the two places from which `go run` starts a program.
func justBuilt(executable string) bool {
	return regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{64}-d)$`).MatchString(filepath.Dir(executable))
}

// upToDate asks Go what it would do to build the program again, which is nothing if no input differs.
func upToDate(ctx context.Context, top, executable string) bool {
	plan := exec.CommandContext(ctx, "go", "build", "-n", "-o", executable, "./cmd/docket")
	plan.Dir = top
	plan.Env = append(plan.Environ(), "GOPROXY=off", "CGO_ENABLED="+setting("CGO_ENABLED"))
	printed, err := plan.CombinedOutput()
	return err == nil && strings.HasPrefix(string(printed), "touch ") && strings.Count(string(printed), "\n") == 1
}
