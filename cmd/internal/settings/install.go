package settings

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Outdated returns those of the files, given as content by path, that are missing or differ.
func Outdated(files map[string][]byte) map[string][]byte {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(path string, content []byte) bool {
		present, err := os.ReadFile(path)
		return err == nil && bytes.Equal(present, content)
	})
	return files
}

// WriteFiles replaces each file whole, so a running program keeps the one that it started from.
func WriteFiles(files map[string][]byte, mode fs.FileMode) error {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), ReplaceFile(path, files[path], mode)); err != nil {
			return err
		}
	}
	return nil
}

// Binary is the copy of Docket that every agent runs.
type Binary struct {
	Path string
	// From is the program to copy.
	From string
}

func (b Binary) outdated() (map[string][]byte, error) {
	content, err := os.ReadFile(b.From)
	if err != nil {
		return nil, err
	}
	return Outdated(map[string][]byte{b.Path: content}), nil
}

// Current reports whether the copy is exact.
func (b Binary) Current() bool {
	files, err := b.outdated()
	return err == nil && len(files) == 0
}

// Write brings the copy up to date and reports whether it changed.
func (b Binary) Write() (changed bool, err error) {
	files, err := b.outdated()
	return len(files) > 0, errors.Join(err, WriteFiles(files, 0o700))
}

// Remove deletes the copy, and its folder unless the user keeps other programs there.
func (b Binary) Remove() error {
	err := os.RemoveAll(b.Path)
	_ = os.Remove(filepath.Dir(b.Path))
	return err
}
