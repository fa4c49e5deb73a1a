package policy_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/domain/policy"
	"docket/domain/step"
)

// day drives the policy as the guard, Herald and the PR flow do, and keeps its own
// account, in plain words, of what the person has allowed.
type day struct {
	clone
	policy.Situation
	calls map[string]*openCall
	next  int
	// jobs and retries hold what outlasts a call, with its deadline.
	jobs, retries []promise
}

// promise is the person's word for one run of a command, somewhere.
type promise struct {
	command, branch, url string
	until                time.Time
}

type openCall struct {
	text string
	// whole is set if the person answered for this very call.
	whole bool
	left  []promise
}

var simple = []string{"git commit -m x", "git -C sub commit -m x", "git push origin topic", "git push origin main", "git reset --hard", "git merge origin/main"}

func (d *day) now(command string) promise {
	p := promise{command: command, branch: d.branch}
	if strings.Contains(command, "push") {
		p.branch, p.url = "", d.url
	}
	return p
}

func (d *day) grantNames(command string) bool {
	onBranch, atOrigin := d.branch == "topic", d.url == origin
	return d.Grant != nil && map[string]bool{simple[0]: onBranch, simple[2]: atOrigin, simple[5]: onBranch && atOrigin}[command]
}

func (d *day) take(promises *[]promise, want promise) bool {
	for i, p := range *promises {
		live := p.until.IsZero() || !d.Now.After(p.until)
		p.until = time.Time{}
		if p == want && live {
			*promises = slices.Delete(*promises, i, i+1)
			return true
		}
	}
	return false
}

func (d *day) call(t *rapid.T) {
	parts := rapid.SliceOfN(rapid.SampledFrom(simple), 1, 3).Draw(t, "commands")
	c := &openCall{text: "(" + strings.Join(parts, "; ") + "; sh script.sh)" + rapid.SampledFrom([]string{"", " &"}).Draw(t, "background")}
	if len(d.retries) > 0 && rapid.Bool().Draw(t, "retry") {
		c.text = d.retries[0].command
		parts = strings.Split(c.text[1:strings.Index(c.text, "; sh")], "; ")
	}
	d.Command = policy.Command{Text: c.text}
	acts := d.acts(c.text)
	decision := policy.Decide(acts, d.Situation)
	switch {
	case decision.Verdict == policy.Allow:
		for _, act := range acts {
			d.Permits, _ = d.Permits.Use(d.Command, d.Now, act)
		}
		retried := decision.Ground == policy.AsRetry && d.take(&d.retries, promise{command: c.text})
		if !retried && slices.ContainsFunc(parts, func(part string) bool { return !d.grantNames(part) }) {
			t.Fatalf("%s runs on the ground %q", c.text, decision.Ground)
		} else if !retried {
			parts = nil
		}
	case decision.Verdict == policy.Ask && rapid.Bool().Draw(t, "allow"):
		decision.Ground, c.whole = policy.Once, true
	default:
		return
	}
	for _, part := range parts {
		c.left = append(c.left, d.now(part))
	}
	d.next++
	d.calls[fmt.Sprint(d.next)] = c
	d.Permits = d.Permits.Issue(fmt.Sprint(d.next), d.Command, decision.Ground, acts)
}

// start has a script, a job or a call's own text start a program, at any time.
func (d *day) start(t *rapid.T) {
	command := rapid.SampledFrom(simple).Draw(t, "command")
	d.Command = policy.Command{Text: command, Started: true}
	acts := d.acts(command)
	decision := policy.Decide(acts, d.Situation)
	if decision.Verdict != policy.Allow {
		return
	}
	var id string
	d.Permits, id = d.Permits.Use(d.Command, d.Now, acts[0])
	named := map[policy.Ground]func() bool{
		policy.Once:       func() bool { return d.calls[id] != nil && d.take(&d.calls[id].left, d.now(command)) },
		policy.AsJob:      func() bool { return d.take(&d.jobs, d.now(command)) },
		policy.UnderGrant: func() bool { return d.grantNames(command) },
	}[decision.Ground]
	if named == nil || !named() || d.Herald && !strings.Contains(command, "reset") && !strings.Contains(command, "merge") {
		t.Fatalf("%s starts on the ground %q", command, decision.Ground)
	}
}

func (d *day) end(t *rapid.T) {
	if len(d.calls) == 0 {
		t.Skip()
	}
	id := rapid.SampledFrom(slices.Sorted(maps.Keys(d.calls))).Draw(t, "call")
	outcome := rapid.SampledFrom([]policy.Outcome{policy.Succeeded, policy.Failed, policy.Stopped}).Draw(t, "outcome")
	c, until := d.calls[id], d.Now.Add(time.Minute)
	delete(d.calls, id)
	d.Permits = d.Permits.End(id, outcome, d.Now)
	if outcome == policy.Failed && c.whole {
		d.retries = append(d.retries, promise{command: c.text, until: until})
	}
	for _, p := range c.left {
		if outcome != policy.Stopped && strings.HasSuffix(c.text, "&") {
			p.until = until
			d.jobs = append(d.jobs, p)
		}
	}
}

// ownStep has Herald or the flow attempt a step.
func (d *day) ownStep(t *rapid.T) {
	draw := func(label string) step.Step {
		branch := rapid.SampledFrom([]string{"topic", "main"}).Draw(t, label)
		if rapid.Bool().Draw(t, label+" pushes") {
			return step.Step{Push: &step.Push{Branch: branch, URLs: []string{d.url}}}
		}
		return step.Step{Commit: &step.Commit{Branch: branch}}
	}
	s, attempted, approved := d.Situation, draw("attempted"), draw("approved")
	s.Approved = []step.Step{approved}
	allowing := []policy.Rule{{Verdict: policy.Allow}}
	decision := policy.Terms{Top: "/repo", Repo: "/repo", Rules: allowing}.Decide(attempted, s)
	underGrant := d.Grant != nil && (attempted.Commit != nil && attempted.Commit.Branch == "topic" || attempted.Push != nil && attempted.Push.Branch == "topic" && d.url == origin)
	same := fmt.Sprint(attempted.Commit, attempted.Push) == fmt.Sprint(approved.Commit, approved.Push)
	if want := (underGrant || same) && !d.Herald; (decision.Verdict == policy.Allow) != want {
		t.Fatalf("%s: got %s on the ground %q", attempted, decision.Verdict, decision.Ground)
	}
}

func TestNoActRunsWithoutALivePermitGrantOrApprovalThatNamesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := &day{clone: usual(), calls: map[string]*openCall{}, Situation: policy.Situation{HasUI: true, Now: time.Unix(1e9, 0)}}
		t.Repeat(map[string]func(*rapid.T){
			"call": d.call, "start": d.start, "start again": d.start, "start once more": d.start, "end": d.end, "own step": d.ownStep,
			"change": func(t *rapid.T) {
				rapid.SampledFrom([]func(){
					func() { d.Now = d.Now.Add(31 * time.Second) },
					func() { d.Herald = !d.Herald },
					func() { d.Grant = granted().Grant },
					func() { d.Grant = nil },
					func() { d.branch = map[string]string{"topic": "other", "other": "topic"}[d.branch] },
					func() { d.url = map[string]string{origin: "elsewhere", "elsewhere": origin}[d.url] },
				}).Draw(t, "change")()
			},
		})
	})
}

func TestNoChangeOfTheAgentsLoosensTheRules(t *testing.T) {
	pool := []policy.Rule{
		{Verdict: policy.Allow}, {Verdict: policy.Allow, Acts: []policy.Name{"force-push"}},
		{Verdict: policy.Ask, Branches: []string{"main"}}, {Verdict: policy.Block, Acts: []policy.Name{"push"}},
	}
	rapid.Check(t, func(t *rapid.T) {
		var book policy.Rulebook
		inFile, wanted := make([]bool, len(pool)), make([]bool, len(pool))
		do := func(command policy.RulebookCommand) {
			events, _ := policy.Rulebooks.Decide(book, command)
			book = policy.Rulebooks.Fold(book, events...)
		}
		t.Repeat(map[string]func(*rapid.T){
			"edit": func(t *rapid.T) {
				i, byAgent := rapid.IntRange(0, len(pool)-1).Draw(t, "rule"), rapid.Bool().Draw(t, "by the agent")
				inFile[i] = !inFile[i]
				if loosens := inFile[i] == (pool[i].Verdict == policy.Allow); !loosens || !byAgent {
					wanted[i] = inFile[i]
				}
				var rules []policy.Rule
				for i, rule := range pool {
					if inFile[i] {
						rules = append(rules, rule)
					}
				}
				do(policy.SeeRules{Rules: rules, ByAgent: byAgent})
			},
			"accept": func(*rapid.T) {
				do(policy.AcceptRules{Shown: book.Held})
				copy(wanted, inFile)
			},
			"accept something else": func(*rapid.T) { do(policy.AcceptRules{}) },
			"": func(t *rapid.T) {
				for i, rule := range pool {
					if got := slices.ContainsFunc(book.InForce(), rule.Equal); got != wanted[i] {
						t.Fatalf("%s: in force %t, want %t", rule, got, wanted[i])
					}
				}
			},
		})
	})
}
