package lineage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"docket/domain/lineage"
)

func TestSquashesFindsRunsAndFixupsAndNothingElse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var history []lineage.Print
	for i := range 300 {
		history = append(history, lineage.Print{Commit: fmt.Sprint(i), Parent: fmt.Sprint(i - 1), Sum: random.Uint64()})
	}
	for round := range 200 {
		start := random.IntN(200)
		parts := history[start : start+2+random.IntN(99)]
		if round%2 == 0 {
			parts = []lineage.Print{history[start], history[start+1+random.IntN(3)], history[start+4+random.IntN(4)]}
		}
		squash := lineage.Print{Commit: "squash"}
		for _, part := range parts {
			squash.Sum += part.Sum
		}
		found := lineage.Squashes([]lineage.Print{squash, {Commit: "other", Sum: squash.Sum + 1}, {Commit: "empty"}}, history)
		if len(found) != 1 || !slices.Equal(lineage.IDs(found["squash"]), lineage.IDs(parts)) {
			t.Fatalf("a squash of %v gave %v", lineage.IDs(parts), found)
		}
	}
}
