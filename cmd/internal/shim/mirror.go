package shim

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/forge/local/gitcli"
)

// Git puts the folder of its own programs, which holds a git, first on the PATH of
// all that it starts. A mirror is that folder with the shims in it.
const (
	execPathVariable = "GIT_EXEC_PATH"
	mirrorPrefix     = FolderPrefix + "exec-"
	// originalLink, in a mirror, leads to the folder that it stands for.
	originalLink = ".original"
)

// mirroredBy returns the folder that dir is a mirror of, or "".
func mirroredBy(dir string) string {
	if !strings.HasPrefix(filepath.Base(dir), mirrorPrefix) {
		return ""
	}
	original, _ := os.Readlink(filepath.Join(dir, originalLink))
	return original
}

// mirror returns one for git, below a folder of shims. It is made once for each
// installation, and anew when that gains or loses a program.
func mirror(folder string, git gitcli.Git) (string, error) {
	original, err := git.ExecPath(context.Background())
	if err != nil {
		return "", err
	}
	info, err := os.Stat(original)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(folder, fmt.Sprintf("%s%x", mirrorPrefix, crc32.ChecksumIEEE(fmt.Append(nil, original, info.ModTime().UnixNano()))))
	if mirroredBy(dir) == original {
		return dir, nil
	}
	return dir, fill(dir, original)
}

// fill may race with another process. The link that marks a mirror as whole comes last.
func fill(dir, original string) error {
	entries, err := os.ReadDir(original)
	if mkdirErr := os.Mkdir(dir, 0o700); !errors.Is(mkdirErr, os.ErrExist) {
		err = errors.Join(err, mkdirErr)
	}
	link := func(target, name string) {
		if err == nil {
			err = os.Symlink(target, filepath.Join(dir, name))
		}
		if errors.Is(err, os.ErrExist) {
			err = nil
		}
	}
	for _, program := range Programs {
		link("../"+program, program)
	}
	for _, entry := range entries {
		if !slices.Contains(Programs, entry.Name()) {
			link(filepath.Join(original, entry.Name()), entry.Name())
		}
	}
	link(original, originalLink)
	return err
}
