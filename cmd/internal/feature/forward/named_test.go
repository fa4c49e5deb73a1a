package forward

import (
	"testing"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/command/classify"
	"docket/domain/guard"
	"docket/domain/journal"
	"docket/domain/notice"
	"docket/domain/policy"
	"docket/domain/watch"
	"docket/eventstore"
	"docket/projections/logtest"
)

var atWork = eventstore.Scope{Repo: "/job/app", Identity: eventstore.Identity{Remotes: "github.com/me/app"}}

func wantChosen(t *testing.T, stream string, event domain.Event, want bool) {
	t.Helper()
	r := eventstore.Record{Stream: stream, Version: 1, Type: event.Type(), Data: logtest.Must(eventstore.Marshal(event)), Scope: atWork}
	if got := logtest.Must(newChooser(nil, []string{"/job/*", "github.com/acme/*"}).matches(t.Context(), r)); got != want {
		t.Errorf("%s %s gives %v", r.Type, r.Data, got)
	}
}

func TestAWatchAndItsNoticesGoByTheWatchedProject(t *testing.T) {
	t.Parallel()
	for link, want := range map[string]bool{
		"https://github.com/Me/App/pull/1": true, "https://github.com/acme/lib/pull/1": true,
		"https://github.com/me/diary/pull/1": false, "https://gitlab.com/me/app/-/merge_requests/1": false,
	} {
		ref := logtest.Must(change.ParseLink(link))
		merged, closed := watch.Merged{Request: change.Request{Ref: ref}}, watch.Abandoned{Request: change.Request{Ref: ref}}
		for _, event := range []domain.Event{
			watch.Armed{Change: ref}, watch.Drafted{Change: ref}, watch.Readied{Change: ref}, watch.Stalled{Change: ref},
			watch.Paused{Change: ref}, watch.Resumed{Change: ref}, watch.Cancelled{Change: ref}, merged, closed,
		} {
			wantChosen(t, "watch/s", event, want)
			n, raised := watch.NoticeOf(event, 7, nil)
			if !raised {
				continue
			}
			for _, told := range []domain.Event{
				notice.Raised{Notice: n}, notice.Delivered{ID: n.ID}, notice.Acknowledged{ID: n.ID}, notice.Silenced{ID: n.ID},
				notice.Woke{ID: n.ID}, notice.Woke{ID: "pr-flow/report/1", WakeID: n.WakeID()},
			} {
				wantChosen(t, "notice/s", told, want && event.Type() != watch.Paused{}.Type())
			}
		}
	}
	wantChosen(t, "notice/s", notice.Delivered{ID: "pr-flow/report/1"}, true)
}

// bare is a machine with no settings and no files.
type bare struct{}

func (bare) GitConfig(_, _ string) string  { return "" }
func (bare) ForgeAlias(_, _ string) string { return "" }
func (bare) Exists(string) bool            { return false }
func (bare) IsRevision(_, _ string) bool   { return false }

func passed(command string) guard.Passed {
	event := guard.Passed{Subject: guard.Subject{Command: command}}
	for _, act := range (classify.Classifier{Dir: atWork.Repo, Lookup: bare{}}).Bash(command) {
		event.Acts = append(event.Acts, policy.Act{Act: act})
	}
	return event
}

func TestACommandGoesByAllThatItActsOn(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]bool{
		"git push --force origin projects/plan":                  true,
		"git push git@github.com:me/diary.git":                   true,
		"cd src && git commit -m x":                              true,
		"gh pr merge 3":                                          true,
		"gh pr merge 3 -R Me/App":                                true,
		"gh pr merge 3 -R acme/lib":                              true,
		"gh pr merge 3 -R git@github.com:acme/lib.git":           true,
		"gh pr merge https://github.com/me/app/pull/3":           true,
		"gh api -X PUT 'repos/{owner}/{repo}/pulls/3/merge'":     true,
		"gh pr comment 3 -b 'https://github.com/a/b/pull/1 too'": true,
		`gh pr comment 3 --body "$(cat note)"`:                   true,

		`cd "$(cat where)" && git commit -m x`:                            false,
		`git -C "$DIR" push`:                                              false,
		`gh pr comment "$LINK" -b x`:                                      false,
		`gh pr merge --squash "$LINK"`:                                    false,
		`gh pr merge 3 -R "$REPO"`:                                        false,
		`gh api -X POST "$ENDPOINT" -f title=x`:                           false,
		"git push && git -C /diary commit -m x":                           false,
		"gh pr merge 3 -R me/diary":                                       false,
		"gh pr merge 3 --repo git.example.com/me/app":                     false,
		"GH_REPO=me/diary gh pr create -t x -b y":                         false,
		"gh pr merge https://github.com/me/diary/pull/3":                  false,
		"gh issue comment https://github.com/me/diary/issues/3 -b x":      false,
		"gh repo delete me/diary --yes":                                   false,
		"gh api -X POST /repos/me/diary/issues -f title=x":                false,
		"glab api -X POST projects/me%2Fdiary/issues":                     false,
		"curl -X PUT https://api.github.com/repos/me/diary/pulls/3/merge": false,
	} {
		event := passed(command)
		if len(event.Acts) == 0 {
			t.Errorf("%s has no act", command)
		}
		wantChosen(t, "guard/a", event, want)
	}
}

func TestAResultOrAStepGoesByWhatItReached(t *testing.T) {
	t.Parallel()
	for link, want := range map[string]bool{"https://github.com/me/app/pull/1": true, "https://github.com/me/diary/pull/1": false} {
		wantChosen(t, "guard/a", guard.Finished{Merged: []guard.Merged{{Request: change.Request{Ref: logtest.Must(change.ParseLink(link))}}}}, want)
	}
	for top, want := range map[string]bool{atWork.Repo: true, "/job/lib": true, "/diary": false} {
		step := journal.Step{Parts: []journal.Part{{Top: atWork.Repo}, {Top: top, Refs: []journal.Move{{Name: "refs/heads/plans"}}}}}
		wantChosen(t, "journal/a", step.Event(atWork.Repo), want)
	}
}

func TestTheEndOfAWithheldCommandIsWithheldAfterARestart(t *testing.T) {
	t.Parallel()
	eng := configured(t, "")
	for command, want := range map[string]bool{"gh pr merge 3": true, "gh pr merge 3 -R me/diary": false} {
		records := logtest.Must(logtest.Must(eng.Store(t.Context())).Append(t.Context(),
			eventstore.Batch{Stream: "guard/" + command, Scope: atWork, Time: time.Now(), Events: []domain.Event{passed(command), guard.Finished{}}}))
		if got := logtest.Must(newChooser(eng, []string{"/job/*"}).matches(t.Context(), records[1])); got != want {
			t.Errorf("the end of %s gives %v", command, got)
		}
	}
}
