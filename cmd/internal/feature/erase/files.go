package erase

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"docket/domain/forget"
)

// filesHolding searches files and folders, which need not exist.
func filesHolding(text forget.Text, roots []string) (found []string) {
	for _, root := range roots {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil // Files come and go.
			}
			if content, _ := os.ReadFile(path); text.In(string(content)) {
				found = append(found, path)
			}
			return nil
		})
	}
	return found
}

// blank writes stars over the text in place, because other processes may be
// appending to the file, or holding a lock on it.
func blank(path string, text forget.Text) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := io.ReadAll(file)
	for _, spelling := range text.Spellings() {
		stars := bytes.Repeat([]byte("*"), len(spelling))
		for at := 0; err == nil; at += len(stars) {
			next := bytes.Index(content[at:], []byte(spelling))
			if next < 0 {
				break
			}
			at += next
			_, err = file.WriteAt(stars, int64(at))
		}
	}
	return errors.Join(err, file.Close())
}
