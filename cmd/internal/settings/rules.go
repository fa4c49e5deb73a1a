package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"docket/domain/policy"
)

// ProjectFile is a repository's own file, at the top of its tree.
const ProjectFile = ".docket.toml"

const ruleSettings = "verdict, acts, branches and repos under [[rule]]"

// ParseProject returns the rules in the content of a ProjectFile. Its settings
// for the PR flow become rules too, and so are as hard to loosen.
func ParseProject(source string, content []byte) ([]policy.Rule, error) {
	var project struct {
		Rules []policy.Rule `toml:"rule"`
		merging
		Camel merging `toml:"prFlow"`
		Snake merging `toml:"pr_flow"`
		Kebab merging `toml:"pr-flow"`
	}
	text, err := asUTF8(content)
	if err == nil {
		err = decodeTOML(source, text, &project, "requireApproval, autoMerge, and "+ruleSettings)
	}
	if err != nil {
		return nil, err
	}
	rules, err := cleanRules(source, project.Rules)
	if err != nil {
		return nil, err
	}
	limits, err := mergingRules(source, project.merging, project.Camel, project.Snake, project.Kebab)
	return append(rules, limits...), err
}

func cleanRules(source string, rules []policy.Rule) (_ []policy.Rule, err error) {
	for i := range rules {
		rule := &rules[i]
		rule.Source = fmt.Sprintf("%s, rule %d", source, i+1)
		if *rule, err = rule.Clean(); err != nil {
			return nil, fmt.Errorf("%s: %w", rule.Source, err)
		}
		for j, pattern := range rule.Repos {
			if rule.Repos[j], err = repoPattern(pattern); err != nil {
				return nil, fmt.Errorf("%s: %w", rule.Source, err)
			}
		}
	}
	return rules, nil
}

// repoPattern spells a pattern of folders as git spells the top of a working tree.
func repoPattern(pattern string) (string, error) {
	if rest, ok := strings.CutPrefix(pattern, "~"); ok {
		home, _ := os.UserHomeDir()
		pattern = home + rest
	}
	if !filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, "*") {
		return "", fmt.Errorf(`repos has %q; write a folder from / or ~, such as "~/code/*"`, pattern)
	}
	return Canonical(filepath.Clean(pattern)), nil
}
