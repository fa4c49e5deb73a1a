//go:build ship

package messyday

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// actor is who writes a line, runs git or calls the forge.
type actor string

const (
	theAgent actor = "agent"
	theUser  actor = "user"
	theTeam  actor = "team"
	docket   actor = "docket"
)

// tag is the text of a line: its writer, and a number that no other line has.
type tag string

var tagPattern = regexp.MustCompile(`\b(agent|user|team)_\d+\b`)

func (t tag) writer() actor {
	name, _, _ := strings.Cut(string(t), "_")
	return actor(name)
}

// tags is a set of lines.
type tags map[tag]bool

func tagsIn(text string) tags {
	found := tags{}
	for _, t := range tagPattern.FindAllString(text, -1) {
		found[tag(t)] = true
	}
	return found
}

// addedIn returns the lines that a patch adds, and does not just move or reformat.
func addedIn(patch string) tags {
	sides := map[byte]string{}
	for line := range strings.Lines(patch) {
		sides[line[0]] += line
	}
	return tagsIn(sides['+']).without(tagsIn(sides['-']))
}

func (s tags) add(more tags) { maps.Copy(s, more) }

func (s tags) where(keep func(tag) bool) tags {
	kept := maps.Clone(s)
	maps.DeleteFunc(kept, func(t tag, _ bool) bool { return !keep(t) })
	return kept
}

func (s tags) without(others ...tags) tags {
	return s.where(func(t tag) bool { return !slices.ContainsFunc(others, func(other tags) bool { return other[t] }) })
}

func (s tags) by(who actor) tags { return s.where(func(t tag) bool { return t.writer() == who }) }

func (s tags) String() string { return fmt.Sprint(slices.Sorted(maps.Keys(s))) }

// filesIn returns the contents of a folder's files by their paths, without git's own.
func filesIn(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error { // What cannot be read is missed.
		if err == nil && path == ".git" && entry.IsDir() {
			return fs.SkipDir
		} else if content, err := os.ReadFile(filepath.Join(dir, path)); err == nil && path != ".git" {
			files[path] = string(content)
		}
		return nil
	})
	return files
}

// tagsUnder returns the lines of the files in the folders.
func tagsUnder(dirs ...string) tags {
	found := tags{}
	for _, dir := range dirs {
		for _, content := range filesIn(dir) {
			found.add(tagsIn(content))
		}
	}
	return found
}
