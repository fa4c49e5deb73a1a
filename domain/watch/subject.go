package watch

import (
	"path"
	"strings"

	"docket/domain"
	"docket/domain/change"
)

// Subject returns the change that one of Machine's events is about.
func Subject(event domain.Event) change.Ref {
	switch e := event.(type) {
	case Armed:
		return e.Change
	case Drafted:
		return e.Change
	case Readied:
		return e.Change
	case Stalled:
		return e.Change
	case Paused:
		return e.Change
	case Resumed:
		return e.Change
	case Merged:
		return e.Request.Ref
	case Abandoned:
		return e.Request.Ref
	case Cancelled:
		return e.Change
	}
	return change.Ref{}
}

// Noticed returns the repository that a notice is about, if its id is one of
// NoticeOf's. That of a failed login has only a host.
func Noticed(id string) []change.Repo {
	outcome, rest, _ := strings.Cut(id, "/")
	rest = path.Dir(rest)
	switch outcome {
	case "paused":
		return []change.Repo{{Host: rest}}
	case "abandoned":
		rest = path.Dir(rest)
	case "merged":
	default:
		return nil
	}
	kind, rest, _ := strings.Cut(rest, "/")
	host, project, _ := strings.Cut(rest, "/")
	return []change.Repo{{Kind: change.Kind(kind), Host: host, Project: project}}
}
