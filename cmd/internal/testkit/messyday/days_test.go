//go:build ship

package messyday

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"docket/cmd/internal/testkit"
)

var (
	days      = flag.Int("days", 4, "how many messy days to play")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first day; the others count up from it")
	tell      = flag.Bool("tell", false, "print the story of every day, and not only of those with a fault")
)

const clocked = "./cmd/internal/testkit/messyday/clocked"

func TestMessyDays(t *testing.T) {
	program, err := testkit.Build("clocked/docket", clocked)
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	var group errgroup.Group
	counts := map[string]int{}
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for seed := *firstSeed; seed < *firstSeed+uint64(*days); seed++ {
		group.Go(func() error {
			t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
				verdict := live(t, program, seed)
				if *tell || !verdict.satisfied() {
					t.Log(verdict.diary)
				}
				for _, f := range verdict.faults {
					t.Errorf("%s: %s\nRepeat it with -seed %d -days 1", f.broken, f.text, seed)
				}
				mu.Lock()
				defer mu.Unlock()
				for what, n := range verdict.counts {
					counts[what] += n
				}
			})
			return nil
		})
	}
	_ = group.Wait() // Each day fails by itself.
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d %s", counts[what], what)
	}
}
