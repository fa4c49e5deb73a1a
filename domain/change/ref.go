// Package change describes pull requests, merge requests and Gerrit changes in
// terms that hold on every forge. Its values go into events. Every text in
// them was written by other people and is untrusted.
package change

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Kind is a family of forges that share an API.
type Kind string

// The forges that Docket speaks to. Forgejo is of the kind Gitea.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Gitea  Kind = "gitea"
	Gerrit Kind = "gerrit"
)

// Valid reports whether k is one of the known kinds.
func (k Kind) Valid() bool {
	return slices.Contains([]Kind{GitHub, GitLab, Gitea, Gerrit}, k)
}

// Name returns the product's name, such as "GitHub".
func (k Kind) Name() string {
	return map[Kind]string{GitHub: "GitHub", GitLab: "GitLab", Gitea: "Gitea", Gerrit: "Gerrit"}[k]
}

// Noun returns what the forge calls a change, such as "pull request".
func (k Kind) Noun() string {
	return cmp.Or(map[Kind]string{GitLab: "merge request", Gerrit: "change"}[k], "pull request")
}

// Repo names a repository on a forge.
type Repo struct {
	Kind Kind `json:"kind"`
	// Host is that of the web interface, in lower case, with its port if it has one.
	Host string `json:"host" log:"name"`
	// Project is the path below the forge's root, such as "group/subgroup/name".
	Project string `json:"project" log:"name"`
	// Base is the forge's root, where that is not https://Host.
	Base string `json:"base,omitempty" log:"name"`
}

// At returns r as served from root.
func (r Repo) At(root *url.URL) Repo {
	r.Host = Host(root)
	r.Base = root.Scheme + "://" + r.Host + strings.TrimRight(root.EscapedPath(), "/")
	if r.Base == "https://"+r.Host {
		r.Base = ""
	}
	return r
}

// Host returns u's host in lower case and without its scheme's default port.
func Host(u *url.URL) string {
	port := map[string]string{"http": ":80", "https": ":443", "ssh": ":22"}[u.Scheme]
	return strings.TrimSuffix(strings.ToLower(u.Host), port)
}

// Root returns the address of the forge, without a trailing slash.
func (r Repo) Root() string { return cmp.Or(r.Base, "https://"+r.Host) }

// Key is the same for every spelling of one repository. Only Gerrit tells
// projects apart by letter case.
func (r Repo) Key() string {
	project := r.Project
	if r.Kind != Gerrit {
		project = strings.ToLower(project)
	}
	return string(r.Kind) + "/" + r.Host + "/" + project
}

func (r Repo) String() string { return r.Host + "/" + r.Project }

// Ref returns the reference to r's change with the given number.
func (r Repo) Ref(number int) Ref { return Ref{Repo: r, Number: number} }

// Ref names one change.
type Ref struct {
	Repo
	Number int `json:"number"`
}

// Key is the same for every spelling of one change, and is safe in a stream name.
func (r Ref) Key() string { return r.Repo.Key() + "/" + strconv.Itoa(r.Number) }

// URL returns the change's web page.
func (r Ref) URL() string {
	layout := map[Kind]string{
		GitHub: "%s/%s/pull/%d",
		GitLab: "%s/%s/-/merge_requests/%d",
		Gitea:  "%s/%s/pulls/%d",
		Gerrit: "%s/c/%s/+/%d",
	}[r.Kind]
	return fmt.Sprintf(layout, r.Root(), (&url.URL{Path: r.Project}).EscapedPath(), r.Number)
}

// String returns a short name, such as "owner/repository #123".
func (r Ref) String() string { return r.Project + " " + r.Short() }

// Short returns its name within its repository, such as "#123".
func (r Ref) Short() string {
	if r.Kind == GitLab {
		return fmt.Sprintf("!%d", r.Number)
	}
	return fmt.Sprintf("#%d", r.Number)
}
