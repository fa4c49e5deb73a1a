package step

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"docket/domain/change"
)

// Wish is how a request should be. What it leaves empty stays as it is.
type Wish struct {
	Title, Description string
	Reviewers, Labels  []string
}

// Edits returns the steps that bring a request there. For one that the step
// before them opens, now has only its repository.
func (w Wish) Edits(now change.Snapshot) (steps []Step) {
	on := Subject{Request: now.Ref}
	update := Update{Subject: on, Title: unlessSame(w.Title, now.Title), Description: unlessSame(w.Description, now.Description)}
	if update.Title+update.Description != "" {
		update.OldTitle, update.Replaces = now.Title, TextOf(now)
		steps = append(steps, Step{Update: &update})
	}
	labelled := func(name string) bool { return hasName(now.Labels, name) }
	if labels := slices.DeleteFunc(names(w.Labels, ""), labelled); len(labels) > 0 {
		steps = append(steps, Step{Label: &Label{Subject: on, Labels: labels}})
	}
	awaited := func(name string) bool {
		return slices.ContainsFunc(now.Awaited, func(r change.ReviewRequest) bool { return r.Asks(name) })
	}
	if reviewers := slices.DeleteFunc(names(w.Reviewers, "@"), awaited); len(reviewers) > 0 {
		steps = append(steps, Step{AskReview: &AskReview{Subject: on, Reviewers: reviewers}})
	}
	return steps
}

// WishOf returns what the steps ask of a request.
func WishOf(steps []Step) (w Wish) {
	for _, s := range steps {
		switch {
		case s.Request != nil && s.Request.Existing == nil:
			w.Title, w.Description = s.Request.Title, s.Request.Description
		case s.Update != nil:
			w.Title, w.Description = s.Update.Title, s.Update.Description
		case s.Label != nil:
			w.Labels = s.Label.Labels
		case s.AskReview != nil:
			w.Reviewers = s.AskReview.Reviewers
		}
	}
	return w
}

// TextOf returns a digest of a request's title and description.
func TextOf(read change.Snapshot) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(read.Title+"\x00"+CleanMessage(read.Description))))
}

func unlessSame(wished, now string) string {
	if tidy := CleanMessage(wished); tidy == "" || tidy == CleanMessage(now) {
		return ""
	}
	return wished
}

func names(given []string, prefix string) (distinct []string) {
	for _, name := range given {
		if name = strings.TrimPrefix(strings.TrimSpace(name), prefix); name != "" && !hasName(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	return distinct
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// RequestIn returns the step that opens a request or takes up the open one, or nil.
func RequestIn(steps []Step) *Request {
	if i := slices.IndexFunc(steps, func(s Step) bool { return s.Request != nil }); i >= 0 {
		return steps[i].Request
	}
	return nil
}

// PushIn returns the step that pushes, or nil.
func PushIn(steps []Step) *Push {
	if i := slices.IndexFunc(steps, func(s Step) bool { return s.Push != nil }); i >= 0 {
		return steps[i].Push
	}
	return nil
}

// Addressed returns the current step, with the number of the request that an earlier step has opened.
func (s Sequence) Addressed() Step {
	current := s.Current()
	opened := slices.IndexFunc(s.Results, func(f Finished) bool { return f.Request != nil })
	if opened < 0 {
		return current
	}
	switch on := (Subject{Request: s.Results[opened].Request.Ref}); {
	case current.Label != nil && current.Label.Request.Number == 0:
		current.Label = &Label{Subject: on, Labels: current.Label.Labels}
	case current.AskReview != nil && current.AskReview.Request.Number == 0:
		current.AskReview = &AskReview{Subject: on, Reviewers: current.AskReview.Reviewers}
	}
	return current
}
