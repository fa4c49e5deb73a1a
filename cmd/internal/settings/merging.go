package settings

import (
	"fmt"
	"slices"

	"docket/domain/policy"
	"docket/domain/prflow"
)

// merging is what a repository says about the PR flow's merges, in each spelling.
type merging struct {
	RequireCamel any `toml:"requireApproval"`
	RequireSnake any `toml:"require_approval"`
	RequireKebab any `toml:"require-approval"`
	AutoCamel    any `toml:"autoMerge"`
	AutoSnake    any `toml:"auto_merge"`
	AutoKebab    any `toml:"auto-merge"`
}

// mergingRules returns a rule for each setting that tightens. The others say nothing.
func mergingRules(source string, tables ...merging) (rules []policy.Rule, _ error) {
	var required, automatic []any
	for _, m := range tables {
		required = append(required, m.RequireCamel, m.RequireSnake, m.RequireKebab)
		automatic = append(automatic, m.AutoCamel, m.AutoSnake, m.AutoKebab)
	}
	for _, setting := range []struct {
		name   string
		values []any
		strict bool
		act    policy.Name
	}{{"requireApproval", required, true, policy.MergeUnapproved}, {"autoMerge", automatic, false, policy.MergeRequest}} {
		for _, value := range slices.DeleteFunc(setting.values, func(value any) bool { return value == nil }) {
			on, err := prflow.ParseSwitch(setting.name, fmt.Sprint(value))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", source, err)
			} else if on == setting.strict {
				rules = append(rules, policy.Rule{Verdict: policy.Ask, Acts: []policy.Name{setting.act}, Source: fmt.Sprintf("%s = %t in %s", setting.name, on, source)})
			}
		}
	}
	return rules, nil
}
