package herald

import (
	"fmt"

	"docket/domain"
)

// Selections is one session's model and thinking level while Herald has changed
// them. It is in the log so that they can be restored after a crash too.
var Selections = domain.Machine[Loan, SelectionCommand]{
	Kind:   "selection",
	Events: domain.NewCatalog(Switched{}, Overridden{}, Restored{}),
	Decide: func(l Loan, c SelectionCommand) ([]domain.Event, error) { return c.decide(l), nil },
	Apply:  applyToLoan,
}

// SelectionCommand is a Switch, an Observe or a Restore.
type SelectionCommand interface {
	decide(Loan) []domain.Event
}

// Selection is a model, as "provider/id", and a thinking level.
type Selection struct {
	Model    string `json:"model" log:"name"`
	Thinking string `json:"thinking" log:"name"`
}

func (s Selection) String() string { return fmt.Sprintf("%s (thinking %s)", s.Model, s.Thinking) }

// Loan is the chat's selection while Herald uses another.
type Loan struct {
	// Process is the one that switched. It is empty when nothing is owed.
	Process string `json:"process,omitempty"`
	// Owed is what the chat goes back to.
	Owed Selection `json:"owed,omitzero"`
	// Current is the selection as last seen.
	Current Selection `json:"current,omitzero"`
	// Forked says that a fork ended the loan. The fork was cut before the
	// selection was restored, so it is owed the same.
	Forked bool `json:"forked,omitempty"`
}

// Due returns what to select in place of now. A model that differs from the
// last one seen was chosen while Docket was not running, and stays.
func (l Loan) Due(now Selection) Selection {
	if now.Model != l.Current.Model {
		return Selection{Model: now.Model, Thinking: l.Owed.Thinking}
	}
	return l.Owed
}

// Switched is written before Herald changes the selection.
type Switched struct {
	From    Selection `json:"from"`
	To      Selection `json:"to"`
	Process string    `json:"process" log:"name"`
}

// Overridden is the person's own choice during a run, which outlasts it.
type Overridden struct {
	// Setting is "model" or "thinking".
	Setting string    `json:"setting" log:"name"`
	To      Selection `json:"to"`
}

// Restored is the selection that the chat got back.
type Restored struct {
	To Selection `json:"to"`
	// Forking says that the session was about to be forked.
	Forking bool `json:"forking,omitempty"`
}

// Type implements domain.Event.
func (Switched) Type() string { return "herald.model_switched" }

// Type implements domain.Event.
func (Overridden) Type() string { return "herald.model_overridden" }

// Type implements domain.Event.
func (Restored) Type() string { return "herald.model_restored" }

func (e Switched) String() string   { return fmt.Sprintf("switched from %s to %s", e.From, e.To) }
func (e Overridden) String() string { return fmt.Sprintf("the user chose %s", e.To) }
func (e Restored) String() string   { return fmt.Sprintf("restored %s", e.To) }

func applyToLoan(l Loan, event domain.Event) Loan {
	switch e := event.(type) {
	case Switched:
		return Loan{Process: e.Process, Owed: e.From, Current: e.To}
	case Overridden:
		l.Current = e.To
		if e.Setting == "model" {
			l.Owed.Model = e.To.Model
		} else {
			l.Owed.Thinking = e.To.Thinking
		}
		return l
	case Restored:
		if e.Forking {
			return Loan{Owed: l.Owed, Current: l.Current, Forked: true}
		}
	}
	return Loan{}
}

// Switch records Herald's change of selection.
type Switch Switched

func (c Switch) decide(l Loan) []domain.Event {
	if l.Process == "" && c.From == c.To || l.Process != "" && l.Current == c.To {
		return nil
	}
	return []domain.Event{Switched(c)}
}

// Observe notes a change that Herald did not make.
type Observe Overridden

func (c Observe) decide(l Loan) []domain.Event {
	// The agent reports the level that a new model brings with it before the model.
	newModel := c.To.Model != l.Current.Model
	if l.Process == "" || c.To == l.Current || newModel != (c.Setting == "model") {
		return nil
	}
	return []domain.Event{Overridden(c)}
}

// Restore records that the chat has its selection back.
type Restore Restored

func (c Restore) decide(l Loan) []domain.Event {
	if l.Process == "" {
		return nil
	}
	return []domain.Event{Restored(c)}
}
