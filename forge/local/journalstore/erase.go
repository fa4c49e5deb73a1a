package journalstore

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"docket/domain/forget"
	"docket/domain/journal"
)

// Holding is what of a store holds a text.
type Holding struct {
	store *Store
	text  forget.Text
	// Contents are ids, and Steps the names of files.
	Contents, Steps []string
}

// Holding searches the store for a text.
func (s *Store) Holding(text forget.Text) (Holding, error) {
	h := Holding{store: s, text: text}
	for id := range s.contents() {
		if holds(s.Path(id), text) {
			h.Contents = append(h.Contents, id)
		}
	}
	names, err := s.names("steps")
	for _, name := range names {
		if content, _ := os.ReadFile(s.path("steps", name)); text.In(string(content)) {
			h.Steps = append(h.Steps, name)
		}
	}
	return h, err
}

// Erase drops the contents and takes the text out of the steps' prompts and
// commands. A step that holds it anywhere else is dropped. It waits for no call
// in progress, since that may be the very one that runs it.
func (h Holding) Erase() (err error) {
	s := h.store
	for _, id := range h.Contents {
		err = errors.Join(err, os.RemoveAll(s.Path(id)))
	}
	if len(h.Contents) > 0 {
		err = errors.Join(err, os.RemoveAll(s.path("edition")))
	}
	for _, name := range h.Steps {
		err = errors.Join(err, h.eraseStep(name))
	}
	return s.failure(err)
}

// Unsettled returns the folders of files that are in use, or that a crash has left.
func (s *Store) Unsettled() []string { return []string{s.path("notes"), s.path("tmp")} }

// eraseStep gives the file a new name, because processes remember steps by those.
func (h Holding) eraseStep(name string) error {
	path := h.store.path("steps", name)
	var step journal.Step
	if content, _ := os.ReadFile(path); json.Unmarshal(content, &step) != nil {
		return os.RemoveAll(path)
	}
	step.Turn.Prompt, step.Call.Text = h.text.From(step.Turn.Prompt), h.text.From(step.Call.Text)
	content, err := json.Marshal(step)
	if err != nil || h.text.In(string(content)) {
		return errors.Join(err, os.RemoveAll(path))
	} else if err := h.store.write(path, content); err != nil {
		return err
	}
	return os.Rename(path, filepath.Join(filepath.Dir(path), name+"."))
}

// holds also looks inside a git pack, whose objects are compressed.
func holds(path string, text forget.Text) bool {
	file, err := os.Open(path)
	if err != nil {
		return false // It has just expired.
	}
	defer file.Close()
	if streamHolds(file, text) {
		return true
	}
	_, err = file.Seek(0, io.SeekStart)
	return err == nil && packHolds(bufio.NewReader(file), text)
}

func streamHolds(content io.Reader, text forget.Text) bool {
	overlap, chunk := len(text.Spellings()[0]), int64(1<<20)
	var window bytes.Buffer
	for {
		_, err := io.CopyN(&window, content, chunk)
		if found := text.In(window.String()); found || err != nil {
			return found
		}
		window.Next(max(window.Len()-overlap, 0))
	}
}

// packHolds reads objects until the checksum at the end fails to parse as one. A
// delta is searched as it is stored, with the lines that it adds.
func packHolds(pack *bufio.Reader, text forget.Text) bool {
	if header, _ := pack.Peek(12); !bytes.HasPrefix(header, []byte("PACK\x00\x00\x00")) {
		return false
	}
	for _, err := pack.Discard(12); err == nil; {
		var object io.Reader
		if object, err = nextObject(pack); err == nil && streamHolds(object, text) {
			return true
		}
	}
	return false
}

// nextObject passes over an object's type and size, and a delta's base.
func nextObject(pack *bufio.Reader) (io.Reader, error) {
	const refDelta = 7
	first, err := pack.ReadByte()
	for b := first; err == nil && b&0x80 != 0; {
		b, err = pack.ReadByte()
	}
	if ahead, _ := pack.Peek(34); first>>4&7 == refDelta {
		// The base's id has 20 or 32 bytes, and a zlib header follows it.
		lengths := slices.DeleteFunc([]int{20, 32}, func(n int) bool {
			return len(ahead) < n+2 || ahead[n] != 0x78 || (0x7800+int(ahead[n+1]))%31 != 0
		})
		_, err = pack.Discard(append(lengths, 0)[0])
	}
	if err != nil {
		return nil, err
	}
	return zlib.NewReader(pack)
}
