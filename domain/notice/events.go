package notice

import "strings"

// Raised puts a notice in the outbox.
type Raised struct{ Notice }

// Delivered says that the session holds the notice, perhaps only in memory.
type Delivered struct {
	ID string `json:"id" log:"name"`
}

// Acknowledged says that the session's file holds the notice.
type Acknowledged struct {
	ID string `json:"id" log:"name"`
}

// Woke says that the session holds a wake that covers the notice.
type Woke struct {
	ID string `json:"id" log:"name"`
	// WakeID is that of the last notice of those that shared the wake.
	WakeID string `json:"wakeId" log:"name"`
}

// Silenced says that the user's settings turned the notice's wake off.
type Silenced struct {
	ID string `json:"id" log:"name"`
}

// Type implements domain.Event.
func (Raised) Type() string { return "notice.raised" }

// Type implements domain.Event.
func (Delivered) Type() string { return "notice.delivered" }

// Type implements domain.Event.
func (Acknowledged) Type() string { return "notice.acknowledged" }

// Type implements domain.Event.
func (Woke) Type() string { return "notice.woke" }

// Type implements domain.Event.
func (Silenced) Type() string { return "notice.silenced" }

func (e Raised) String() string {
	headline, _, _ := strings.Cut(e.Text, "\n")
	return "raised notice " + e.ID + ": " + headline
}

func (e Delivered) String() string    { return "showed notice " + e.ID }
func (e Acknowledged) String() string { return "the session saved notice " + e.ID }
func (e Woke) String() string         { return "woke the agent for notice " + e.ID }
func (e Silenced) String() string     { return "wakeAgent is false, so no wake for notice " + e.ID }
