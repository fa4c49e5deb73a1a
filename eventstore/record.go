package eventstore

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"time"
)

// TimeFormat is how times are stored: in UTC, and of fixed width so that text
// order is time order.
const TimeFormat = "2006-01-02T15:04:05.000000Z"

// Scope says where an event happened.
type Scope struct {
	// Session is the id of the agent's session, or empty outside one.
	Session string `json:"session"`
	// Repo is the top folder of the working tree, or empty outside one.
	Repo string `json:"repo"`
}

// Record is an event as the log holds it.
type Record struct {
	// Seq counts the log's events from 1, without gaps.
	Seq    int64  `json:"seq"`
	Stream string `json:"stream"`
	// Version counts the stream's events from 1, without gaps.
	Version int64     `json:"version"`
	Type    string    `json:"type"`
	Time    time.Time `json:"time"`
	Scope
	// Key is the idempotency key of the append that this event began.
	Key  string          `json:"key,omitempty"`
	Data json.RawMessage `json:"data"`
	Hash string          `json:"hash"`
}

// Digest returns the hash that r must carry after a record hashed as previous.
// It covers every other field, each with its length.
func (r *Record) Digest(previous string) string {
	buf := make([]byte, 0, 1024)
	buf = binary.BigEndian.AppendUint64(buf, uint64(r.Seq))
	buf = binary.BigEndian.AppendUint64(buf, uint64(r.Version))
	for _, field := range []string{previous, r.Stream, r.Type, r.Time.UTC().Format(TimeFormat), r.Session, r.Repo, r.Key} {
		buf = append(binary.BigEndian.AppendUint64(buf, uint64(len(field))), field...)
	}
	sum := sha256.Sum256(append(buf, r.Data...))
	return hex.EncodeToString(sum[:])
}
