package wire

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
	"docket/forge"
)

// Call describes a POST to a path below the API's root, for a user to
// approve. The title and description are shown apart from it.
func (c *Conn) Call(path string, fields ...string) string {
	return domain.OneLine(fmt.Sprintf("POST %s%s %s", c.API, path, strings.Join(fields, " ")))
}

// SortComments puts comments from several lists in the order they were written.
func SortComments(comments []change.Comment) {
	slices.SortStableFunc(comments, func(a, b change.Comment) int { return a.Time.Compare(b.Time) })
}

// DraftPrefixes are the beginnings of a title that make a request a draft, in
// any letter case. The first is the one that Docket writes.
type DraftPrefixes []string

// Strip returns the title without its prefixes.
func (d DraftPrefixes) Strip(title string) string {
	title = strings.TrimSpace(title)
	for _, prefix := range d {
		if len(title) >= len(prefix) && strings.EqualFold(title[:len(prefix)], prefix) {
			return d.Strip(title[len(prefix):])
		}
	}
	return title
}

// Title returns the title to send, with one prefix if it is for a draft.
func (d DraftPrefixes) Title(title string, draft bool) string {
	if draft {
		return d[0] + " " + d.Strip(title)
	}
	return title
}

// Optional returns nil for an empty text, which leaves a field out of a call.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// RequireHead refuses a merge that names no head, which every forge would take
// as leave to merge whatever is there.
func (c *Conn) RequireHead(head string) error {
	if head == "" {
		return c.Fail(forge.ErrRefused, "a merge must name the commit that it expects")
	}
	return nil
}

// SplitTeams tells logins from teams, which it returns without their organization.
func SplitTeams(reviewers []string) (logins, teams []string) {
	for _, name := range reviewers {
		if _, team, isTeam := strings.Cut(name, "/"); isTeam {
			teams = append(teams, team)
		} else {
			logins = append(logins, name)
		}
	}
	return logins, teams
}

// NoSuchReviewer refuses a login that the forge does not know.
func (c *Conn) NoSuchReviewer(login string) error {
	return c.Fail(forge.ErrRefused, fmt.Sprintf("there is no user %q to ask for a review", login))
}

// Methods says which ways of merging a repository allows. One that is nil is not known.
type Methods struct{ Squash, Merge, Rebase *bool }

// VetMethod refuses a method that is known not to be allowed.
func (c *Conn) VetMethod(known Methods, method change.MergeMethod) error {
	allowed := map[change.MergeMethod]*bool{change.MethodSquash: known.Squash, change.MethodMerge: known.Merge, change.MethodRebase: known.Rebase}[method]
	if allowed != nil && !*allowed {
		return c.Fail(forge.ErrRefused, fmt.Sprintf("this repository does not allow the merge method %s. Choose another, or allow it there", method))
	}
	return nil
}
