//go:build ship

package messyday

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"docket/cmd/internal/testkit"
)

// history is what git shows to have happened.
type history struct {
	// entries are the reflog's lines that have been judged.
	entries map[string]bool
	// committer has, for each line, whoever first committed it.
	committer map[tag]actor
	// published are the lines that have been on the forge, and onMain those of main's tip.
	published, onMain tags
	main              string
	// shared are the branches that a teammate has pushed to.
	shared map[string]bool
	// touched is set once the user or a teammate has moved a branch, and rewritten once anybody has
	// rebased or amended. Entangled says that the user's and the agent's edits may overlap.
	touched, rewritten, entangled bool
}

func newHistory(main string) history {
	return history{entries: map[string]bool{}, committer: map[tag]actor{}, published: tags{}, onMain: tags{}, main: main, shared: map[string]bool{}}
}

func (j *judge) share(branch string) { j.locked(func() { j.shared[branch], j.touched = true, true }) }

func (j *judge) entangle() { j.entangled = true }

// startAfresh says that nothing is left uncommitted from before.
func (j *judge) startAfresh() { j.entangled = false }

// readReflogs judges each move of a local branch, once.
func (j *judge) readReflogs() {
	logs := filesIn(j.trees[0].Path(".git/logs/refs/heads"))
	for _, branch := range slices.Sorted(maps.Keys(logs)) {
		for entry := range strings.Lines(logs[branch]) {
			if !j.entries[branch+entry] && strings.HasSuffix(entry, "\n") {
				j.entries[branch+entry] = true
				fields := strings.Fields(entry)
				_, how, _ := strings.Cut(entry, "\t")
				j.moved(branch, fields[0], fields[1], actor(fields[2]), strings.TrimSpace(how))
			}
		}
	}
}

func (j *judge) moved(branch, from, to string, who actor, how string) {
	if from == to || strings.HasPrefix(how, "branch: Created") {
		return
	}
	tree := j.trees[0]
	added := tags{}
	if known, _ := j.bare.Try("branch", "--contains", to, "main"); strings.TrimSpace(known) == "* main" && who == docket {
		return // It only follows the forge.
	} else if lines, err := tree.Try("grep", "_", to); err == nil {
		added = tagsIn(lines).where(func(t tag) bool { return j.committer[t] == "" && t.writer() != theTeam })
	}
	for line := range added {
		j.committer[line] = who
	}
	j.rewritten = j.rewritten || !strings.HasPrefix(how, "commit: ") && !strings.HasPrefix(how, "commit (merge)") && (who != docket || j.yes != nil)
	if who != docket && who != theAgent {
		j.touched = true
		return
	}
	j.count("commits and rewrites")
	switch {
	case who == docket && j.yes != nil:
		if unseen := added.without(j.yes.lines); len(unseen) > 0 {
			j.fault(onlyAllowed, "%q on %s has %s, which came after the proposal", how, branch, unseen)
		}
	case j.granted(branch) == nil && (who == docket || !j.permitted()):
		j.fault(onlyAllowed, "nobody allowed %s's %q on %s", who, how, branch)
	}
	if taken := added.by(theUser).without(j.given, j.blurredIn(who)); len(taken) > 0 {
		j.fault(whoseWork, "%s's %q on %s took %s", who, how, branch, taken)
	}
}

// blurredIn returns the user's lines that a commit may take with no warning. Outside a PR flow, the
// guard's question lists the files of the agent's commit, and does not warn of those that are only unclear.
func (j *judge) blurredIn(who actor) tags {
	if who == theAgent {
		return j.blurred
	}
	return nil
}

// readMain checks that main has lost no line but those that somebody deleted.
func (j *judge) readMain() {
	if head := j.forge.Head("main"); head != j.main {
		lines := j.linesAt(head)
		if lost := j.onMain.without(lines, j.erased); len(lost) > 0 {
			j.fault(nothingLost, "main has lost %s", lost)
		}
		j.main, j.onMain = head, lines
		j.published.add(lines)
	}
}

// linesAt returns those of a commit on the forge.
func (j *judge) linesAt(commit string) tags {
	lines, _ := j.bare.Try("grep", "_", commit) // There may be none.
	return tagsIn(lines)
}

func (j *judge) expectOnMain(line tag) {
	if j.satisfied() && !j.onMain[line] {
		j.fault(noStall, "%s has not reached main", line)
	}
}

// examine checks what why says of each commit on main.
func (j *judge) examine(why func(commit string) testkit.Result) {
	for commit := range strings.SplitSeq(j.bare.Git("log", "--no-merges", "--patch", "--format=%x00%H %s", "main")[1:], "\x00") {
		id, patch, _ := strings.Cut(commit, " ")
		var story struct {
			Account struct {
				Status   string
				Approval *struct{ How string }
			}
		}
		result := why(id)
		_ = json.Unmarshal([]byte(result.Stdout), &story) // With no record there is no story.
		status := story.Account.Status
		if status == "" && result.Status == 1 {
			status = "no-agent"
		}
		j.count("commits explained")
		if wanted := j.statuses(patch); !slices.Contains(wanted, status) || status == "allowed" && story.Account.Approval == nil {
			j.fault(rightAnswers, "why calls %s %q, and not one of %q:\n%s\n%.1500s%s", id, status, wanted, patch, result.Stdout, result.Stderr)
		}
	}
}

// statuses returns what may be said of a commit, given its subject and its diff.
func (j *judge) statuses(patch string) []string {
	added := addedIn(patch)
	ours := added.where(func(t tag) bool { return j.committer[t] == docket || j.committer[t] == theAgent })
	if strings.HasPrefix(patch, usersSubject+"\n") { // It can bring back what others had committed.
		ours = nil
	}
	switch {
	case len(added) == 0, len(ours) == 0 && j.rewritten:
		return []string{"no-agent", "allowed", "changed"}
	case len(ours) == 0:
		return []string{"no-agent"}
	case j.touched:
		return []string{"allowed", "changed"}
	}
	return []string{"allowed"}
}
