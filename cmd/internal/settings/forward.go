package settings

import (
	"fmt"
	"regexp"
	"strings"
)

// address splits a repository's URL, in any of git's forms, into its host and path.
var address = regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^@/]*@)?([^/:]+)(?::\d+/|[:/]/?)(.+?)(?:\.git)?/?$`)

func cleanForwardRepos(source string, patterns []string) (cleaned []string, _ error) {
	for _, given := range patterns {
		pattern := strings.TrimSpace(given)
		parts := address.FindStringSubmatch(strings.ToLower(pattern))
		switch {
		case strings.HasPrefix(pattern, "root:"):
		case strings.IndexAny(pattern, "/~*") == 0:
			pattern, _ = repoPattern(pattern) // it refuses only what starts otherwise
		// "acme/app" lacks its host. One without a dot is written as a URL.
		case parts != nil && !strings.HasPrefix(pattern, ".") && (strings.Contains(parts[1], ".") || strings.Contains(pattern, ":")):
			pattern = parts[1] + "/" + parts[2]
		default:
			return nil, fmt.Errorf(`%s: forward_repos has %q; write a repository with its host, such as "github.com/acme/*", or a folder from / or ~, such as "~/work/*"`, source, given)
		}
		cleaned = append(cleaned, pattern)
	}
	return cleaned, nil
}
