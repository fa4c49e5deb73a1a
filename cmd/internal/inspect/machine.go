// Package inspect classifies commands on the user's machine, with its aliases
// and files taken into account.
package inspect

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"docket/domain/command/classify"
)

// Classifier returns one for commands that start in dir.
func Classifier(dir string) classify.Classifier {
	return classify.Classifier{Dir: dir, Env: []string{"HOME=" + os.Getenv("HOME")}, Lookup: machine{dir}}
}

// machine answers "" or false when it cannot tell, which errs towards asking.
type machine struct{ start string }

func (m machine) git(dir string, args ...string) (string, bool) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = dir
	if !m.Exists(dir) { // The command may be about to create it.
		command.Dir = m.start
	}
	out, err := command.Output()
	return strings.TrimSuffix(string(out), "\n"), err == nil
}

func (m machine) GitConfig(dir, key string) string {
	value, _ := m.git(dir, "config", "--get", key)
	return value
}

func (m machine) IsRevision(dir, name string) bool {
	if _, ok := m.git(dir, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}"); ok || m.Exists(filepath.Join(dir, name)) {
		return ok
	}
	// Checking out a remote's branch by its short name creates the local one.
	remote, _ := m.git(dir, "for-each-ref", "--count=1", "refs/remotes/*/"+name)
	return remote != ""
}

func (machine) Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (machine) ForgeAlias(program, name string) string {
	base := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config"))
	var config struct{ Aliases map[string]string }
	if program == "gh" {
		readYAML(filepath.Join(cmp.Or(os.Getenv("GH_CONFIG_DIR"), filepath.Join(base, "gh")), "config.yml"), &config)
	} else {
		readYAML(filepath.Join(cmp.Or(os.Getenv("GLAB_CONFIG_DIR"), filepath.Join(base, "glab-cli")), "aliases.yml"), &config.Aliases)
	}
	return config.Aliases[name]
}

func readYAML(file string, into any) {
	if content, err := os.ReadFile(file); err == nil {
		_ = yaml.Unmarshal(content, into) // The program itself reports a broken file.
	}
}
