package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// SetField sets one top-level field of a Pi settings file, and leaves the rest
// of its text as it is. A file that is not valid JSON is refused.
func SetField(path, name string, value any) error {
	encoded, err := json.MarshalIndent(value, "  ", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// Pi holds the same folder while it reads or writes the file.
	lock := path + ".lock"
	if err := os.Mkdir(lock, 0o700); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("another Pi is using %s; try again, or remove %s if none is running", path, lock)
	} else if err != nil {
		return err
	}
	defer os.Remove(lock)
	if _, err := ReadJSON(path); err != nil {
		return fmt.Errorf("%w; correct it, then try again", err)
	}
	text, err := readText(path)
	if err != nil {
		return err
	}
	return rewrite(path, withField(text, name, encoded))
}

// withField splices a field into text, which is blank or a valid JSON object.
func withField(text []byte, name string, value []byte) []byte {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{\n}\n")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, _ = decoder.Token()
	end, separator := decoder.InputOffset(), ""
	var from, to int64
	for decoder.More() {
		var old json.RawMessage
		key, _ := decoder.Token()
		_ = decoder.Decode(&old)
		end, separator = decoder.InputOffset(), ","
		if key == name {
			from, to = end-int64(len(old)), end
		}
	}
	if to == 0 {
		from, to, value = end, end, fmt.Appendf(nil, "%s\n  %q: %s", separator, name, value)
	}
	if bytes.Contains(text, []byte("\r\n")) {
		value = bytes.ReplaceAll(value, []byte("\n"), []byte("\r\n"))
	}
	return slices.Concat(text[:from], value, text[to:])
}

// rewrite replaces a file's content and keeps its mode, and any link to it.
func rewrite(path string, content []byte) error {
	target, _ := filepath.EvalSymlinks(path) // The file may be new.
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return ReplaceFile(cmp.Or(target, path), content, mode)
}

// writeSize is small because Linux caches a file in pieces as large as its writes, and a
// program that touches one byte of a piece has all of it resident.
const writeSize = 128 << 10

// ReplaceFile swaps in a file whole, so that no reader sees half of it and a
// failure leaves the old one.
func ReplaceFile(path string, content []byte, mode fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	for piece := range slices.Chunk(content, writeSize) {
		if err == nil {
			_, err = file.Write(piece)
		}
	}
	if err := errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
