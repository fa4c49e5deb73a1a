// Package inspect classifies commands on the user's machine, with its aliases
// and files taken into account.
package inspect

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"docket/domain/command/classify"
	"docket/forge/cliconfig"
	"docket/forge/local/gitcli"
	"docket/forge/local/locate"
)

// Classifier returns one for commands that start in dir.
func Classifier(dir string) classify.Classifier {
	return classify.Classifier{Dir: dir, Env: []string{"HOME=" + os.Getenv("HOME")}, Lookup: machine{dir}, Disk: locate.Disk{}}
}

// machine answers "" or false when it cannot tell, which errs towards asking.
type machine struct{ start string }

func (m machine) git(dir string) gitcli.Git {
	if !m.Exists(dir) { // The command may be about to create it.
		dir = m.start
	}
	return gitcli.Git{Dir: dir}
}

func (m machine) GitConfig(dir, key string) string {
	return m.git(dir).Setting(context.Background(), key)
}

func (m machine) IsRevision(dir, name string) bool {
	git, ctx := m.git(dir), context.Background()
	// Checking out a remote's branch by its short name creates the local one.
	return git.IsCommit(ctx, name) || !m.Exists(filepath.Join(dir, name)) && git.IsRemoteBranch(ctx, name)
}

func (machine) Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (machine) ForgeAlias(program, name string) string {
	files := cliconfig.Env(os.Getenv)
	var config struct{ Aliases map[string]string }
	if program == "gh" {
		readYAML(files.Gh("config.yml"), &config)
	} else {
		readYAML(files.GlabAliases(), &config.Aliases)
	}
	return config.Aliases[name]
}

// readScript leaves out what is large, as a bundle is, or no text.
func readScript(path string) (content string, ok bool) {
	const largest = 128 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return "", false
	}
	text, err := os.ReadFile(path)
	return string(text), err == nil && !slices.Contains(text, 0)
}

func readYAML(file string, into any) {
	if content, err := os.ReadFile(file); err == nil {
		_ = yaml.Unmarshal(content, into) // The program itself reports a broken file.
	}
}
