package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/settings"
	"docket/domain/command/classify"
	"docket/domain/policy"
)

// everyAct returns one of each name, on branches and in repositories that are known and not.
func everyAct() (acts []policy.Act) {
	for kind, names := range map[classify.Kind][]policy.Name{
		classify.Commit: {policy.Commit, policy.CommitFlagged, policy.SkipHooks}, classify.Push: {policy.Push, policy.PushDefault},
		classify.ForcePush: {policy.ForcePush}, classify.MergeRequest: {policy.MergeRequest}, classify.Discard: {policy.Discard},
		classify.ForgeWrite: {"gh-issue-comment"}, classify.Unknown: {policy.Unknown},
	} {
		for _, name := range names {
			act := policy.Act{Act: classify.Act{Kind: kind}, Names: []policy.Name{name}}
			acts = append(acts, act)
			act.Top, act.Repo = "/code/app", "/code/app"
			for _, branch := range []string{"main", "feature/a"} {
				act.Branches = []string{branch}
				acts = append(acts, act)
			}
		}
	}
	return acts
}

func strictness(act policy.Act, rules []policy.Rule) int {
	verdict := policy.Decide([]policy.Act{act}, policy.Situation{HasUI: true, Rules: rules}).Verdict
	return slices.Index([]policy.Verdict{policy.Allow, policy.Ask, policy.Block}, verdict)
}

func FuzzRules(f *testing.F) {
	const allowed, asked = 0, 1
	seeds := []string{
		"", "[[rule]]\nverdict = \"allow\"\n", "requireApproval = true\n[prFlow]\nautoMerge = false\n",
		"\uFEFF[[rule]]\r\nverdict = ' Block'\r\nacts = ['push', 'Force_Push']\r\nbranches = ['refs/heads/main']\r\n",
		`rule = [{verdict = "allow", acts = ["force-push", "commit"], branches = ["feature/*"], repos = ["/code/*"]}, {verdict = "ask", acts = ["*"], repos = ["~"]}]`,
	}
	for _, config := range seeds {
		for _, project := range seeds {
			f.Add([]byte(config), []byte(project))
		}
	}
	path, acts := filepath.Join(f.TempDir(), "config.toml"), everyAct()
	f.Fuzz(func(t *testing.T, configText, projectText []byte) {
		if err := os.WriteFile(path, configText, 0o600); err != nil {
			t.Fatal(err)
		}
		config, configErr := settings.ReadConfig(path)
		var users, project Found
		users.add(config.Rules, configErr)
		project.add(settings.ParseProject(settings.ProjectFile, projectText))
		both := users.tightenedBy(project, path)
		rewritten := policy.SeeRules{Rules: project.Rules, ByAgent: true}.After(policy.Rulebook{Rules: users.Rules}).InForce()
		for _, act := range acts {
			alone, name := strictness(act, users.Rules), act.Names[0]
			isNamed := slices.ContainsFunc(config.Rules, func(rule policy.Rule) bool { return slices.Contains(rule.Acts, name) })
			switch {
			case strictness(act, both.Rules) < alone:
				t.Fatalf("the repository's file loosens %s on %s", name, act.Branches)
			case strictness(act, rewritten) < alone:
				t.Fatalf("the agent's change loosens %s on %s", name, act.Branches)
			case len(users.Problems)+len(project.Problems) > 0 && strictness(act, both.Rules) < asked:
				t.Fatalf("%s is allowed beside a file that cannot be read", name)
			case alone == allowed && name.Grave() && !isNamed:
				t.Fatalf("%s is allowed by no rule that names it", name)
			}
		}
		for _, rule := range both.Rules {
			if strings.ContainsAny(rule.String(), "\x1b\n\r") {
				t.Fatalf("%q is not inert", rule)
			}
		}
		if said := strings.Join(both.Problems, ""); strings.Contains(said, "\x1b") {
			t.Fatalf("%q is not inert", said)
		}
	})
}
