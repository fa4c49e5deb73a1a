package audit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"docket/cmd/internal/testkit"
	"docket/cmd/internal/testkit/inprocess"
	"docket/projections/answer"
	"docket/projections/logtest"
)

type args = testkit.Args

func must[T any](value T, err error) T { return logtest.Must(value, err) }

// machine is one user's, with an agent in a clone.
type machine struct {
	*testkit.World
	t  *testing.T
	pi *testkit.Pi
}

func newMachine(t *testing.T, name string) *machine {
	m := &machine{World: inprocess.New(t), t: t}
	m.Env = append(m.Env, "GIT_AUTHOR_NAME="+name, "GIT_AUTHOR_EMAIL="+strings.ToLower(name)+"@example.com")
	return m
}

func (m *machine) agent() *testkit.Pi {
	if m.pi == nil {
		m.pi = m.Start()
	}
	return m.pi
}

// write has the agent write a file, in a turn of its own.
func (m *machine) write(prompt, path, content string) {
	m.Model.Script(testkit.Call("write", args{"path": path, "content": content}))
	m.agent().Prompt(prompt)
}

// commit has Herald commit each file by itself, on one approval, and returns the ids.
func (m *machine) commit(files ...string) []string {
	var commits []args
	for _, file := range files {
		commits = append(commits, args{"message": "Change " + file, "files": []string{file}})
	}
	start, ended := m.Repo.Head(), len(m.Events("herald.ended"))
	m.Model.Script(testkit.Call("herald_propose_commits", args{"commits": commits}))
	m.agent().Prompt("/herald commit")
	m.agent().Type("yes")
	m.AwaitEvent("herald.ended", ended+1)
	return strings.Fields(m.Repo.Git("rev-list", "--reverse", start+"..HEAD"))
}

// run has the agent run a command, which the user allows once.
func (m *machine) run(command string) {
	m.Model.Script(testkit.Bash(command))
	m.agent().Type("go on")
	m.agent().Answer(m.agent().AwaitDialog(), "Allow once")
	m.agent().AwaitTool("bash")
	m.agent().AwaitSettled()
}

// says checks a command's status and what it prints, and returns its standard output.
func (m *machine) says(command string, status int, parts ...string) string {
	m.t.Helper()
	result := m.Docket(strings.Fields(command)...)
	all := result.Stdout + result.Stderr
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(all, absent) == negated {
			m.t.Errorf("docket %s: want %q in:\n%s", command, part, all)
		}
	}
	if result.Status != status {
		m.t.Errorf("docket %s ended with %d:\n%s", command, result.Status, all)
	}
	return result.Stdout
}

func (m *machine) report(arguments string) (report answer.Report) {
	m.t.Helper()
	for line := range strings.Lines(m.says("report --json "+arguments, 0)) {
		report = append(report, answer.Reported{})
		must(0, json.Unmarshal([]byte(line), &report[len(report)-1]))
	}
	return report
}

// is checks a commit's status, how it was followed and its content, as far as it has those.
func (m *machine) is(revision, want string) answer.Reported {
	m.t.Helper()
	c := m.report(revision + "^!")[0]
	got := string(c.Status)
	if c.Descent != nil {
		got += " " + string(c.Descent.Followed) + " " + string(c.Descent.Content)
	}
	if got != want || (c.Approval != nil) != (c.Status == answer.Allowed) {
		m.t.Errorf("%s is %q with the approval %v, want %q", revision, got, c.Approval, want)
	}
	return c
}

// forgetOldCommits leaves the clone as a teammate's would be.
func (m *machine) forgetOldCommits() {
	m.Repo.Git("reflog", "expire", "--expire=now", "--all")
	m.Repo.Git("gc", "--quiet", "--prune=now")
}

const (
	annApproved = `Ann <ann@example.com> approved it with "yes"`
	annAllowed  = "Ann <ann@example.com> allowed it once"
	numbers     = "1\n2\n3\n4\n5\n6\n7\n8\n"
)
