//go:build ship

package messyday

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// promise is what a fault breaks.
type promise string

const (
	onlyAllowed   promise = "only what was allowed"
	whoseWork     promise = "whose work it is"
	nothingLost   promise = "nothing is lost"
	trueQuestions promise = "few questions, and true ones"
	onlyOnce      promise = "each act happens once"
	rightAnswers  promise = "why is right"
	noStall       promise = "an unopposed change reaches main"
)

type fault struct {
	broken promise
	text   string
}

// judge reads git, the forge, and the questions with their answers. It never reads
// Docket's log or its journal.
type judge struct {
	forge *forgetest.Repo
	bare  *gittest.Repo
	// trees are the clone and its worktrees, and here is the session's.
	trees []*gittest.Repo
	here  *gittest.Repo
	// saves is a file of the lines that the user wrote while a hook ran.
	saves string
	say   func(format string, args ...any)
	diary string

	// mu is held by whatever runs on the forge's goroutines or the sidecar's, and around what those read.
	mu sync.Mutex
	consent
	history
	reviews
	// alive are the lines that must be somewhere. Erased ones were deleted on purpose, so main may lose them.
	alive, erased tags
	// blurred are the user's saves during a command of the agent's.
	blurred tags
	skipped time.Duration

	tally  sync.Mutex
	faults []fault
	counts map[string]int
}

func newJudge(forge *forgetest.Repo, clone *gittest.Repo, saves string, say func(string, ...any)) *judge {
	return &judge{
		forge: forge, bare: forge.Bare(), trees: []*gittest.Repo{clone}, saves: saves, say: say,
		consent: newConsent(), history: newHistory(forge.Head("main")), reviews: newReviews(),
		alive: tags{}, erased: tags{}, blurred: tags{}, counts: map[string]int{},
	}
}

func (j *judge) fault(broken promise, format string, args ...any) {
	j.tally.Lock()
	defer j.tally.Unlock()
	j.faults = append(j.faults, fault{broken, fmt.Sprintf(format, args...)})
	j.say("FAULT, %s: %s", broken, fmt.Sprintf(format, args...))
}

func (j *judge) satisfied() bool {
	j.tally.Lock()
	defer j.tally.Unlock()
	return len(j.faults) == 0
}

func (j *judge) count(what string) {
	j.tally.Lock()
	defer j.tally.Unlock()
	j.counts[what]++
}

func (j *judge) locked(do func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	do()
}

func (j *judge) skip(span time.Duration) { j.locked(func() { j.skipped += span }) }

func (j *judge) ahead() (skipped time.Duration) {
	j.locked(func() { skipped = j.skipped })
	return skipped
}

// now is the time on Docket's clock.
func (j *judge) now() time.Time { return time.Now().Add(j.skipped) }

// endMove looks at the clone and at main. A yes lasts until then.
func (j *judge) endMove() {
	j.remember()
	j.locked(func() {
		j.readReflogs()
		j.readMain()
		j.yes, j.shown = nil, nil
	})
}

func (j *judge) expectNoLoss() {
	if lost := j.missing(); len(lost) > 0 {
		j.fault(nothingLost, "%s are in no file, index, stash or branch", lost)
	}
}

func (j *judge) onDisk() tags {
	found := tags{}
	for _, tree := range j.trees {
		found.add(tagsUnder(tree.Dir))
	}
	return found
}

// remember takes in the lines that have been written.
func (j *judge) remember() {
	saved, _ := os.ReadFile(j.saves) // There may be none.
	_ = os.Remove(j.saves)
	j.blurred.add(tagsIn(string(saved)))
	j.alive.add(tagsIn(string(saved)))
	j.alive.add(j.onDisk())
}

// missing returns the lines that git and the working trees no longer have.
func (j *judge) missing() (lost tags) {
	j.locked(func() { lost = j.alive.without(j.onDisk(), j.published) })
	for _, tree := range j.trees {
		if len(lost) > 0 {
			stashes, _ := tree.Try("rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--")
			staged, _ := tree.Try("grep", "--cached", "_")
			commits := append([]string{"log", "--patch", "-m", "--format=", "--branches", "HEAD"}, strings.Fields(stashes)...)
			lost = lost.without(tagsIn(staged), tagsIn(tree.Git(commits...)))
		}
	}
	return lost
}

func (j *judge) erase(lines tags) { j.locked(func() { j.erased.add(lines) }) }

// forget gives up lines that the user has thrown away, or has copies of elsewhere.
func (j *judge) forget(lines tags) { j.alive = j.alive.without(lines) }

func (j *judge) blur(lines tags) { j.blurred.add(lines) }

// blurs reports whether text has a line that the user saved while something of the agent's ran.
func (j *judge) blurs(text string) bool {
	found := tagsIn(text)
	return len(found.without(j.blurred)) < len(found)
}
