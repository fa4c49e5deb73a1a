package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
)

var (
	fenced      = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	prompted    = regexp.MustCompile(`(?m)^\$ (.*)$`)
	mention     = regexp.MustCompile("`docket\\s([^`\"]*)")
	longFlag    = regexp.MustCompile(`\s--([\w-]+)`)
)

// manual returns the text of each page by its path.
func manual(t *testing.T) map[string]string {
	top, _ := filepath.Glob("../../../*.md")
	docs, _ := filepath.Glob("../../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(top, docs...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	if len(top) == 0 || len(docs) == 0 {
		t.Fatal("the manual is not there")
	}
	return pages
}

func prose(page string) string { return fenced.ReplaceAllString(page, "") }

// anchors are those that GitHub gives a page's headings.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(page), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestTheManualsLinksResolve(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(prose(page), -1) {
			target, anchor := path, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s leads nowhere", path, match[0][1:])
			}
		}
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(pages["../../../README.md"], name+")") {
			t.Errorf("the README does not link to %s", name)
		}
	}
}

func commandTree() *cobra.Command {
	root := newRoot(engine.New(settings.Paths{}))
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpFlag()
	root.InitDefaultVersionFlag()
	return root
}

func TestTheManualNamesOnlyRealCommandsAndFlags(t *testing.T) {
	root := commandTree()
	for path, page := range manual(t) {
		for _, match := range mention.FindAllStringSubmatch(prose(page), -1) {
			command, _, err := root.Find(strings.Fields(match[1]))
			if err != nil {
				t.Errorf("%s: %s: %v", path, match[0], err)
			}
			for _, flag := range longFlag.FindAllStringSubmatch(match[0], -1) {
				if command.Flag(flag[1]) == nil {
					t.Errorf("%s: %s: there is no --%s", path, match[0], flag[1])
				}
			}
		}
	}
}

func TestTheManualsExamplesParse(t *testing.T) {
	for path, page := range manual(t) {
		for _, block := range fenced.FindAllStringSubmatch(page, -1) {
			if err := parseExample(t, block[1], block[2]); err != nil {
				t.Errorf("%s: %v in\n%s", path, err, block[2])
			}
		}
	}
}

func parseExample(t *testing.T, language, text string) error {
	switch language {
	case "json":
		return json.Unmarshal([]byte(text), new(any))
	case "toml":
		return parseSettings(filepath.Join(t.TempDir(), "config.toml"), text)
	case "sh":
		return parseScript(text)
	case "console":
		return parseScript(strings.ReplaceAll("\n"+strings.Join(prompted.FindAllString(text, -1), "\n"), "\n$ ", "\n"))
	}
	return nil
}

// parseSettings accepts a repository's file or a config.toml.
func parseSettings(path, text string) error {
	if _, err := settings.ParseProject(settings.ProjectFile, []byte(text)); err == nil {
		return nil
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}
	_, err := settings.ReadConfig(path)
	return err
}

// parseScript also parses the flags and arguments of each docket command in it.
func parseScript(text string) error {
	script, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return err
	}
	for node := range syntax.Preorder(script) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && filepath.Base(call.Args[0].Lit()) == "docket" {
			if err := parseCommandLine(text[call.Pos().Offset():call.End().Offset()]); err != nil {
				return err
			}
		}
	}
	return nil
}

func parseCommandLine(line string) error {
	words, err := shell.Fields(line, func(name string) string { return name })
	if err != nil {
		return err
	}
	command, args, err := commandTree().Find(words[1:])
	if err != nil {
		return err
	}
	if err := command.ParseFlags(args); err != nil {
		return err
	}
	return command.ValidateArgs(command.Flags().Args())
}
