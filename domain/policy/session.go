package policy

import (
	"slices"

	"docket/domain"
)

// Sessions keeps a stream of each session's permissions. A command is the event
// to record, of which only what changes anything is.
var Sessions = domain.Machine[[]Permission, domain.Event]{
	Kind:   "allowed",
	Events: domain.NewCatalog(Permitted{}, Revoked{}),
	Decide: func(held []Permission, event domain.Event) ([]domain.Event, error) {
		if slices.EqualFunc(held, applyPermission(held, event), Permission.Equal) {
			return nil, nil
		}
		return []domain.Event{event}, nil
	},
	Apply: applyPermission,
}

func applyPermission(held []Permission, event domain.Event) []Permission {
	switch e := event.(type) {
	case Permitted:
		return union(held, e.Permissions)
	case Revoked:
		return without(held, e.Permissions)
	}
	return held
}

// Permitted records "Allow for this session".
type Permitted struct {
	Permissions []Permission `json:"permissions"`
}

// Revoked records that the person took permissions back.
type Revoked Permitted

// Type implements domain.Event.
func (Permitted) Type() string { return "allowed.added" }

// Type implements domain.Event.
func (Revoked) Type() string { return "allowed.revoked" }

func (e Permitted) String() string {
	return "allowed for this session: " + domain.Some(e.Permissions, 3)
}

func (e Revoked) String() string { return "no longer allowed: " + domain.Some(e.Permissions, 3) }
