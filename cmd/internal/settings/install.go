package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Files holds the content of each file by its path.
type Files map[string][]byte

// Current reports whether every file is on the disk, exactly so.
func (f Files) Current() bool {
	for path := range f {
		if !f.written(path) {
			return false
		}
	}
	return true
}

func (f Files) written(path string) bool {
	want, wanted := f[path]
	present, err := os.ReadFile(path)
	return wanted && err == nil && bytes.Equal(present, want)
}

// Installer puts Docket's own files into the data folder and takes them out. It
// replaces or deletes only what it wrote itself, and sets anything else aside.
type Installer struct {
	Paths Paths
	// Tell, if set, hears of each file that was set aside.
	Tell func(string)
}

// Sync makes files the ones that are installed below dir, and reports whether any
// changed. Each is replaced whole, so a running program keeps the one that it started from.
func (i Installer) Sync(dir string, files Files) (changed bool, err error) {
	written := readReceipt(i.Paths)
	paths := slices.Concat(written.below(dir), slices.Collect(maps.Keys(files)))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if !files.written(path) {
			changed = true
			if err = i.replace(path, files, written); err != nil {
				break
			}
		}
		written.note(path, files)
	}
	return changed, errors.Join(err, written.save())
}

// Remove takes out what is installed below dir.
func (i Installer) Remove(dir string) error {
	_, err := i.Sync(dir, nil)
	return err
}

func (i Installer) replace(path string, files Files, written receipt) error {
	if exists(path) && !written.covers(path) {
		if err := i.setAside(path, filepath.Join(i.Paths.Data, "saved", written.name(path))); err != nil {
			return err
		}
	}
	if content, wanted := files[path]; wanted {
		return i.write(path, content)
	}
	return i.delete(path)
}

// setAside moves a file out of its folder, where an agent would take it for a part of the plugin.
func (i Installer) setAside(path, wanted string) error {
	aside := wanted
	for n := 2; exists(aside); n++ {
		aside = fmt.Sprint(wanted, "-", n)
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(aside), 0o700), os.Rename(path, aside)); err != nil {
		return err
	}
	if i.Tell != nil {
		i.Tell(fmt.Sprintf("%s was not as Docket wrote it, so it is kept as %s.", path, aside))
	}
	return nil
}

func (i Installer) write(path string, content []byte) error {
	mode := fs.FileMode(0o600)
	if path == i.Paths.Binary() {
		mode = 0o700
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return ReplaceFile(path, content, mode)
}

// delete removes a file, and the folders that this leaves empty. A link to a folder stays.
func (i Installer) delete(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := filepath.Dir(path); dir != i.Paths.Data && syscall.Rmdir(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
