package secret

import "strings"

// locate finds values in text that may spell them with the shell's quotes.
func locate(text string, values []string) (found []finding) {
	// Beyond this the search would take too long, so all of the text goes.
	const mostWork = 1 << 27
	if len(values)*len(text) > mostWork {
		return []finding{{span: span{0, len(text)}}}
	}
	for _, value := range values {
		for first := range occurrences(text, value[:1]) {
			at := span{first.start, spelledUntil(text, first.start, value)}
			if at.end > at.start && (len(value) >= shortest || standsAlone(text, at)) {
				found = append(found, finding{span: at})
			}
		}
	}
	return found
}

// spelledUntil returns where value ends if text has it at that offset, and otherwise 0.
func spelledUntil(text string, at int, value string) int {
	for i := 0; i < len(value); at++ {
		if at == len(text) || text[at] != value[i] && strings.IndexByte(`'"\`, text[at]) < 0 {
			return 0
		} else if text[at] == value[i] {
			i++
		}
	}
	return at
}

// standsAlone reports whether a span is a whole word, or is attached to a short option.
func standsAlone(text string, at span) bool {
	return !isAlphanumeric(byteAt(text, at.end)) && (!isAlphanumeric(byteAt(text, at.start-1)) || byteAt(text, wordAround(text, at.start).start) == '-')
}
