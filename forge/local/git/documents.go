package git

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

const documentBudget = 16 << 10

// Document is a text file of the repository, cut short past 16 KiB. The zero
// value means that there is none.
type Document struct {
	Path domain.Path
	Text string
}

// Contributing returns the repository's guide for contributors.
func (r *Repo) Contributing() Document {
	return r.firstDocument(inUsualPlaces("contributing")...)
}

// RequestTemplate returns the template for a pull or merge request. Of a
// folder of templates it takes the default one, or else the only one.
func (r *Repo) RequestTemplate() Document {
	return r.firstDocument(append(inUsualPlaces("pull_request_template"),
		".gitlab/merge_request_templates/default.md", ".github/pull_request_template/default.md",
		".gitlab/merge_request_templates/*.md", ".github/pull_request_template/*.md")...)
}

func inUsualPlaces(name string) []string {
	var patterns []string
	for _, folder := range []string{".github", ".gitea", ".forgejo", ".gitlab", ".", "docs"} {
		for _, extension := range []string{".md", ".rst", ".adoc", ".txt", ""} {
			patterns = append(patterns, path.Join(folder, name+extension))
		}
	}
	return patterns
}

// firstDocument reads the first pattern that matches one file, in any case.
func (r *Repo) firstDocument(patterns ...string) Document {
	folders := map[string][]os.DirEntry{}
	for _, pattern := range patterns {
		found := r.matchAnyCase(pattern, folders)
		if len(found) == 0 || len(found) > 1 && strings.Contains(pattern, "*") {
			continue
		}
		if text, ok := r.readDocument(found[0]); ok {
			return Document{Path: domain.Path(found[0]), Text: text}
		}
	}
	return Document{}
}

// matchAnyCase lists the paths that match a lower-case pattern, and remembers
// the folders that it has read.
func (r *Repo) matchAnyCase(pattern string, folders map[string][]os.DirEntry) []string {
	if pattern == "." {
		return []string{"."}
	}
	var found []string
	for _, dir := range r.matchAnyCase(path.Dir(pattern), folders) {
		if _, known := folders[dir]; !known {
			folders[dir], _ = os.ReadDir(filepath.Join(r.Top, dir)) // What cannot be listed holds no document.
		}
		for _, file := range folders[dir] {
			if ok, _ := path.Match(path.Base(pattern), strings.ToLower(file.Name())); ok {
				found = append(found, path.Join(dir, file.Name()))
			}
		}
	}
	return found
}

// readDocument follows links only within the working tree, and not to secrets:
// a repository must not be able to send the user's files to a model.
func (r *Repo) readDocument(name string) (string, bool) {
	file, err := filepath.EvalSymlinks(filepath.Join(r.Top, name))
	if err != nil {
		return "", false
	}
	if target, err := r.Relative(domain.Path(file)); err != nil || step.LooksSecret(target) {
		return "", false
	}
	content, ok := readText(file, documentBudget)
	return strings.ReplaceAll(content.String(), "\r\n", "\n"), ok
}
