package lineage

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"hash/fnv"
)

// Diff works out the Patch and the Sum of a unified diff with one line of context
// and full blob ids.
//
// Think of a tree as weighing the sum, over its files, of each pair of
// neighbouring lines. Sum is what a commit adds to that weight, so it does not
// depend on the base, on line numbers or on how git aligned the lines. One line of
// context is what any rebase keeps that has no conflict. Unlike git patch-id,
// both tell white space apart.
type Diff struct {
	patch hash.Hash
	sum   uint64
	empty bool

	file uint64
	// blobs is the file's "index" line, which is all there is of a binary change.
	blobs []byte
	// last holds the line before, in the old file and in the new one.
	last [2]uint64
	// sign is the first byte of the hunk's latest line, and 0 in a file's header.
	sign byte
}

// The sides of a diff.
const (
	before = iota
	after
)

// NewDiff returns one that has read nothing.
func NewDiff() *Diff { return &Diff{patch: sha256.New(), empty: true} }

// Read takes the next line, with its line feed.
func (d *Diff) Read(line []byte) {
	switch {
	case bytes.HasPrefix(line, []byte("diff --git ")):
		d.file, d.sign, d.empty = weigh(line), 0, false
		d.patch.Write(line)
	case bytes.HasPrefix(line, []byte("@@")):
		d.last, d.sign = [2]uint64{}, '@'
		d.patch.Write([]byte("@"))
	case d.sign == 0:
		d.header(line)
	default:
		d.hunk(line)
		d.patch.Write(line)
	}
}

func (d *Diff) header(line []byte) {
	words := bytes.Fields(line)
	if len(words) < 2 {
		return
	}
	switch last := words[len(words)-1]; string(words[0]) {
	case "index":
		d.blobs = bytes.Clone(words[1])
	case "old", "deleted":
		d.add(before, 1, weigh(last))
		d.patch.Write(line)
	case "new":
		d.add(after, 1, weigh(last))
		d.patch.Write(line)
	case "Binary":
		for side, blob := range bytes.SplitN(d.blobs, []byte(".."), 2) {
			if len(bytes.Trim(blob, "0")) > 0 {
				d.add(side, 2, weigh(blob))
			}
		}
		d.patch.Write(d.blobs)
	}
}

func (d *Diff) hunk(line []byte) {
	// "\ No newline at end of file" is one more line, on the sides of the one before it.
	if line[0] != '\\' {
		d.sign, line = line[0], line[1:]
	}
	weight := weigh(line)
	for side, other := range [2]byte{'+', '-'} {
		if d.sign != other {
			d.add(side, d.last[side], weight)
			d.last[side] = weight
		}
	}
}

func (d *Diff) add(side int, first, second uint64) {
	var pair [24]byte
	for i, part := range [3]uint64{d.file, first, second} {
		binary.BigEndian.PutUint64(pair[8*i:], part)
	}
	mixed := sha256.Sum256(pair[:])
	if side == after {
		d.sum += binary.BigEndian.Uint64(mixed[:])
	} else {
		d.sum -= binary.BigEndian.Uint64(mixed[:])
	}
}

func weigh(text []byte) uint64 {
	sum := fnv.New64a()
	sum.Write(text)
	return sum.Sum64()
}

// Of returns the print of the commit whose diff it has read.
func (d *Diff) Of(c Commit) Print {
	p := c.Print()
	if !d.empty {
		p.Patch, p.Sum = hex.EncodeToString(d.patch.Sum(nil)[:16]), d.sum
	}
	return p
}
