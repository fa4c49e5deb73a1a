// Package step describes the acts that Docket performs on a repository or a
// forge, each bound to its content, and the events that record an attempt.
// Herald and PR flow share them.
package step

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
)

// Kind is what a step does. The linter finds each switch that lacks a new one.
type Kind string

// The kinds. Their values are a stored format.
const (
	KindCommit  Kind = "commit"
	KindRewrite Kind = "rewrite"
	KindPush    Kind = "push"
	KindRequest Kind = "request"
	KindUpdate  Kind = "update"
	KindReady   Kind = "ready"
	KindAnswer  Kind = "answer"
	KindMerge   Kind = "merge"
	KindDequeue Kind = "dequeue"

	KindAskReview Kind = "askReview"
	KindLabel     Kind = "label"
	KindRetarget  Kind = "retarget"
	KindResolve   Kind = "resolve"
	KindRerun     Kind = "rerun"

	KindCatchUp Kind = "catchUp"
	KindPull    Kind = "pull"
	KindDelete  Kind = "delete"
	KindReturn  Kind = "return"
)

// Step is one act. Exactly one field is set, and is stored under the name of
// its kind, so that kind and content cannot disagree.
type Step struct {
	Commit  *Commit  `json:"commit,omitempty"`
	Rewrite *Rewrite `json:"rewrite,omitempty"`
	Push    *Push    `json:"push,omitempty"`
	Request *Request `json:"request,omitempty"`
	Update  *Update  `json:"update,omitempty"`
	Ready   *Ready   `json:"ready,omitempty"`
	Answer  *Answer  `json:"answer,omitempty"`
	Merge   *Merge   `json:"merge,omitempty"`
	Dequeue *Dequeue `json:"dequeue,omitempty"`

	AskReview *AskReview `json:"askReview,omitempty"`
	Label     *Label     `json:"label,omitempty"`
	Retarget  *Retarget  `json:"retarget,omitempty"`
	Resolve   *Resolve   `json:"resolve,omitempty"`
	Rerun     *Rerun     `json:"rerun,omitempty"`

	CatchUp *CatchUp `json:"catchUp,omitempty"`
	Pull    *Pull    `json:"pull,omitempty"`
	Delete  *Delete  `json:"delete,omitempty"`
	Return  *Return  `json:"return,omitempty"`
}

// Kind returns the step's kind, or "" unless it has exactly one.
func (s Step) Kind() (kind Kind) {
	//exhaustive:enforce
	for candidate, set := range map[Kind]bool{
		KindCommit: s.Commit != nil, KindPush: s.Push != nil, KindRequest: s.Request != nil, KindUpdate: s.Update != nil,
		KindReady: s.Ready != nil, KindAnswer: s.Answer != nil, KindMerge: s.Merge != nil, KindDequeue: s.Dequeue != nil,
		KindAskReview: s.AskReview != nil, KindLabel: s.Label != nil, KindRetarget: s.Retarget != nil, KindResolve: s.Resolve != nil, KindRerun: s.Rerun != nil,
		KindCatchUp: s.CatchUp != nil, KindPull: s.Pull != nil, KindDelete: s.Delete != nil, KindReturn: s.Return != nil,
		KindRewrite: s.Rewrite != nil,
	} {
		if set && kind != "" {
			return ""
		} else if set {
			kind = candidate
		}
	}
	return kind
}

// ErrUnknownKind refuses a step that this release can neither show nor perform.
var ErrUnknownKind = domain.Refuse("unknown-step", "This kind of step is unknown. A newer Docket may have written it; upgrade to go on with it.")

// UnmarshalJSON refuses all but one known kind, so that no reader can take a
// newer release's step for something else.
func (s *Step) UnmarshalJSON(data []byte) error {
	type fields Step
	var kinds map[string]json.RawMessage
	if err := json.Unmarshal(data, &kinds); err != nil {
		return err
	}
	if err := json.Unmarshal(data, (*fields)(s)); err != nil {
		return err
	}
	if len(kinds) != 1 || s.Kind() == "" {
		return fmt.Errorf("step %q: %w", strings.Join(slices.Sorted(maps.Keys(kinds)), ", "), ErrUnknownKind)
	}
	return nil
}

// Request binds a pull or merge request, with its text as the forge will get it.
type Request struct {
	Repo change.Repo `json:"repo"`
	change.Proposal
	// Call describes the API call in one line.
	Call string `json:"call" log:"text"`
	// Existing is the open request for these branches, which is then used instead.
	Existing *change.Request `json:"existing,omitempty"`
}

// Commits returns a step for each commit.
func Commits(commits []Commit) []Step {
	steps := make([]Step, len(commits))
	for i := range commits {
		steps[i].Commit = &commits[i]
	}
	return steps
}

// String says in one inert line what the step does.
func (s Step) String() string { return domain.OneLine(s.describe()) }

func (s Step) describe() string {
	switch s.Kind() {
	case KindCommit:
		return "commit: " + s.Commit.Subject()
	case KindRewrite:
		return s.Rewrite.String()
	case KindPush:
		return fmt.Sprintf("push %s to %s/%s", domain.ShortID(s.Push.Commit), s.Push.Remote, s.Push.Branch)
	case KindRequest:
		return s.Request.Repo.Kind.Noun() + ": " + s.Request.Title
	case KindUpdate:
		return fmt.Sprintf("update the text of %s", s.Update.Request)
	case KindReady:
		return fmt.Sprintf("mark %s ready", s.Ready.Request)
	case KindAnswer:
		return fmt.Sprintf("answer comment %s of %s", s.Answer.Comment.ID, s.Answer.Request)
	case KindMerge:
		return fmt.Sprintf("merge %s at %s by %s%s: %s", s.Merge.Request, domain.ShortID(s.Merge.Head), s.Merge.Method, map[bool]string{true: ", as the user decided"}[s.Merge.Ordered], s.Merge.Why)
	case KindDequeue:
		return fmt.Sprintf("take %s out of the merge queue: %s", s.Dequeue.Request, s.Dequeue.Why)
	case KindAskReview:
		return fmt.Sprintf("ask %s for a review of %s", strings.Join(s.AskReview.Reviewers, ", "), s.AskReview.name())
	case KindLabel:
		return fmt.Sprintf("label %s: %s", s.Label.name(), strings.Join(s.Label.Labels, ", "))
	case KindRetarget:
		return fmt.Sprintf("change the target of %s to %s", s.Retarget.Request, s.Retarget.Target)
	case KindResolve:
		return fmt.Sprintf("resolve the thread of comment %s of %s", s.Resolve.Comment.ID, s.Resolve.Request)
	case KindCatchUp:
		return fmt.Sprintf("merge %s into %s/%s, and push that as %s", s.CatchUp.Target, s.CatchUp.Remote, s.CatchUp.Branch, domain.ShortID(s.CatchUp.Commit))
	case KindPull:
		return fmt.Sprintf("fast-forward %s to %s", s.Pull.Branch, domain.ShortID(s.Pull.To))
	case KindDelete:
		return fmt.Sprintf("delete %s/%s, which has merged", s.Delete.Remote, s.Delete.Branch)
	case KindReturn:
		return fmt.Sprintf("leave and delete %s, which has merged", s.Return.Branch)
	case KindRerun:
		return fmt.Sprintf("run %s again on %s of %s", strings.Join(s.Rerun.Names(), ", "), domain.ShortID(s.Rerun.Head), s.Rerun.Request)
	}
	return "a step of an unknown kind"
}
