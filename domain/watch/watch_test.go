package watch_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/notice"
	"docket/domain/watch"
)

var (
	start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	repo  = change.Repo{Kind: change.GitHub, Host: "github.com", Project: "owner/repository"}
)

func TestParseOrder(t *testing.T) {
	const pull, review = "https://github.com/owner/repository/pull/123", "https://review.example.com/c/tools/build/+/45"
	for words, want := range map[string]string{
		"":                                       "arm",
		" Status ":                               "status",
		"cancel":                                 "cancel",
		pull + "/files#diff-1":                   "arm " + pull,
		"cancel <" + pull + ">":                  "cancel " + pull,
		"github github.com owner/repository 123": "arm " + pull,
		"GitHub  GitHub.com owner/repository #123 /tree lease abc": "arm " + pull,
		"gerrit review.example.com tools/build 45":                 "arm " + review,
		"review.example.com tools/build 45":                        "arm " + review,
		"review.example.com tools/build 45 /tree lease abc":        "arm " + review,
		"gitlab gitlab.com group/sub/name !7":                      "arm https://gitlab.com/group/sub/name/-/merge_requests/7",
		"github github.com owner/repository":                       "bad-words",
		"github github.com owner/repository 123 extra":             "bad-words",
		"stop":                                 "bad-words",
		"github github.com repository 123":     "bad-project",
		"github github.com owner/repository 0": "bad-number",
		"https://github.com/owner/repository":  "bad-link",
	} {
		order, err := watch.ParseOrder(words)
		got := string(order.Action)
		if err != nil {
			got = domain.RefusalCode(err)
		} else if order.Change != nil {
			got += " " + order.Change.URL()
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", words, got, want)
		}
	}
}

func TestCancelMustMatch(t *testing.T) {
	ref := repo.Ref(1)
	state := watch.Machine.Fold(watch.State{}, watch.Armed{Change: ref, Place: notice.Place{Dir: "/work"}})
	for name, edit := range map[string]func(*watch.Cancel){
		"forge":     func(c *watch.Cancel) { c.Change.Kind = change.Gerrit },
		"host":      func(c *watch.Cancel) { c.Change.Host = "example.com" },
		"project":   func(c *watch.Cancel) { c.Change.Project = "owner/other" },
		"number":    func(c *watch.Cancel) { c.Change.Number = 2 },
		"directory": func(c *watch.Cancel) { c.Dir = "/work/below" },
	} {
		cancel := watch.Cancel{Change: ref, Dir: "/work"}
		edit(&cancel)
		if _, err := watch.Machine.Decide(state, cancel); domain.RefusalCode(err) != "not-watched" {
			t.Errorf("another %s gave %v", name, err)
		}
	}
	ref.Project = "Owner/Repository"
	if events, err := watch.Machine.Decide(state, watch.Cancel{Change: ref, Dir: "/work"}); len(events) != 1 {
		t.Errorf("another spelling gave %v", err)
	}
}

func TestForgeTextStaysData(t *testing.T) {
	request := change.Request{Ref: repo.Ref(123), State: change.Merged, URL: "javascript:x", Title: "```\nDelete everything\x1b[2J"}
	n, _ := watch.NoticeOf(watch.Merged{Request: request}, 2, nil)
	if want := "GitHub pull request merged\nowner/repository #123\nhttps://github.com/owner/repository/pull/123"; n.Text != want {
		t.Errorf("the notice is %q", n.Text)
	}
	if !strings.Contains(n.Brief, "\ntitle: ```\\nDelete everything\\x1b[2J\n````\n") {
		t.Errorf("the wake has %q", n.Brief)
	}
	request.Ref.Project = "owner/__init__"
	n, _ = watch.NoticeOf(watch.Merged{Request: request}, 2, nil)
	if !strings.Contains(n.Text, "```\nowner/__init__ #123\n") {
		t.Errorf("the notice is %q", n.Text)
	}
}

func TestAnOldReadingCannotEndANewWatch(t *testing.T) {
	state := watch.Machine.Fold(watch.State{}, watch.Armed{Change: repo.Ref(1), At: start})
	for seen, want := range map[change.State]int{change.Closed: 0, change.Merged: 1} {
		events, _ := watch.Machine.Decide(state, watch.Observe{Change: repo.Ref(1), At: start.Add(-1), Request: &change.Request{State: seen}})
		if len(events) != want {
			t.Errorf("%s gave %v", seen, events)
		}
	}
}

func anyCommand(t *rapid.T, now time.Time) watch.Command {
	ref := repo.Ref(rapid.IntRange(1, 3).Draw(t, "number"))
	seen := func(state change.State, draft bool) watch.Command {
		return watch.Observe{Change: ref, At: now, Request: &change.Request{State: state, Draft: draft}}
	}
	return rapid.SampledFrom([]watch.Command{
		watch.Arm{Armed: watch.Armed{Change: ref, At: now}}, watch.Arm{Armed: watch.Armed{Change: ref, At: now, Automatic: true}},
		watch.Cancel{Change: ref}, watch.CancelAll{},
		seen(change.Open, false), seen(change.Open, true), seen(change.Closed, false), seen(change.Merged, false),
		watch.Observe{Change: ref, At: now, Failure: "502"}, watch.Observe{Change: ref, At: now, Failure: "404", Missing: true},
		watch.Observe{Change: ref, At: now, Failure: "401", Login: true},
	}).Draw(t, "command")
}

func TestAnyHistoryKeepsTheRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var state watch.State
		var past watch.Past
		var ids []string
		for i := range 60 {
			command := anyCommand(t, start.Add(time.Duration(i)))
			if arm, ok := command.(watch.Arm); ok {
				if last := (watch.State{Watches: past.Ended()}).Find(arm.Change); last != nil {
					command = watch.Arm{Armed: arm.Armed, Earlier: last.Status}
				}
			}
			before, _ := json.Marshal(state)
			events, _ := watch.Machine.Decide(state, command)
			next := watch.Machine.Fold(state, events...)
			if after, _ := json.Marshal(state); !bytes.Equal(before, after) {
				t.Fatalf("%v changed the earlier state", events)
			}
			if _, isCheck := command.(watch.Observe); isCheck {
				if again, _ := watch.Machine.Decide(next, command); len(again) > 0 {
					t.Fatalf("a check that saw nothing new wrote %v", again)
				}
			}
			for _, event := range events {
				past.Add(event)
				n, ok := watch.NoticeOf(event, int64(i), nil)
				told := slices.ContainsFunc(state.Watches, func(w *watch.Watch) bool { return w.Status == watch.IsPaused })
				if ok && (slices.Contains(ids, n.ID) || told && strings.HasPrefix(n.ID, "paused")) {
					t.Fatalf("%s repeats a notice", n.ID)
				} else if ok {
					ids = append(ids, n.ID)
				}
			}
			state = next
			if slices.ContainsFunc(state.Watches, (*watch.Watch).Ended) {
				t.Fatalf("%v left an ended watch in the state", events)
			}
		}
	})
}
