package settings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Line is one line of Docket's in a file of the user's. The rest of the file is theirs.
type Line struct{ Path, Text string }

func (l Line) is(line string) bool { return strings.TrimSpace(line) == l.Text }

func (l Line) read() ([]string, error) {
	text, err := os.ReadFile(l.Path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return slices.Collect(strings.Lines(string(text))), err
}

// Present reports whether the file has the line.
func (l Line) Present() bool {
	lines, _ := l.read() // Add says why not.
	return slices.ContainsFunc(lines, l.is)
}

// Add puts the line at the end of the file, unless it is there.
func (l Line) Add() error {
	lines, err := l.read()
	if err != nil || slices.ContainsFunc(lines, l.is) {
		return err
	} else if err := os.MkdirAll(filepath.Dir(l.Path), 0o700); err != nil {
		return err
	}
	text := strings.Join(lines, "")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return rewrite(l.Path, []byte(text+l.Text+"\n"))
}

// Remove takes the line out, and the file with it if that is all there is.
func (l Line) Remove() error {
	lines, err := l.read()
	if err != nil || !slices.ContainsFunc(lines, l.is) {
		return err
	}
	lines = slices.DeleteFunc(lines, l.is)
	if _, notLink := os.Readlink(l.Path); len(lines) == 0 && notLink != nil {
		return os.Remove(l.Path)
	}
	return rewrite(l.Path, []byte(strings.Join(lines, "")))
}
