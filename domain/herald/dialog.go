package herald

import "docket/domain"

// The sources of replies in an agent whose model can produce input that looks typed.
const (
	// Unverified is that input, which never approves.
	Unverified = "unverified"
	FromDialog = "dialog"
)

// Choose is the user's answer to a dialog about a proposal that they have been shown.
type Choose struct {
	Proposal string
	Process  string
	Words    string
	Approves bool
}

func (c Choose) decide(s State) ([]domain.Event, error) {
	if err := s.MayAsk(c.Proposal, c.Process); err != nil {
		return nil, err
	}
	events := []domain.Event{Replied{Proposal: c.Proposal, Text: c.Words, Source: FromDialog, Objects: !c.Approves}}
	if c.Approves {
		events = append(events, Approved{Proposal: c.Proposal, Words: c.Words, Judge: ByDialog})
	}
	return events, nil
}

// MayAsk refuses a dialog whose answer could not count, and one that the user has just turned down.
func (s State) MayAsk(proposal, process string) error {
	switch err := s.current(proposal, process); {
	case err != nil:
		return err
	case !s.Pending():
		return domain.Refuse("proposal-spent", "%s has had its attempts. Anything that remains takes a new proposal.", proposal)
	case s.Reply != nil && s.Reply.Source == FromDialog:
		return domain.Refuse("not-approved", "The user has not approved %s. Revise it if they asked for that, or else end your turn.", proposal)
	}
	return nil
}
