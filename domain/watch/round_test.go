package watch_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/domain/change"
	"docket/domain/poll"
	"docket/domain/watch"
)

// Each process follows a number of its own, and comes back when the round that it read ends.
func TestProcessesFallIntoStep(t *testing.T) {
	const interval = 30 * time.Second
	rapid.Check(t, func(t *rapid.T) {
		var due []time.Time
		for _, second := range rapid.SliceOfN(rapid.IntRange(0, 40), 2, 5).Draw(t, "joins") {
			due = append(due, start.Add(time.Duration(second)*time.Second))
		}
		var round watch.Round
		settled := slices.MaxFunc(due, time.Time.Compare).Add(interval)
		for range 40 {
			now := slices.MinFunc(due, time.Time.Compare)
			process := slices.Index(due, now)
			numbers := []int{process}
			answered := round.Answers(numbers, start, now)
			if round = round.Want(numbers); !answered {
				if now.After(settled) && now.Before(round.Next) {
					t.Fatalf("after %v, the round had dropped %d: %+v", now.Sub(start), process, round)
				}
				found := map[int]change.Request{}
				for _, number := range round.Wanted {
					found[number] = change.Request{State: change.Open}
				}
				pace := poll.Pace{Now: now, Interval: interval, Chance: rapid.Float64Range(0, 0.99).Draw(t, "chance")}
				round = round.Then(round.Wanted, found, pace).Want(numbers)
			}
			due[process] = round.Next
		}
	})
}

func TestARoundDropsWhatNobodyFollows(t *testing.T) {
	round := watch.Round{}.Want([]int{1, 2})
	open := map[int]change.Request{1: {State: change.Open}, 2: {State: change.Open}}
	for _, second := range []time.Duration{0, 1, 31, 61} {
		round = round.Then(round.Wanted, open, poll.Pace{Now: start.Add(second * time.Second), Interval: 30 * time.Second}).Want([]int{1})
	}
	if !slices.Equal(round.Covers, []int{1}) {
		t.Errorf("it covers %v", round.Covers)
	}
}
