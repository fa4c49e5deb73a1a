package gitlab

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	api "gitlab.com/gitlab-org/api/client-go"

	"docket/domain/change"
)

// reviewersNote is the whole of a system note about reviewers. Other notes quote
// commit subjects and titles, which may hold the same words.
var reviewersNote = sync.OnceValue(func() *regexp.Regexp {
	const names = `(@\S+(?:,? (?:and )?@\S+)*)`
	return regexp.MustCompile(`^(?:requested review from ` + names + `)?(?: and )?(?:removed review request for ` + names + `)?$`)
})

// reviewerChanges returns the logins that a system note adds as reviewers, and those it removes.
func reviewerChanges(note *api.Note) (added, removed []string) {
	match := reviewersNote().FindStringSubmatch(note.Body)
	if match == nil {
		return nil, nil
	}
	return logins(match[1]), logins(match[2])
}

func logins(sentence string) (found []string) {
	for word := range strings.FieldsSeq(sentence) {
		if login, ok := strings.CutPrefix(strings.TrimSuffix(word, ","), "@"); ok {
			found = append(found, login)
		}
	}
	return found
}

// awaited returns the reviewers who have given no verdict since they were asked.
func awaited(reviewers []*api.MergeRequestReviewer, history []*api.Note, reviews []change.Review) (requests []change.ReviewRequest) {
	for _, reviewer := range reviewers {
		if reviewer.State != "unreviewed" && reviewer.State != "review_started" {
			continue
		}
		request := change.ReviewRequest{Reviewer: user(reviewer.User), Time: when(reviewer.CreatedAt)}
		for _, note := range history {
			if added, _ := reviewerChanges(note); slices.Contains(added, request.Reviewer.Login) {
				request.By, request.Time = author(note), when(note.CreatedAt)
			}
		}
		if !slices.ContainsFunc(reviews, func(r change.Review) bool { return r.Author == request.Reviewer && r.Time.After(request.Time) }) {
			requests = append(requests, request)
		}
	}
	return requests
}
