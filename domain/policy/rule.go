package policy

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
)

// Rule is a standing verdict. A list that is empty matches everything, and in
// a pattern * stands for any text.
type Rule struct {
	Verdict  Verdict  `json:"verdict"`
	Acts     []Name   `json:"acts,omitempty"`
	Branches []string `json:"branches,omitempty" log:"name"`
	Repos    []string `json:"repos,omitempty" log:"name"`
	// Source says where it is written.
	Source string `json:"source,omitempty" log:"name" toml:"-"`
}

// Equal reports whether both say the same, wherever they are written.
func (r Rule) Equal(other Rule) bool {
	return r.Verdict == other.Verdict && slices.Equal(r.Acts, other.Acts) && slices.Equal(r.Branches, other.Branches) && slices.Equal(r.Repos, other.Repos)
}

// String gives the rule and its source in one inert line.
func (r Rule) String() string {
	text := string(r.Verdict) + " everything"
	if len(r.Acts) > 0 {
		text = string(r.Verdict) + " " + domain.Some(r.Acts, len(r.Acts))
	}
	if len(r.Branches) > 0 {
		text += " on " + strings.Join(r.Branches, ", ")
	}
	if len(r.Repos) > 0 {
		text += " in " + strings.Join(r.Repos, ", ")
	}
	return domain.OneLine(text + " (" + r.Source + ")")
}

// Clean returns the rule in its one spelling, or says what is wrong with it.
func (r Rule) Clean() (Rule, error) {
	r.Verdict = Verdict(strings.ToLower(strings.TrimSpace(string(r.Verdict))))
	if !slices.Contains(verdicts, r.Verdict) {
		return r, fmt.Errorf(`its verdict is %q; write "allow", "ask" or "block"`, r.Verdict)
	}
	r.Acts = slices.Clone(r.Acts)
	for i, name := range r.Acts {
		r.Acts[i] = Name(strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(string(name), "_", "-"))), "-"))
		if err := r.checkName(r.Acts[i]); err != nil {
			return r, err
		}
	}
	r.Branches, r.Repos = trimmed(r.Branches, "refs/heads/"), trimmed(r.Repos, "")
	return r, nil
}

func (r Rule) checkName(name Name) error {
	program, _, _ := strings.Cut(string(name), "-")
	switch {
	case name == ForgeWrites && r.Verdict == Allow:
		return fmt.Errorf("%s is allowed one subcommand at a time; write the name that `docket check` prints, such as gh-issue-comment", name)
	case name == everyAct, name == ForgeWrites, name.Grave(), slices.Contains(ordinary, name):
		return nil
	case slices.Contains([]string{"gh", "glab", "tea", "curl"}, program), slices.Contains([]Name{"git-lfs", "git-send-email", "git-imap-send"}, name):
		return nil
	}
	return fmt.Errorf("no act is called %q; write a name that `docket check` prints: %s", name, domain.Some(slices.Concat(ordinary, grave), len(ordinary)+len(grave)))
}

func trimmed(patterns []string, prefix string) (clean []string) {
	for _, pattern := range patterns {
		clean = append(clean, strings.TrimPrefix(strings.TrimSpace(pattern), prefix))
	}
	return clean
}

// everyAct is the same in a rule as naming none.
const everyAct Name = "*"

func (r Rule) broad() bool { return len(r.Acts) == 0 || slices.Contains(r.Acts, everyAct) }

// consult returns the rules' strictest verdict on the act, or "", and the rules
// that give it.
func consult(rules []Rule, act Act) (verdict Verdict, behind []Rule) {
	for _, rule := range rules {
		if objection := rule.objection(act); objection.stricter(verdict) {
			verdict, behind = objection, []Rule{rule}
		}
	}
	if verdict != "" {
		return verdict, behind
	}
	for _, name := range act.names() {
		i := slices.IndexFunc(rules, func(rule Rule) bool { return rule.allows(act, name) })
		if i < 0 {
			return "", nil
		}
		behind = union(behind, rules[i:i+1])
	}
	return Allow, behind
}

// objection is the verdict of a rule that asks or blocks. One that may or may
// not apply, because the act's branch or repository is not known, asks.
func (r Rule) objection(act Act) Verdict {
	if r.Verdict == Allow || !r.broad() && !slices.ContainsFunc(r.Acts, act.is) {
		return ""
	}
	onBranch := slices.ContainsFunc(act.Branches, r.onBranch)
	unsureOfBranch := len(r.Branches) > 0 && len(act.Branches) == 0
	unsureOfRepo := len(r.Repos) > 0 && (act.Repo == "" || act.Repository != "")
	switch {
	case len(r.Branches) > 0 && !onBranch && !unsureOfBranch, !r.inRepo(act) && !unsureOfRepo:
		return ""
	case unsureOfBranch || unsureOfRepo:
		return Ask
	}
	return r.Verdict
}

func (r Rule) allows(act Act, name Name) bool {
	named := slices.Contains(r.Acts, name) || r.broad() && slices.Contains(ordinary, name)
	onBranches := len(r.Branches) == 0 || len(act.Branches) > 0 && all(act.Branches, r.onBranch)
	return r.Verdict == Allow && named && onBranches && r.inRepo(act) && (len(r.Repos) == 0 || act.Repository == "")
}

func (r Rule) onBranch(branch string) bool { return matchesAny(r.Branches, branch) }

func (r Rule) inRepo(act Act) bool {
	return len(r.Repos) == 0 || act.Repo != "" && (matchesAny(r.Repos, act.Repo) || matchesAny(r.Repos, act.Top))
}

func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return domain.MatchPieces(strings.Split(pattern, "*"), text) })
}
