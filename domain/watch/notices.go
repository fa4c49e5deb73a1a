package watch

import (
	"fmt"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/notice"
)

// NoticeKind labels a watch's notices on screen.
const NoticeKind = "merge-watcher"

// Notable lists the events that can cause a notice.
func Notable() []string { return []string{Merged{}.Type(), Abandoned{}.Type(), Paused{}.Type()} }

// NoticeOf returns the notice that an event causes, if any. Version is the
// event's place in its stream.
func NoticeOf(event domain.Event, version int64, advice domain.Advice) (n notice.Notice, ok bool) {
	switch e := event.(type) {
	case Merged:
		n = notice.Notice{ID: "merged/" + presentKey(e.Request), Place: e.Place, Text: announce(e.Request.Ref, "merged"),
			Wake: notice.AsConfigured, Brief: brief(e.Request)}
	case Abandoned:
		n = notice.Notice{ID: fmt.Sprintf("abandoned/%s/%d", e.Request.Ref.Key(), version), Place: e.Place,
			Text: announce(e.Request.Ref, "closed without merging")}
	case Paused:
		n = notice.Notice{ID: fmt.Sprintf("paused/%s/%d", e.Change.Host, version), Place: e.Place, Text: loginHelp(e, advice)}
		if e.Known {
			return n, false
		}
	default:
		return n, false
	}
	n.Kind = NoticeKind
	return n, true
}

// presentKey is the same for a change watched under its repository's old name and its new one.
func presentKey(r change.Request) string {
	if present, err := change.ParseLink(r.URL); err == nil {
		r.Ref.Project = present.Project
	}
	return r.Ref.Key()
}

// announce uses none of the forge's own words.
func announce(ref change.Ref, outcome string) string {
	name := ref.String() + "\n" + ref.URL()
	if strings.ContainsAny(ref.Root()+ref.Project, "_*~`[]&$") {
		name = domain.Fence(name) // Markdown would eat these
	}
	return fmt.Sprintf("%s %s %s\n%s", ref.Kind.Name(), ref.Kind.Noun(), outcome, name)
}

func brief(r change.Request) string {
	facts := "link: " + r.Ref.URL()
	for _, fact := range [][2]string{{"title", r.Title}, {"from", r.SourceBranch}, {"into", r.TargetBranch}, {"commit", r.MergeCommit}} {
		if fact[1] != "" {
			facts += fmt.Sprintf("\n%s: %.300s", fact[0], domain.OneLine(fact[1]))
		}
	}
	return "This has merged:\n" + domain.Fence(facts) + "\nDo what the project's AGENTS.md asks for after a merge, if anything. " +
		"A merge is no permission to delete branches, worktrees or other data: get approval wherever you would need it otherwise."
}

func loginHelp(e Paused, advice domain.Advice) string {
	return fmt.Sprintf("Merge watching is paused: the %s login failed.\n%s\n%s "+
		"That, or the next start of this session, resumes every watch on the host.", e.Change.Kind.Name(), domain.Fence(e.Change.URL()+"\n"+e.Reason), advice["paused"])
}
