package settings

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// receipt says which files Docket has installed, and with what content.
type receipt struct {
	data string
	// digests is keyed by path within the data folder, which may be moved.
	digests map[string]string
}

func (r receipt) file() string { return filepath.Join(r.data, "docket-installed.json") }

func readReceipt(paths Paths) receipt {
	r := receipt{paths.Data, map[string]string{}}
	text, err := os.ReadFile(r.file())
	if err != nil && exists(filepath.Join(paths.Extension(), "docket.json")) {
		r.noteFirstRelease(paths)
	}
	var listed map[string]string
	_ = json.Unmarshal(text, &listed) // What it does not list is set aside, not lost.
	maps.Copy(r.digests, listed)
	return r
}

// noteFirstRelease takes the files that it wrote as they are, since it left no receipt.
func (r receipt) noteFirstRelease(paths Paths) {
	found := []string{paths.Binary()}
	for _, name := range []string{"docket.json", "package.json", "host.ts", "index.ts", "layout.ts", "link.ts", "sidecar.ts"} {
		found = append(found, filepath.Join(paths.Extension(), name))
	}
	for _, path := range found {
		if content, err := os.ReadFile(path); err == nil {
			r.note(path, Files{path: content})
		}
	}
}

func (r receipt) name(path string) string {
	name, _ := filepath.Rel(r.data, path) // Both are absolute.
	return name
}

func (r receipt) below(dir string) (paths []string) {
	for name := range r.digests {
		if path := filepath.Join(r.data, name); strings.HasPrefix(path, dir+string(filepath.Separator)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// covers reports whether the file at path is still the one that Docket wrote.
func (r receipt) covers(path string) bool {
	content, err := os.ReadFile(path)
	return err == nil && digest(content) == r.digests[r.name(path)]
}

// note records that path is now as files has it, or gone.
func (r receipt) note(path string, files Files) {
	if content, written := files[path]; written {
		r.digests[r.name(path)] = digest(content)
	} else {
		delete(r.digests, r.name(path))
	}
}

func (r receipt) save() error {
	if len(r.digests) == 0 && !exists(r.file()) {
		return nil
	}
	text, _ := json.MarshalIndent(r.digests, "", "  ") // It holds only strings.
	return ReplaceFile(r.file(), append(text, '\n'), 0o600)
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
