package forward

import (
	"net/url"
	"regexp"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/guard"
	"docket/domain/notice"
	"docket/domain/watch"
)

// project is a repository on a forge, in lower case. Its host is empty if that went unsaid.
type project struct{ host, path string }

func projectAt(host, path string) project {
	host, _, _ = strings.Cut(host, ":")
	return project{strings.ToLower(host), strings.TrimSuffix(strings.Trim(strings.ToLower(path), "/"), ".git")}
}

// is reports whether a remote's name is the project's. A forge may be served below a path.
func (p project) is(name string) bool {
	return strings.HasSuffix(name, "/"+p.path) && (p.host == "" || strings.HasPrefix(name, p.host+"/"))
}

// watchedBy returns the projects of the changes that a watch's event, or a notice of one, is about.
func watchedBy(event domain.Event) (all []project) {
	var repos []change.Repo
	switch e := event.(type) {
	case notice.Raised:
		repos = watch.Noticed(e.ID)
	case notice.Delivered:
		repos = watch.Noticed(e.ID)
	case notice.Acknowledged:
		repos = watch.Noticed(e.ID)
	case notice.Silenced:
		repos = watch.Noticed(e.ID)
	case notice.Woke:
		repos = append(watch.Noticed(e.ID), watch.Noticed(strings.TrimPrefix(e.WakeID, notice.Notice{}.WakeID()))...)
	default:
		repos = []change.Repo{watch.Subject(event).Repo}
	}
	for _, repo := range repos {
		all = append(all, projectAt(repo.Host, repo.Project))
	}
	return all
}

// The ways in which a command names a project. Each gives a host, or none, and then a path.
var (
	inVariable = regexp.MustCompile(`\b(?:GH|GITLAB)_REPO=["']?([^\s"';]+)`)
	asAddress  = regexp.MustCompile(`^(?:\w+://)?(?:[^/@]+@)?([^/:]+)(?::\d+/|[:/])(.+)`)
	inEndpoint = regexp.MustCompile(`^(?:https?://(?:api\.)?([^/]+))?/?(?:\S*api/v\d/)?(?:repos/([^/]+/[^/?]+)|projects/([^/?]+))`)
	inLink     = regexp.MustCompile(`^https?://([^/]+)/(\S+?)/(?:-/)?(?:issues|pulls?|merge_requests)/\d+\S*$`)
)

// namedBy returns the projects that a command names to a forge's program or API.
func namedBy(command guard.Subject) (all []project) {
	for _, set := range inVariable.FindAllStringSubmatch(command.Command, -1) {
		all = append(all, projectGiven(set[1]))
	}
	for _, act := range command.Acts {
		if act.Repository != "" {
			all = append(all, projectGiven(act.Repository))
		}
		if len(act.Args) == 0 || act.Args[0] == "git" {
			continue
		}
		for _, arg := range append([]string{act.Request}, act.Args...) {
			if named, ok := projectIn(arg, strings.HasSuffix(act.Subcommand, " api")); ok {
				all = append(all, named)
			}
		}
	}
	return all
}

// projectGiven reads the value of --repo, in which only a dot or a colon tells a host from an owner.
func projectGiven(value string) project {
	parts := asAddress.FindStringSubmatch(value)
	if parts != nil && (strings.Contains(value, ":") || strings.Contains(parts[1], ".") && strings.Contains(parts[2], "/")) {
		return projectAt(parts[1], parts[2])
	}
	return projectAt("", value)
}

func projectIn(arg string, mayBeEndpoint bool) (_ project, ok bool) {
	if parts := inEndpoint.FindStringSubmatch(arg); parts != nil && (mayBeEndpoint || parts[1] != "") {
		path, _ := url.PathUnescape(parts[2] + parts[3]) // An empty path is no remote's.
		// A placeholder, such as {owner} or :id, stands for the working tree's own.
		return projectAt(parts[1], path), !strings.ContainsAny(path, "{:")
	} else if parts := inLink.FindStringSubmatch(arg); parts != nil {
		return projectAt(parts[1], parts[2]), true
	}
	return project{}, false
}
