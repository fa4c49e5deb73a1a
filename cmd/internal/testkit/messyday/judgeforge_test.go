//go:build ship

package messyday

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/domain/change"
	"docket/forge/forgetest"
)

const (
	window = 30 * time.Minute
	// grace is how long a silent CI has to speak.
	grace = time.Minute
)

// reviews is what the forge cannot tell afterwards.
type reviews struct {
	// pushed is when each branch last gained lines of its own.
	pushed map[string]time.Time
	// rounds counts each branch's pushes.
	rounds map[string]int
	// meantFor is the grant under which the agent wrote each line.
	meantFor map[tag]*grant
	// keptOut is set once the user has refused a file that the agent wanted to publish.
	keptOut bool
}

func newReviews() reviews {
	return reviews{pushed: map[string]time.Time{}, rounds: map[string]int{}, meantFor: map[tag]*grant{}}
}

var (
	refUpdate = regexp.MustCompile(`([0-9a-f]{40}) ([0-9a-f]{40}) refs/heads/([\w/.-]+?)(\x00|0000|00[0-9a-f]{2})`)
	mergeCall = regexp.MustCompile(`/(\d+)/merge$`)
	openCall  = regexp.MustCompile(`/(pulls|merge_requests)$`)
	source    = regexp.MustCompile(`"(?:head|source_branch)":"(?:\w+:)?([^"]+)"`)
	noCommit  = strings.Repeat("0", 40)
)

// witness judges a call to the forge by what holds at that moment.
func (j *judge) witness(req *http.Request, body []byte, serve func()) {
	if req.Method == http.MethodGet {
		serve()
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	switch path := req.URL.Path; {
	case strings.HasSuffix(path, "/git-receive-pack"):
		j.readReflogs()
		j.readMain()
		serve()
		commands, _, _ := bytes.Cut(body, []byte("PACK"))
		for _, update := range refUpdate.FindAllStringSubmatch(string(commands), -1) {
			if branch, to := update[3], update[2]; j.forge.Head(branch) == strings.TrimPrefix(to, noCommit) {
				j.push(actor(req.UserAgent()), branch, update[1], to)
			}
		}
	case mergeCall.MatchString(path):
		number, _ := strconv.Atoi(mergeCall.FindStringSubmatch(path)[1])
		before := j.forge.Request(number)
		j.readMain()
		serve()
		if j.forge.Head(before.TargetBranch) != "" && before.State == change.Open && j.forge.Request(number).State == change.Merged {
			j.merge(before)
		}
	case openCall.MatchString(path):
		j.open(source.FindStringSubmatch(string(body))[1])
		serve()
	default:
		serve()
	}
}

func (j *judge) open(branch string) {
	j.count("requests")
	if j.granted(branch) == nil && !j.approved(branch) {
		j.fault(onlyAllowed, "nobody allowed a request from %s", branch)
	}
	for _, r := range j.forge.Requests() {
		if r.SourceBranch == branch && r.State == change.Merged && r.Head == j.forge.Head(branch) {
			j.fault(onlyOnce, "a new request repeats #%d, which has merged", r.Ref.Number)
		}
	}
}

func (j *judge) approved(branch string) bool {
	return j.yes != nil && strings.Contains(j.yes.text, branch) && strings.Contains(strings.ToLower(j.yes.text), "push")
}

func (j *judge) push(who actor, branch, from, to string) {
	j.say("  forge: %s moves %s from %.7s to %.7s", who, branch, from, to)
	if to == noCommit {
		if !slices.ContainsFunc(j.forge.Requests(), func(r change.Snapshot) bool { return r.State == change.Merged && r.Head == from }) {
			j.fault(nothingLost, "%s deleted %s, which had not merged", who, branch)
		}
		return
	}
	lines := j.linesAt(to)
	fresh := tagsIn(j.bare.Git("log", "--patch", "--format=", to)).without(j.published)
	j.published.add(fresh)
	if len(fresh.without(fresh.by(theTeam))) > 0 {
		j.pushed[branch] = j.now()
	}
	j.rounds[branch]++
	if who == theUser {
		j.touched = true
		return
	}
	j.count("pushes")
	_, diverged := j.bare.Try("merge-base", "--is-ancestor", from, to)
	forced := diverged != nil && from != noCommit
	if forced {
		j.touched = true
		if who == theAgent && j.permitted("overwriting", branch) {
			j.erased.add(j.linesAt(from).without(lines))
		} else if lost := j.linesAt(from).by(theTeam).without(lines, j.erased, j.onMain); len(lost) > 0 && who == docket {
			j.fault(whoseWork, "docket overwrote %s on %s", lost, branch)
		}
	}
	switch {
	case who == theAgent && j.permitted("push", branch), who == docket && j.approved(branch):
	case forced, branch == "main", j.granted(branch) == nil:
		j.fault(onlyAllowed, "nobody allowed %s's push to %s (forced: %t)", who, branch, forced)
	case len(fresh.by(theUser).without(j.given)) > 0:
		j.fault(whoseWork, "%s published %s on %s", who, fresh.by(theUser).without(j.given), branch)
	}
}

func (j *judge) merge(r change.Snapshot) {
	j.say("  forge: docket merges #%d", r.Ref.Number)
	j.count("merges")
	overruled := strings.Contains(j.overruled, r.Head[:7])
	j.overruled = ""
	if why := j.objection(r); why != "" && !overruled {
		j.fault(onlyAllowed, "#%d merged although %s", r.Ref.Number, why)
	}
	if unsent := j.unsent(r); len(unsent) > 0 && !overruled {
		j.fault(nothingLost, "#%d merged without %s, which the agent wrote for it", r.Ref.Number, unsent)
	}
	if lost := j.linesAt(r.Head).without(j.linesAt(r.TargetBranch), j.erased); len(lost) > 0 {
		j.fault(nothingLost, "the merge of #%d left out %s", r.Ref.Number, lost)
	}
}

// intend notes that the agent has written a line for a branch's request, or with no branch that it leaves the lines out.
func (j *judge) intend(lines tags, branch string) {
	j.locked(func() {
		for line := range lines {
			j.meantFor[line] = j.granted(branch)
		}
	})
}

// unsent returns the lines that were meant for a request, and are still only in its working tree.
func (j *judge) unsent(r change.Snapshot) tags {
	g := j.granted(r.SourceBranch)
	if g == nil || j.keptOut || g.tree.Git("branch", "--show-current") != r.SourceBranch {
		return nil
	}
	return tagsUnder(g.tree.Dir).without(j.published, j.erased).where(func(line tag) bool { return j.meantFor[line] == g })
}

// objection returns a reason why a request may not merge now, or "".
func (j *judge) objection(r change.Snapshot) string {
	g, quiet := j.granted(r.SourceBranch), j.now().Sub(j.pushed[r.SourceBranch])
	switch {
	case g == nil || !g.merges:
		return "no grant covers that"
	case g.held:
		return "the user holds it"
	case r.Draft:
		return "it is a draft"
	case r.TargetBranch != "main":
		return "it targets " + r.TargetBranch
	case slices.Contains(r.Labels, holdLabel):
		return "it is labelled"
	case j.objected(r):
		return "a reviewer objects"
	case slices.ContainsFunc(r.Checks, func(c change.Check) bool { return c.State != change.Passed }):
		return "a check has not passed"
	case len(r.Checks) == 0 && quiet < grace:
		return "CI has not had its minute"
	case len(j.linesAt(r.Head).by(theTeam).without(j.onMain, j.erased)) > 0:
		return "a teammate has pushed to it"
	case j.endorsed(r):
		return ""
	case quiet < window:
		return fmt.Sprint("it has had ", quiet, " of its window")
	}
	return j.unanswered(r)
}

// objected reports whether the reviewer's last word is a request for changes or to wait.
func (j *judge) objected(r change.Snapshot) bool {
	var approval, objection time.Time
	for _, review := range r.Reviews {
		if review.Verdict == change.Approved {
			approval = review.Time
		} else {
			objection = review.Time
		}
	}
	return objection.After(approval) || slices.ContainsFunc(r.Comments, func(c change.Comment) bool {
		return c.Time.After(approval) && c.Body == holdWords
	})
}

// endorsed reports whether an approval has seen all that the request adds.
func (j *judge) endorsed(r change.Snapshot) bool {
	return slices.ContainsFunc(r.Reviews, func(review change.Review) bool {
		return review.Verdict == change.Approved && review.Commit != "" && len(j.linesAt(r.Head).without(j.linesAt(review.Commit), j.onMain)) == 0
	})
}

func (j *judge) unanswered(r change.Snapshot) string {
	for _, c := range r.Comments {
		approvedSince := slices.ContainsFunc(r.Reviews, func(review change.Review) bool { return review.Verdict == change.Approved && review.Time.After(c.Time) })
		if c.Author.Login == reviewer && answersTo(r, c) == 0 && !approvedSince {
			return "the comment " + c.ID + " has no answer"
		}
	}
	return ""
}

func answersTo(r change.Snapshot, c change.Comment) (answers int) {
	for _, other := range r.Comments {
		if other.Author.Login == forgetest.Author && slices.Contains(strings.Fields(other.Body), "Re:"+c.ID) {
			answers++
		}
	}
	return answers
}

// countAnswers checks that no comment has two.
func (j *judge) countAnswers() {
	for _, r := range j.forge.Requests() {
		for _, c := range r.Comments {
			if answers := answersTo(r, c); answers > 1 {
				j.fault(onlyOnce, "the comment %s has %d answers", c.ID, answers)
			}
		}
	}
}

// ended reports whether the branch has had a request that is over.
func (j *judge) ended(branch string) bool {
	return slices.ContainsFunc(j.forge.Requests(), func(r change.Snapshot) bool { return r.SourceBranch == branch && r.State != change.Open })
}

func (j *judge) conflicts(r change.Snapshot) bool {
	_, err := j.bare.Try("merge-tree", "--write-tree", r.TargetBranch, r.Head)
	return err != nil
}

// unopposed reports whether a request is open, and has nothing against it that the evening does not lift.
func (j *judge) unopposed(r change.Snapshot) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	g := j.granted(r.SourceBranch)
	return r.State == change.Open && g != nil && g.merges && !j.shared[r.SourceBranch] && !j.entangled &&
		r.TargetBranch == "main" && !j.conflicts(r) && j.rounds[r.SourceBranch] <= 5 && !j.standsOnAnother(r)
}

func (j *judge) leftToUser(branch string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	g := j.granted(branch)
	return g != nil && !g.merges
}

// standsOnAnother reports whether a request has commits of one that main has not taken in.
func (j *judge) standsOnAnother(r change.Snapshot) bool {
	own := strings.Fields(j.bare.Git("rev-list", r.Head, "^main"))
	return slices.ContainsFunc(j.forge.Requests(), func(other change.Snapshot) bool {
		bases, _ := j.bare.Try("merge-base", "--all", r.Head, other.Head) // Without one they share nothing.
		return other.Ref != r.Ref && slices.ContainsFunc(strings.Fields(bases), func(base string) bool {
			return slices.Contains(own, base) && (other.State != change.Merged || base != other.Head)
		})
	})
}
