package policy

import (
	"slices"

	"docket/domain"
)

// Rulebooks keeps a stream for each file of rules, so that the agent cannot
// write itself a rule: a loosening that appears during its calls is held back
// until the person accepts it.
var Rulebooks = domain.Machine[Rulebook, RulebookCommand]{
	Kind:   "rules",
	Events: domain.NewCatalog(RulesChanged{}, RulesAccepted{}),
	Decide: func(b Rulebook, c RulebookCommand) ([]domain.Event, error) { return c.decide(b), nil },
	Apply: func(b Rulebook, event domain.Event) Rulebook {
		if changed, ok := event.(RulesChanged); ok {
			return Rulebook(changed)
		}
		return Rulebook{Rules: b.Rules}
	},
}

// Rulebook is a file's rules as they were last seen.
type Rulebook struct {
	Rules []Rule    `json:"rules,omitempty"`
	Held  Loosening `json:"held,omitzero"`
}

// Loosening is the part of a change of rules that lets more through.
type Loosening struct {
	// Added allow, and Removed asked or blocked.
	Added   []Rule `json:"added,omitempty"`
	Removed []Rule `json:"removed,omitempty"`
}

// Empty reports whether nothing is loosened.
func (l Loosening) Empty() bool { return len(l.Added)+len(l.Removed) == 0 }

// Beside leaves out the removals that the rules still make up for.
func (l Loosening) Beside(rules []Rule) Loosening {
	return Loosening{Added: l.Added, Removed: without(l.Removed, rules)}
}

// Lines describes it, a rule to a line.
func (l Loosening) Lines() (lines []string) {
	for _, rule := range l.Added {
		lines = append(lines, "added: "+rule.String())
	}
	for _, rule := range l.Removed {
		lines = append(lines, "removed: "+rule.String())
	}
	return lines
}

// InForce returns the rules that count.
func (b Rulebook) InForce() []Rule { return union(without(b.Rules, b.Held.Added), b.Held.Removed) }

// Tightening returns those of the rules that ask or block.
func Tightening(rules []Rule) []Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return r.Verdict == Allow })
}

// RulebookCommand is SeeRules or AcceptRules.
type RulebookCommand interface{ decide(Rulebook) []domain.Event }

// SeeRules reports what the file holds now.
type SeeRules struct {
	Rules []Rule
	// ByAgent says that the agent may have made the change, if there is one.
	ByAgent bool
}

// After returns the rulebook as the report leaves it. What was held stays held
// through the person's own edits, for as long as it is in the file.
func (c SeeRules) After(b Rulebook) Rulebook {
	held := b.Held
	if c.ByAgent {
		added := without(c.Rules, b.InForce())
		held = Loosening{Added: without(added, Tightening(added)), Removed: Tightening(b.InForce())}
	}
	gone := without(held.Added, c.Rules)
	return Rulebook{Rules: c.Rules, Held: Loosening{Added: without(held.Added, gone), Removed: without(held.Removed, c.Rules)}}
}

func (c SeeRules) decide(b Rulebook) []domain.Event {
	if slices.EqualFunc(c.Rules, b.Rules, Rule.Equal) {
		return nil
	}
	return []domain.Event{RulesChanged(c.After(b))}
}

// AcceptRules is the person's yes to the loosening that they were shown.
type AcceptRules struct{ Shown Loosening }

func (c AcceptRules) decide(b Rulebook) []domain.Event {
	if b.Held.Empty() || !slices.Equal(b.Held.Lines(), c.Shown.Lines()) {
		return nil
	}
	return []domain.Event{RulesAccepted{c.Shown}}
}

// RulesChanged records a file's new rules, and what of them waits for a yes.
type RulesChanged Rulebook

// RulesAccepted records the yes to all that was held.
type RulesAccepted struct{ Loosening }

// Type implements domain.Event.
func (RulesChanged) Type() string { return "rules.changed" }

// Type implements domain.Event.
func (RulesAccepted) Type() string { return "rules.accepted" }

func (e RulesChanged) String() string {
	text := "the file now has " + domain.Count(len(e.Rules), "rule")
	if !e.Held.Empty() {
		text += "; held back, as the agent may have written it: " + domain.Some(e.Held.Lines(), 3)
	}
	return text
}

func (e RulesAccepted) String() string { return "the user accepted: " + domain.Some(e.Lines(), 3) }
