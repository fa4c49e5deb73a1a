package prflow

import (
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
)

// Switched is the user turning the flow on or off for the session.
type Switched struct {
	On bool `json:"on"`
}

// Declined is a grant that was not given. Nobody is asked again until the flow
// is switched on anew, unless it was only Unanswered.
type Declined struct {
	Why        string `json:"why" log:"text"`
	Unanswered bool   `json:"unanswered,omitempty"`
}

// Granted begins a flow. It allows commits and fast-forward pushes on Branch,
// work on its request and, with Settings.AutoMerge, a merge through the gate.
type Granted struct {
	// By is "dialog" or "flag".
	By string `json:"by" log:"name"`
	// Session is the one in which it was given. The first release's grants name none.
	Session string `json:"session,omitempty" log:"name"`
	// Top is the top folder of the working tree.
	Top    string `json:"top" log:"name"`
	Branch string `json:"branch" log:"name"`
	// Remote is pushed to, at URLs.
	Remote string   `json:"remote" log:"name"`
	URLs   []string `json:"urls" log:"name"`
	// Sources are the URLs from which Target may be fetched and merged in.
	Sources []string `json:"sources,omitempty" log:"name"`
	// Repo takes the request, for merging into Target.
	Repo   change.Repo `json:"repo"`
	Target string      `json:"target" log:"name"`
	// Below lists the requests that it stands on, nearest first, so Target is the branch of the
	// first. Into is where they go. The grant lets it follow them there as they merge.
	Below []Lower `json:"below,omitempty"`
	Into  string  `json:"into,omitempty" log:"name"`
	// Start is the commit that was checked out or, if Fresh, the tip of Target.
	Start string `json:"start" log:"name"`
	// Fresh says that the branch that was checked out has merged, and is left behind.
	Fresh bool `json:"fresh,omitempty"`
	// Existing says that Branch had an open request before the change.
	Existing bool     `json:"existing,omitempty"`
	Settings Settings `json:"settings"`
	// CleanUp says that Docket makes Branch. Once that has merged, it may delete both copies and return to Target.
	CleanUp bool `json:"cleanUp,omitempty"`
	// Message is that of the first commit, unless the agent gives one.
	Message string `json:"message,omitempty" log:"text"`
	// Owner is that request's author, if it is somebody else. Only commits and pushes are then allowed.
	Owner string `json:"owner,omitempty" log:"name"`
	// Journaled says that the journal has seen all of the agent's work. A grant from
	// before the journal has instead, in Earlier, the edits that were there before the session.
	Journaled bool  `json:"journaled,omitempty"`
	Earlier   Edits `json:"earlier,omitempty"`
	// Clone is the git folder that keeps its objects, if the working tree is a linked one.
	Clone string `json:"clone,omitempty" log:"name"`
}

// MayHaveMissed reports whether changes to a file that the journal did not see may be the agent's all the same.
func (g Granted) MayHaveMissed(file domain.Path) bool {
	_, earlier := g.Earlier[file.Key()]
	return !g.Journaled && !earlier
}

// Edits is keyed by domain.Path.Key, because JSON would spoil other keys.
type Edits map[string]Edit

// Edit is an uncommitted change to a file.
type Edit struct {
	Fingerprint string `json:"fingerprint" log:"name"`
	// From and To are the file's blobs without and with the change, if it has both.
	From string `json:"from,omitempty" log:"name"`
	To   string `json:"to,omitempty" log:"name"`
}

// Configured is a change of settings, given on a resume or on switching the flow on again.
type Configured struct {
	Settings Settings `json:"settings"`
}

// Planned is a use of the grant: the steps that are about to be attempted.
type Planned struct {
	Proposal string      `json:"proposal" log:"name"`
	Steps    []step.Step `json:"steps"`
}

// Held keeps the request from merging until the user lifts it.
type Held struct {
	// By is "command", "chat" or "agent".
	By  string `json:"by" log:"name"`
	Why string `json:"why,omitempty" log:"text"`
}

// Released lifts the hold.
type Released struct {
	// By is "command" or "chat", and Words what the user typed in the chat. It is
	// "flow" when a session's hold has passed to the flow that it was meant for.
	By    string `json:"by" log:"name"`
	Words string `json:"words,omitempty" log:"text"`
}

// Ordered is the user's decision to merge a head, whatever held it.
type Ordered struct {
	Head    string   `json:"head" log:"name"`
	Target  string   `json:"target" log:"name"`
	Despite []Reason `json:"despite,omitempty"`
}

// HandedOver leaves the next move to the user. Unless one of its reasons
// lasts, the flow still merges once they are gone.
type HandedOver struct {
	Reasons []Reason `json:"reasons"`
}

// Reported is a batch of news, recorded before it goes into the outbox.
type Reported struct {
	// Number counts the stream's reports from 1.
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	// Text is Markdown, with all that other people wrote fenced.
	Text string `json:"text" log:"text"`
	// Wake says that there is work in it for the agent.
	Wake bool `json:"wake,omitempty"`
}

// Relayed says that the reports up to Number are in the outbox.
type Relayed struct {
	Number int `json:"number"`
}

// Ending is why a flow ended.
type Ending string

// The endings.
const (
	Merged      Ending = "merged"
	Closed      Ending = "closed"
	SwitchedOff Ending = "switched-off"
	Expired     Ending = "expired"
)

// Ended ends a flow and its grant.
type Ended struct {
	Why Ending `json:"why"`
	// Commit is the merge or squash commit, if the forge has named it.
	Commit string `json:"commit,omitempty" log:"name"`
	// Time is the forge's, for a request that was found merged or closed.
	Time time.Time `json:"time,omitzero"`
}

// Type implements domain.Event.
func (Switched) Type() string { return "prflow.switched" }

// Type implements domain.Event.
func (Declined) Type() string { return "prflow.declined" }

// Type implements domain.Event.
func (Granted) Type() string { return "prflow.granted" }

// Type implements domain.Event.
func (Configured) Type() string { return "prflow.configured" }

// Type implements domain.Event.
func (Planned) Type() string { return "prflow.planned" }

// Type implements domain.Event.
func (Held) Type() string { return "prflow.held" }

// Type implements domain.Event.
func (Released) Type() string { return "prflow.released" }

// Type implements domain.Event.
func (Ordered) Type() string { return "prflow.ordered" }

// Type implements domain.Event.
func (HandedOver) Type() string { return "prflow.handed_over" }

// Type implements domain.Event.
func (Reported) Type() string { return "prflow.reported" }

// Type implements domain.Event.
func (Relayed) Type() string { return "prflow.relayed" }

// Type implements domain.Event.
func (Ended) Type() string { return "prflow.ended" }
