package eventstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"docket/domain/forget"
	"docket/eventstore/lock"
)

// headFormat is the text of a signed note.
const headFormat = "docket log head\nevent %d\nhash %s\nroot %s\nwithheld %d\nkey %s\n"

// originFormat follows that in a team store, so that no log can be passed off as another machine's.
const originFormat = "origin %q\n"

// Head is the end of a log, as the holder of a key has signed it.
type Head struct {
	forget.Position
	// Key is the public key.
	Key string
	// Origin is the name under which it was forwarded, if it was.
	Origin string
}

// OpenHead checks a signed head against the key that it names. Whether that key
// is to be trusted is for the caller to say.
func OpenHead(signed string) (h Head, err error) {
	signed = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(signed, "\ufeff"), "\r\n", "\n")) + "\n"
	if _, err := fmt.Sscanf(signed, headFormat, &h.Seq, &h.Hash, &h.Root, &h.Withheld, &h.Key); err != nil {
		return Head{}, errors.New("it is not a head as `docket head` prints it")
	}
	verifier, err := note.NewVerifier(h.Key)
	var opened *note.Note
	if err == nil {
		opened, err = note.Open([]byte(signed), note.VerifierList(verifier))
	}
	if err != nil {
		return Head{}, fmt.Errorf("its signature does not hold: %w", err)
	}
	_, _ = fmt.Sscanf(opened.Text, headFormat+originFormat, &h.Seq, &h.Hash, &h.Root, &h.Withheld, &h.Key, &h.Origin) // a local head has none
	return h, nil
}

// IsKey reports whether text is a public key.
func IsKey(text string) bool {
	_, err := note.NewVerifier(text)
	return err == nil
}

// Key is a machine's key, with which it signs the heads of its log.
type Key struct {
	Public string
	signer note.Signer
	file   []byte
}

// LoadKey reads the key in the file at path, and first makes one if there is none.
func LoadKey(ctx context.Context, path string) (Key, error) {
	turn := lock.Exclusive(path + ".lock")
	if err := turn.Wait(ctx); err != nil {
		return Key{}, err
	}
	defer turn.Release()
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		content, err = createKey(path)
	}
	if err != nil {
		return Key{}, fmt.Errorf("read the signing key: %w", err)
	}
	if parts := strings.Fields(string(content)); len(parts) == 2 && IsKey(parts[1]) {
		if signer, err := note.NewSigner(parts[0]); err == nil {
			return Key{Public: parts[1], signer: signer, file: content}, nil
		}
	}
	return Key{}, fmt.Errorf("%s is not a signing key; restore it, or delete it to get a new one", path)
}

func createKey(path string) ([]byte, error) {
	private, public, err := note.GenerateKey(rand.Reader, "docket")
	if err != nil {
		return nil, err
	}
	content := []byte(private + "\n" + public + "\n")
	return content, os.WriteFile(path, content, 0o600)
}

// Save writes the key to path.
func (k Key) Save(path string) error { return os.WriteFile(path, k.file, 0o600) }

// Sign returns the signed head of the local log, which ends at a position.
func (k Key) Sign(at forget.Position) (string, error) { return k.SignAs("", at) }

// SignAs is Sign for the copy that is forwarded under a name.
func (k Key) SignAs(origin string, at forget.Position) (string, error) {
	text := fmt.Sprintf(headFormat, at.Seq, at.Hash, at.Root, at.Withheld, k.Public)
	if origin != "" {
		text += fmt.Sprintf(originFormat, origin)
	}
	signed, err := note.Sign(&note.Note{Text: text}, k.signer)
	return string(signed), err
}
