package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"docket/domain/change"
	"docket/forge"
)

const (
	maxPages = 200
	maxItems = 10_000
)

// checkList refuses the lists that client libraries cannot take: they panic on
// a null, and spend a kilobyte on each item however short it is.
func checkList(body []byte) error {
	var items []*struct{}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		return nil
	}
	_ = json.Unmarshal(body, &items) // The client reports anything else that is wrong.
	if len(items) > maxItems {
		return fmt.Errorf("the reply is over the limit of %d items", maxItems)
	} else if slices.Contains(items, nil) {
		return errors.New("its reply makes no sense: a list has an empty place")
	}
	return nil
}

// Pager returns one page of a list, counting from 1, and whether more follow.
type Pager[T any] func(page int) (items []T, more bool, err error)

// All returns every item of a list. A list that was cut short could hide a
// request for changes, so one that is too long is an error.
func All[T any](c *Conn, list Pager[T]) ([]T, error) {
	var all []T
	for page := 1; page <= maxPages; page++ {
		items, more, err := list(page)
		all = append(all, items...)
		if err != nil || !more {
			return all, err
		}
	}
	return nil, c.Fail(forge.ErrRefused, fmt.Sprintf("a list is over the limit of %d pages", maxPages))
}

// Poll finds requests on a forge that cannot list them by number. It reads
// pages of open requests while that has cost less than asking for the missing
// ones singly would, so it never makes more than twice the calls it has to.
func Poll(numbers []int, open Pager[change.Request], get func(int) (change.Request, error)) (map[int]change.Request, error) {
	found, missing := make(map[int]change.Request, len(numbers)), make(map[int]bool, len(numbers))
	for _, number := range numbers {
		missing[number] = true
	}
	pages := 0
	for more := true; more && len(missing) > pages+1; {
		pages++
		requests, next, err := open(pages)
		if err != nil {
			return nil, err
		}
		for _, request := range requests {
			if number := request.Ref.Number; missing[number] {
				found[number] = request
				delete(missing, number)
			}
		}
		more = next
	}
	for _, number := range slices.Sorted(maps.Keys(missing)) {
		if request, err := get(number); err == nil {
			found[number] = request
		} else if !errors.Is(err, forge.ErrNotFound) {
			return nil, err
		}
	}
	if len(found) == 0 && len(missing) > 0 && pages == 0 {
		// Tell a missing request from a missing repository.
		if _, _, err := open(1); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Pause waits for d, or until ctx ends.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// maxHeld is how many commits Holding asks about. Those that a branch took from
// another are its oldest.
const maxHeld = 50

// Holding gathers, lowest number first, the open requests among those that
// holders gives for each commit.
func Holding(commits []string, holders func(commit string) ([]change.Request, error)) (overlaps []change.Overlap, _ error) {
	found := map[int]change.Overlap{}
	for _, commit := range commits[:min(len(commits), maxHeld)] {
		requests, err := holders(commit)
		// A commit that has not been pushed is a 404, or on GitHub a 422.
		if err != nil && !errors.Is(err, forge.ErrNotFound) && Status(err) != http.StatusUnprocessableEntity {
			return nil, err
		}
		for _, r := range requests {
			if r.State == change.Open {
				found[r.Ref.Number] = change.Overlap{Request: r, Commits: append(found[r.Ref.Number].Commits, commit)}
			}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(found)) {
		overlaps = append(overlaps, found[number])
	}
	return overlaps, nil
}
