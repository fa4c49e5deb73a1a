package change

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"docket/domain"
)

// ParseLink reads the address of a change's page as people paste it. A link
// cannot show where a GitLab's relative root ends, so that root stays at the
// front of Project until someone who knows the host removes it.
func ParseLink(text string) (Ref, error) {
	link, err := webAddress(strings.TrimRight(strings.TrimLeft(strings.TrimSpace(text), "<(\"'`"), ">)\"'`.,;"))
	if err == nil {
		path := link.Path
		if strings.HasPrefix(link.Fragment, "/c/") {
			path += link.Fragment
		}
		parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
		for i := 1; i < len(parts); i++ {
			digits, _, _ := strings.Cut(parts[i], ".")
			number, ok := parseNumber(digits)
			kind, root, project := splitAtMarker(parts[:i])
			if ok && validProject(kind, project) {
				link.Path, link.RawPath = strings.Join(append([]string{""}, root...), "/"), ""
				return Repo{Kind: kind, Project: strings.Join(project, "/")}.At(link).Ref(number), nil
			}
		}
	}
	return Ref{}, domain.Refuse("bad-link",
		"That is not a link to a pull request, merge request or Gerrit change. Give the address of its page, such as https://github.com/owner/repository/pull/123.")
}

// splitAtMarker divides the path that precedes a change's number.
func splitAtMarker(parts []string) (kind Kind, root, project []string) {
	before, marker := parts[:len(parts)-1], parts[len(parts)-1]
	switch n := len(before); {
	case marker == "pull" && n == 2:
		return GitHub, nil, before
	case marker == "pulls" && n >= 2:
		return Gitea, before[:n-2], before[n-2:]
	case marker == "merge_requests" && n > 0 && before[n-1] == "-":
		return GitLab, nil, before[:n-1]
	case marker == "merge_requests":
		return GitLab, nil, before
	case marker == "+" && slices.Contains(before, "c"):
		c := slices.Index(before, "c")
		return Gerrit, before[:c], before[c+1:]
	}
	return "", nil, nil
}

// NewRef checks the parts of a reference that were given one by one. The host
// may be a bare name or the address of the forge's root.
func NewRef(kind Kind, host, project, number string) (Ref, error) {
	root, err := webAddress(strings.TrimSpace(host))
	if err != nil {
		return Ref{}, err
	}
	project = strings.Trim(strings.TrimSpace(project), "/")
	if !ValidProject(kind, project) {
		return Ref{}, domain.Refuse("bad-project", "%q is not a %s project. Give its path, such as owner/repository.", project, kind.Name())
	}
	n, ok := parseNumber(strings.TrimLeft(strings.TrimSpace(number), "#!"))
	if !ok {
		return Ref{}, domain.Refuse("bad-number", "%q is not the number of a %s. Give a whole number above zero.", number, kind.Noun())
	}
	return Repo{Kind: kind, Project: project}.At(root).Ref(n), nil
}

func webAddress(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" || strings.ContainsFunc(u.Host, unfit) {
		return nil, domain.Refuse("bad-host", "That is not the host of a forge. Give a name such as github.com.")
	}
	if strings.EqualFold(u.Host, "www.github.com") {
		u.Host = "github.com"
	}
	return u, nil
}

func parseNumber(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return int(n), err == nil && n > 0
}

// ValidProject reports whether a forge of this kind could have a project at
// the path. Such a path is safe inside the path of an API call.
func ValidProject(kind Kind, path string) bool {
	return validProject(kind, strings.Split(path, "/"))
}

func validProject(kind Kind, parts []string) bool {
	for _, part := range parts {
		if part == "" || part == "." || part == ".." || strings.ContainsFunc(part, unfit) {
			return false
		}
	}
	switch kind {
	case GitHub, Gitea:
		return len(parts) == 2
	case GitLab:
		return len(parts) >= 2
	case Gerrit:
		return len(parts) >= 1
	}
	return false
}

func unfit(r rune) bool {
	return !unicode.IsGraphic(r) || unicode.IsSpace(r) || strings.ContainsRune(`?#%\"<>`, r)
}
