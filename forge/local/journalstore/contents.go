package journalstore

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"docket/domain"
)

// Path returns the file that holds a content, which must only be read.
func (s *Store) Path(id string) string {
	return s.path("contents", id[:min(2, len(id))], id[min(2, len(id)):])
}

// Put stores what can be read from content, unless the store has it, and returns
// its id. Only a failure to store it is an *Error.
func (s *Store) Put(content io.ReadSeeker) (id string, err error) {
	hash := sha256.New()
	size, err := copyAll(hash, content)
	if err != nil {
		return "", err
	}
	id = hex.EncodeToString(hash.Sum(nil))
	if held, err := os.Stat(s.Path(id)); err == nil && held.Size() == size { // A crash of the machine can leave it short.
		return id, nil
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	return s.PutStream(content)
}

// PutText is Put for content that is in memory.
func (s *Store) PutText(content []byte) (string, error) { return s.Put(bytes.NewReader(content)) }

// PutStream stores content that can be read only once.
func (s *Store) PutStream(content io.Reader) (id string, err error) {
	err = s.create(func(out io.Writer) (string, error) {
		hash := sha256.New()
		_, err := copyAll(io.MultiWriter(out, hash), content)
		id = hex.EncodeToString(hash.Sum(nil))
		return s.Path(id), err
	})
	return id, s.failure(err)
}

// copyAll is io.Copy with a buffer that suits the many files that are small.
func copyAll(out io.Writer, in io.Reader) (int64, error) {
	const small = 4 << 10
	first, err := io.CopyN(out, in, small)
	if errors.Is(err, io.EOF) {
		return first, nil
	} else if err != nil {
		return first, err
	}
	rest, err := io.Copy(out, in)
	return first + rest, err
}

// Copy writes a content to out, and fails if that was not what the id names.
func (s *Store) Copy(out io.Writer, id string) error {
	file, err := os.Open(s.Path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return domain.Refuse("content-gone", "The journal no longer has that content: it has expired, or %s was deleted.", s.dir)
	} else if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := copyAll(io.MultiWriter(out, hash), file); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != id {
		return fmt.Errorf("the journal's copy in %s is damaged", file.Name())
	}
	return nil
}

// Read returns a content.
func (s *Store) Read(id string) ([]byte, error) {
	var content bytes.Buffer
	err := s.Copy(&content, id)
	return content.Bytes(), err
}

// Is reports whether the id names that content.
func Is(id string, content io.Reader) bool {
	hash := sha256.New()
	_, err := copyAll(hash, content)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == id
}
