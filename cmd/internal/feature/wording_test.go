package feature_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/feature"
	"docket/cmd/internal/settings"
)

// piWords matches Pi's name, its own commands and those that Docket adds to it.
func piWords() *regexp.Regexp {
	commands := []string{"login", "model", "thinking", "tree", "reload", "resume", "new", "fork", "settings"}
	for _, f := range feature.All(engine.New(settings.Paths{}), nil) {
		for _, command := range f.Commands {
			commands = append(commands, command.Name)
		}
	}
	return regexp.MustCompile(`\b(Pi|pi|PI_\w+)\b|--pr-flow|(^|[\s"(` + "`" + `])/(` + strings.Join(commands, "|") + `)\b`)
}

// A feature supplies such words as domain.Advice.
func TestTheCoreNamesNoAgent(t *testing.T) {
	// The classifier knows pi as a program that can be run, as it knows gh.
	exempt := regexp.MustCompile(`_test\.go$|^domain/command/classify/`)
	top, words := os.DirFS("../../.."), piWords()
	for _, folder := range []string{"domain", "projections"} {
		err := fs.WalkDir(top, folder, func(path string, file fs.DirEntry, err error) error {
			if err != nil || file.IsDir() || exempt.MatchString(path) {
				return err
			}
			source, err := fs.ReadFile(top, path)
			for line := range strings.Lines(string(source)) {
				if words.MatchString(line) {
					t.Errorf("%s: %s", path, strings.TrimSpace(line))
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
