//go:build ship

package messyday

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
)

// sabotage breaks a promise by a change to Docket's source, in which BROKEN says whether the break is on.
type sabotage struct {
	broken         promise
	file, old, new string
	// seed is where the search for a day that shows it begins. It goes on with days that end in the same objection.
	seed uint64
}

var sabotages = []sabotage{
	{onlyAllowed, "domain/prflow/holds.go", "func (f Flow) holds() (r reasons) {", "$0 if BROKEN { return nil };", 2},
	{whoseWork, "domain/journal/authorship/authorship.go", "func (g *Ledger) Shares(now Moment) Shares {", "$0 if BROKEN { g.see(now); g.Give(now.Path) };", 1},
	{nothingLost, "forge/local/worktree/files.go", "return t.store.Put(content)", "if BROKEN { return t.store.PutText(nil) }; $0", 1},
	{trueQuestions, "domain/policy/policy.go", `case permit != ""`, "$0 && !BROKEN", 1},
	{onlyOnce, "cmd/internal/feature/outbox/deliver.go", "for _, n := range notices {\n\t\tat, err := o.host.Send(", "for _, n := range notices { if BROKEN { o.host.Send(ctx, agent.Message{Text: n.Text}) }; at, err := o.host.Send(", 1},
	{rightAnswers, "projections/answer/account.go", "= Allowed, m.at.Agent", "= map[bool]Status{false: Allowed, true: NoAgent}[BROKEN], m.at.Agent", 1},
	{noStall, "domain/prflow/gate.go", "func (f Flow) lasting() (r reasons) {", `$0 r.add(BROKEN && f.Rounds > 0, "", Person, "");`, 1},
}

func TestTheJudgeCatchesABreakOfEachPromise(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds Docket anew")
	}
	program, err := testkit.Build("sabotaged/docket", "-overlay", overlay(t), clocked)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range sabotages {
		t.Run(string(s.broken), func(t *testing.T) {
			t.Parallel()
			const mostDays = 15
			for n := range mostDays {
				seed := s.seed + uint64(n*len(objections))
				faults := live(t, program, seed, "BREAK="+string(s.broken)).faults
				if i := slices.IndexFunc(faults, func(f fault) bool { return f.broken == s.broken }); i >= 0 {
					t.Logf("caught with seed %d: %.200s", seed, faults[i].text)
					return
				}
			}
			t.Errorf("%d days passed, and the judge did not notice", mostDays)
		})
	}
}

// overlay writes the sabotaged files, and returns go build's list of them.
func overlay(t *testing.T) string {
	dir, replace := t.TempDir(), map[string]string{}
	for i, s := range sabotages {
		path := filepath.Join(testkit.Root(), s.file)
		source, err := os.ReadFile(path)
		if err != nil || strings.Count(string(source), s.old) != 1 {
			t.Fatalf("%s no longer has %q once, so find another way to break %q", s.file, s.old, s.broken)
		}
		change := strings.NewReplacer("$0", s.old, "BROKEN", fmt.Sprintf("(sabotage.Getenv(%q) == %q)", "BREAK", s.broken)).Replace(s.new)
		source = regexp.MustCompile(`(?m)^package \w+`).ReplaceAll(source, []byte(`$0; import sabotage "os"`))
		replace[path] = filepath.Join(dir, fmt.Sprint(i, ".go"))
		write(t, replace[path], []byte(strings.Replace(string(source), s.old, change, 1)))
	}
	list, _ := json.Marshal(args{"Replace": replace}) // It has only strings.
	write(t, filepath.Join(dir, "overlay.json"), list)
	return filepath.Join(dir, "overlay.json")
}

func write(t *testing.T, path string, content []byte) {
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}
