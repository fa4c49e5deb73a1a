package git

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"

	"docket/forge/local/internal/raw"
)

// kind is a type of object, and its number in a pack.
type kind struct {
	name   string
	number byte
}

var commitKind, treeKind = kind{"commit", 1}, kind{"tree", 2}

// pack collects new objects, so that one run of git can store them all.
type pack struct {
	newHash  func() hash.Hash
	entries  bytes.Buffer
	count    uint32
	deflater *zlib.Writer
}

// newPack is for a repository whose ids look like that one.
func newPack(like string) *pack {
	p := &pack{newHash: sha1.New}
	if len(like) == hex.EncodedLen(sha256.Size) {
		p.newHash = sha256.New
	}
	p.deflater, _ = zlib.NewWriterLevel(nil, zlib.NoCompression) // The level is valid.
	return p
}

// add returns the id that the object will have. Writes to a hash or a buffer cannot fail.
func (p *pack) add(k kind, content string) string {
	// The length's last four bits share a byte with the kind.
	p.entries.WriteByte(0x80 | k.number<<4 | byte(len(content)&0xf))
	p.entries.Write(binary.AppendUvarint(nil, uint64(len(content)>>4)))
	p.deflater.Reset(&p.entries)
	_, _ = p.deflater.Write([]byte(content))
	_ = p.deflater.Close()
	p.count++

	id := p.newHash()
	_, _ = fmt.Fprintf(id, "%s %d\x00%s", k.name, len(content), content)
	return hex.EncodeToString(id.Sum(nil))
}

// addCommit takes the author and the committer as git var prints them. Parents may be empty or repeated.
func (p *pack) addCommit(tree string, parents []string, author, committer, message string) string {
	var header strings.Builder
	for i, parent := range parents {
		if parent != "" && !slices.Contains(parents[:i], parent) {
			header.WriteString("parent " + parent + "\n")
		}
	}
	return p.add(commitKind, fmt.Sprintf("tree %s\n%sauthor %s\ncommitter %s\n\n%s", tree, &header, author, committer, message))
}

// store empties the pack into the repository, by a git unpack-objects with those arguments.
func (r *Repo) store(ctx context.Context, p *pack, args []string) error {
	if p.count == 0 {
		return nil
	}
	content := append(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), p.count), p.entries.Bytes()...)
	p.entries, p.count = bytes.Buffer{}, 0
	sum := p.newHash()
	sum.Write(content)
	_, err := r.Run(ctx, raw.Command{Args: args, Stdin: bytes.NewReader(sum.Sum(content))})
	return err
}
