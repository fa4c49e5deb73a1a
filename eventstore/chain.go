package eventstore

import "fmt"

// Chain checks records, in order from the first, against their hashes.
type Chain struct {
	// Seq and Hash are those of the last good record.
	Seq  int64
	Hash string
}

// BrokenChain names the first event that is not as it was written.
type BrokenChain struct {
	Seq     int64
	Problem string
}

func (b *BrokenChain) Error() string {
	return fmt.Sprintf("event %d %s", b.Seq, b.Problem)
}

// Extend accepts the next record, or returns a *BrokenChain.
func (c *Chain) Extend(r Record) error {
	switch {
	case r.Seq != c.Seq+1:
		return &BrokenChain{c.Seq + 1, "is missing"}
	case r.Hash != r.Digest(c.Hash):
		return &BrokenChain{r.Seq, "does not match its hash: it was edited or moved"}
	}
	c.Seq, c.Hash = r.Seq, r.Hash
	return nil
}
