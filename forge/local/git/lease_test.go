package git_test

import (
	"fmt"
	"strings"
	"testing"
)

// The remote's branch changes as the push connects, after any look at it.
func TestAnOrdinaryPushItselfIsConditional(t *testing.T) {
	for name, c := range map[string]struct{ before, meanwhile string }{
		"deleted":  {"topic", "branch --quiet -D topic"},
		"rewound":  {"topic", "branch --force topic main"},
		"appeared": {"main", "branch topic main"},
	} {
		t.Run(name, func(t *testing.T) {
			f, origin := onTopic(t)
			f.Git("push", "-q", "origin", c.before)
			f.Commit("Approved")
			p := f.planPush()
			equal(t, strings.Contains(fmt.Sprint(p.Commands()), "force"), false)
			f.Git("config", "remote.origin.receivepack", fmt.Sprintf("git --git-dir='%s' %s; git receive-pack", origin.Dir, c.meanwhile))
			refused(t, f.push(p), "remote-moved")
			equal(t, strings.Contains(origin.Git("show-ref"), p.Commit), false)
		})
	}
}
