package herald

import (
	"fmt"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

// Started opens a run.
type Started struct {
	Mode    Mode   `json:"mode"`
	Stage   Stage  `json:"stage"`
	Process string `json:"process" log:"name"`
	// Resumes is the run whose remaining work this one offers again.
	Resumes string `json:"resumes,omitempty" log:"name"`
	// Light says that the model began it, by proposing.
	Light bool `json:"light,omitempty"`
	// Clone is the git folder that keeps its objects, if the working tree is a linked one.
	Clone string `json:"clone,omitempty" log:"name"`
}

// Proposed replaces the run's proposal, and with it any approval.
type Proposed struct {
	ID    string      `json:"id" log:"name"`
	Steps []step.Step `json:"steps"`
	// Left lists the first of the LeftCount paths that keep uncommitted changes.
	Left      []domain.Path `json:"left,omitempty"`
	LeftCount int           `json:"leftCount,omitempty"`
	// Reason is set when Docket made the proposal rather than the model.
	Reason string `json:"reason,omitempty" log:"text"`
	// Untried says why hooks that could have run before the proposal have not.
	Untried string `json:"untried,omitempty" log:"text"`
}

// Stage returns the stage that the steps belong to.
func (e Proposed) Stage() Stage { return stageOf(e.Steps[0]) }

// stageOf returns "" for a step that Herald does not take.
func stageOf(s step.Step) Stage {
	switch s.Kind() {
	case step.KindCommit, step.KindRewrite:
		return CommitStage
	case step.KindPush, step.KindRequest, step.KindUpdate, step.KindAskReview, step.KindLabel:
		return RequestStage
	case step.KindReady, step.KindAnswer, step.KindMerge, step.KindDequeue:
	case step.KindRetarget, step.KindResolve, step.KindRerun,
		step.KindCatchUp, step.KindPull, step.KindDelete, step.KindReturn:
	}
	return ""
}

// Replied is input that came while a proposal was pending.
type Replied struct {
	Proposal string `json:"proposal" log:"name"`
	Text     string `json:"text" log:"text"`
	Source   string `json:"source" log:"name"`
	// Barred says why it cannot approve, whatever its words.
	Barred string `json:"barred,omitempty" log:"name"`
	// Objects says that it is an unmistakable refusal or condition.
	Objects bool `json:"objects,omitempty"`
	// Withdraws says that it ends a live approval.
	Withdraws bool `json:"withdraws,omitempty"`
}

// Assessment is the model's reading of a reply.
type Assessment string

// Only Approval can approve.
const (
	Approval    Assessment = "unconditional-approval"
	Denial      Assessment = "denial"
	Conditional Assessment = "conditional"
	Unclear     Assessment = "unclear"
)

// Reported is the model's reading of the latest reply.
type Reported struct {
	Proposal   string     `json:"proposal" log:"name"`
	Words      string     `json:"words" log:"text"`
	Assessment Assessment `json:"assessment"`
	// Barred says why the reply cannot approve, whatever the model reads in it.
	Barred string `json:"barred,omitempty" log:"name"`
}

// Judge is who found that a reply approves.
type Judge string

// The rule reads a plain yes, and the model everything else.
const (
	ByRule  Judge = "rule"
	ByModel Judge = "model"
	// ByDialog is for an option that the user chose, which needs no reading.
	ByDialog Judge = "dialog"
)

// Approved allows one attempt of each remaining step of the proposal.
type Approved struct {
	Proposal string `json:"proposal" log:"name"`
	Words    string `json:"words" log:"text"`
	Judge    Judge  `json:"judge"`
}

// Outcome is how a run ended.
type Outcome string

// Interrupted covers a reload, a change of session and a crash.
const (
	Completed   Outcome = "completed"
	Failed      Outcome = "failed"
	Cancelled   Outcome = "cancelled"
	Interrupted Outcome = "interrupted"
)

// Ended closes a run. It undoes nothing.
type Ended struct {
	Outcome Outcome `json:"outcome"`
	Summary string  `json:"summary,omitempty" log:"text"`
}

// Type implements domain.Event.
func (Started) Type() string { return "herald.started" }

// Type implements domain.Event.
func (Proposed) Type() string { return "herald.proposed" }

// Type implements domain.Event.
func (Replied) Type() string { return "herald.replied" }

// Type implements domain.Event.
func (Reported) Type() string { return "herald.reported" }

// Type implements domain.Event.
func (Approved) Type() string { return "herald.approved" }

// Type implements domain.Event.
func (Ended) Type() string { return "herald.ended" }

func (e Started) String() string {
	if e.Light {
		return "Herald started with the model's proposal"
	} else if e.Resumes != "" {
		return fmt.Sprintf("Herald resumed %s in %s mode", e.Resumes, e.Mode)
	}
	return fmt.Sprintf("Herald started in %s mode", e.Mode)
}

func (e Proposed) String() string {
	return e.ID + " proposes " + domain.Some(e.Steps, 3)
}

func (e Replied) String() string {
	text := "reply " + domain.Quote(e.Text)
	if e.Withdraws {
		text += " withdraws the approval"
	}
	return text + barred(e.Barred)
}

func (e Reported) String() string {
	return fmt.Sprintf("the model read %s as %s", domain.Quote(e.Words), e.Assessment) + barred(e.Barred)
}

func barred(reason string) string {
	if reason == "" {
		return ""
	}
	return " (cannot approve: " + reason + ")"
}

func (e Approved) String() string {
	if e.Judge == ByDialog {
		return fmt.Sprintf("%s approved with %s in the dialog", e.Proposal, domain.Quote(e.Words))
	}
	return fmt.Sprintf("%s approved with %s, judged by the %s", e.Proposal, domain.Quote(e.Words), e.Judge)
}

func (e Ended) String() string {
	return strings.TrimSuffix(fmt.Sprintf("Herald %s: %s", e.Outcome, e.Summary), ": ")
}
