package eventstore

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"
)

// TimeFormat is how times are stored: in UTC, and of fixed width so that text
// order is time order.
const TimeFormat = "2006-01-02T15:04:05.000000Z"

// Scope says where an event happened, and who was at work there.
type Scope struct {
	// Session is the id of the agent's session, or empty outside one.
	Session string `json:"session"`
	// Repo is the top folder of the working tree, or empty outside one.
	Repo string `json:"repo"`
	Identity
}

// Identity is the part of a scope that means the same on every machine. Events of
// format 1 have none.
type Identity struct {
	// Remotes names the repository by each of its remotes, origin's first, with
	// spaces between: "github.com/me/app github.com/acme/app". Without a remote
	// it is "root:" and the id of the first commit.
	Remotes string `json:"remotes,omitempty"`
	// Agent is pi, claude or codex, and Model the one that it was using.
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
	// User is the session's git identity, as "Name <email>", and Login its
	// account on the repository's forge.
	User  string `json:"user,omitempty"`
	Login string `json:"login,omitempty"`
}

// Names returns those in Remotes. Two clones that share one are the same repository.
func (id Identity) Names() []string { return strings.Fields(id.Remotes) }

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
	buf = appendFields(buf, previous, r.Stream, r.Type, r.Time.UTC().Format(TimeFormat), r.Session, r.Repo, r.Key)
	// Data begins with a brace and a length with a zero, so the two shapes cannot collide.
	if r.Identity != (Identity{}) {
		buf = appendFields(buf, r.Remotes, r.Agent, r.Model, r.User, r.Login)
	}
	sum := sha256.Sum256(append(buf, r.Data...))
	return hex.EncodeToString(sum[:])
}

func appendFields(buf []byte, fields ...string) []byte {
	for _, field := range fields {
		buf = append(binary.BigEndian.AppendUint64(buf, uint64(len(field))), field...)
	}
	return buf
}
