package gitea

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	api "code.gitea.io/sdk/gitea"

	"docket/domain/change"
	"docket/forge"
	"docket/forge/internal/wire"
)

// ownsChange reports whether CODEOWNERS gives the user a file that the request changes.
func (c *Client) ownsChange(ctx context.Context, number int, who change.User) (bool, error) {
	text, err := c.codeOwners(ctx)
	rules := rulesFor(who, text)
	if len(rules) == 0 {
		return false, err
	}
	sdk, owner, repo := c.api(ctx)
	files, err := wire.All(c.conn, list(ctx, c, func(page api.ListOptions) ([]*api.ChangedFile, *api.Response, error) {
		return sdk.ListPullRequestFiles(owner, repo, int64(number), api.ListPullRequestFilesOptions{ListOptions: page})
	}))
	return slices.ContainsFunc(files, func(file *api.ChangedFile) bool {
		return slices.ContainsFunc(rules, func(r ownerRule) bool { return r.paths.MatchString(file.Filename) != r.negated })
	}), err
}

// codeOwners reads the file from the default branch, where Gitea looks for it.
func (c *Client) codeOwners(ctx context.Context) (string, error) {
	_, owner, repo := c.api(ctx)
	for _, path := range []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"} {
		if text, err := c.conn.Get(ctx, "repos/"+owner+"/"+repo+"/raw/"+path); !errors.Is(err, forge.ErrNotFound) {
			return string(text), err
		}
	}
	return "", nil
}

type ownerRule struct {
	paths   *regexp.Regexp
	negated bool
}

// rulesFor returns the rules that name the user. A line is a regular expression,
// negated by "!", and then the owners.
func rulesFor(who change.User, text string) (rules []ownerRule) {
	named := func(word string) bool { return strings.EqualFold(strings.TrimPrefix(word, "@"), who.Login) }
	for line := range strings.Lines(text) {
		words := ownerWords(line)
		if len(words) < 2 || !slices.ContainsFunc(words[1:], named) {
			continue
		}
		pattern, negated := strings.CutPrefix(words[0], "!")
		if paths, err := regexp.Compile("^" + pattern + "$"); err == nil {
			rules = append(rules, ownerRule{paths, negated})
		}
	}
	return rules
}

// ownerWords splits a line up to its comment. A backslash keeps the next character as it is.
func ownerWords(line string) []string {
	words, escaped := []string{""}, false
	for _, char := range strings.TrimSpace(line) {
		switch {
		case !escaped && char == '\\':
			escaped = true
		case !escaped && char == '#':
			return words
		case !escaped && (char == ' ' || char == '\t'):
			words = append(words, "")
		default:
			words[len(words)-1] += string(char)
			escaped = false
		}
	}
	return words
}
