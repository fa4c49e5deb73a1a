package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readText returns a file as UTF-8, whatever byte-order mark it was saved
// with. A missing file is empty.
func readText(path string) ([]byte, error) {
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return asUTF8(raw)
}

func asUTF8(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}

// File is a JSON object in a settings file.
type File struct {
	Path   string
	Fields map[string]json.RawMessage
}

// ReadJSON reads a file that holds one JSON object. A missing or blank file
// has no fields.
func ReadJSON(path string) (File, error) {
	file := File{Path: path}
	text, err := readText(path)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return file, err
	}
	err = json.Unmarshal(text, &file.Fields)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		return file, fmt.Errorf("%s, line %d: invalid JSON: %w", path, line, err)
	} else if err != nil || file.Fields == nil {
		return file, fmt.Errorf("%s must hold a JSON object", path)
	}
	return file, nil
}
