package classify

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain"
)

// Summary says in a sentence or two what the acts do, and how often.
func Summary(acts []Act) string {
	const most = 6
	effects := Effects(acts)
	if len(effects) > most {
		effects = append(effects[:most], "makes "+domain.Count(len(effects)-most, "more change"))
	}
	text := "This command " + sentence(effects) + "."
	switch {
	case slices.ContainsFunc(acts, func(act Act) bool { return act.Repeats == Endless }):
		text += " It repeats in a loop, any number of times."
	case slices.ContainsFunc(acts, func(act Act) bool { return act.InLoop }):
		text += " It repeats in a loop."
	}
	return text
}

// Effects lists the acts' effects, each once with its number.
func Effects(acts []Act) (effects []string) {
	times, endless := map[string]int{}, map[string]bool{}
	for _, act := range acts {
		if times[act.Effect] == 0 {
			effects = append(effects, act.Effect)
		}
		times[act.Effect] += 1 + max(act.Repeats, 0)
		endless[act.Effect] = endless[act.Effect] || act.Repeats == Endless
	}
	for i, effect := range effects {
		effects[i] = domain.OneLine(effect)
		if times[effect] > 1 && !endless[effect] {
			effects[i] += fmt.Sprintf(" (up to %d times)", times[effect])
		}
	}
	return effects
}

func sentence(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
