package lineage

import (
	"math/bits"
	"slices"
)

const (
	// longestRun is how many commits in a row a squash is found to hold, and
	// widestPick among how many it may also have picked some, as a fixup does.
	longestRun = 100
	widestPick = 8
)

// Squashes finds, for each wanted print, the two or more commits that add up to
// it, oldest first. Each history lists one working tree's commits as they were made.
func Squashes(wanted []Print, histories ...[]Print) map[string][]Print {
	sums := map[uint64][]Print{}
	for _, p := range wanted {
		sums[p.Sum] = nil
	}
	delete(sums, 0)
	for _, history := range histories {
		history = slices.DeleteFunc(slices.Clone(history), func(p Print) bool { return p.Sum == 0 })
		earlier, line := predecessors(history), []Print{}
		for i := range history {
			line = line[:0]
			for at := i; at >= 0 && len(line) < longestRun; at = earlier[at] {
				line = append(line, history[at])
			}
			findRuns(line, sums)
			findPicks(line[:min(len(line), widestPick)], sums)
		}
	}
	found := map[string][]Print{}
	for _, p := range wanted {
		if parts := sums[p.Sum]; parts != nil {
			found[p.Commit] = parts
		}
	}
	return found
}

// predecessors gives each commit's parent or, where a rewrite that nobody saw has
// broken the line, the one made before it.
func predecessors(history []Print) []int {
	earlier, index := make([]int, len(history)), map[string]int{}
	for i, p := range history {
		earlier[i] = i - 1
		if parent, known := index[p.Parent]; known {
			earlier[i] = parent
		}
		index[p.Commit] = i
	}
	return earlier
}

// findRuns and findPicks try the parts that begin with the first of a line, which is newest first.
func findRuns(line []Print, sums map[uint64][]Print) {
	sum := line[0].Sum
	for i := 1; i < len(line); i++ {
		sum += line[i].Sum
		if parts, wanted := sums[sum]; wanted && parts == nil {
			sums[sum] = slices.Clone(line[:i+1])
			slices.Reverse(sums[sum])
		}
	}
}

func findPicks(line []Print, sums map[uint64][]Print) {
	var totals [1 << (widestPick - 1)]uint64
	totals[0] = line[0].Sum
	for pick := uint(1); pick < 1<<(len(line)-1); pick++ {
		sum := totals[pick&(pick-1)] + line[1+bits.TrailingZeros(pick)].Sum
		totals[pick] = sum
		if parts, wanted := sums[sum]; !wanted || parts != nil {
			continue
		}
		for i, p := range slices.Backward(line) {
			if i == 0 || pick&(1<<(i-1)) != 0 {
				sums[sum] = append(sums[sum], p)
			}
		}
	}
}

// Pair says which of the commits that left a branch each new one replaces.
// Both lists are oldest first.
func Pair(made, gone []Print) []Print {
	made, squashes := slices.Clone(made), Squashes(made, gone)
	for i, p := range made {
		// One that the same command made and then replaced is in both lists.
		gone := gone
		if at := slices.IndexFunc(gone, func(old Print) bool { return old.Commit == p.Commit }); at >= 0 {
			gone = gone[:at]
		}
		parts := firstOf(gone, func(old Print) bool { return p.Patch != "" && p.Equals(old) })
		if parts == nil {
			parts = squashes[p.Commit]
		}
		made[i].Replayed = parts != nil
		if parts == nil {
			parts = Resembling(p, gone)
		}
		made[i].Replaces = IDs(parts)
	}
	return made
}

// Resembling returns the one among the old commits that p resembles most, or none.
func Resembling(p Print, old []Print) []Print {
	if titled := firstOf(old, func(o Print) bool { return p.Resembles(o) && p.Heading == o.Heading }); titled != nil {
		return titled
	}
	return firstOf(old, p.Resembles)
}

func firstOf(prints []Print, fits func(Print) bool) []Print {
	if i := slices.IndexFunc(prints, fits); i >= 0 {
		return prints[i : i+1]
	}
	return nil
}

// IDs returns those of the prints' commits.
func IDs(prints []Print) (ids []string) {
	for _, p := range prints {
		ids = append(ids, p.Commit)
	}
	return ids
}
