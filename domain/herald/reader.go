package herald

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A text is read in the form that spaced gives it: each word is followed by a
// space, each clause by ", " and each sentence by ". ".
var (
	comma = phrases{","}
	pause = phrases{",", "."}
)

// token is a quotation within a sentence, a word or a run of punctuation.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(" [`\"][^`\"]*[`\"]|`[^`]*` " + `|[\pL\pN]+(['./_=-][\pL\pN]+)*|[^\pL\pN\t\r ]+`)
})

func spaced(reply string) string {
	plain := strings.NewReplacer("’", "'", "👎", ". no. ", "❌", ". no. ", "🛑", ". no. ").Replace(strings.ToLower(reply))
	var b strings.Builder
	mark := ""
	for _, piece := range token().FindAllString(plain, -1) {
		if strings.ContainsFunc(piece, isWordy) {
			if b.Len() > 0 {
				b.WriteString(mark)
			}
			b.WriteString(unstretched(strings.ReplaceAll(piece, " ", "_")) + " ")
			mark = ""
		} else if strings.ContainsAny(piece, ".!?\n") {
			mark = ". "
		} else {
			mark = cmp.Or(mark, ", ")
		}
	}
	return b.String() + ". "
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// unstretched shortens "nooo" and "hmmm" to the form that the tables have.
func unstretched(word string) string {
	for _, short := range []string{"noo", "um", "hm"} {
		if rest, ok := strings.CutPrefix(word, short); ok && strings.Trim(rest, short[len(short)-1:]) == "" {
			return short
		}
	}
	return word
}

// reading holds what is left of a text, for each way of having read up to here.
// It is empty if the text does not go as expected.
type reading []string

func (r reading) found() bool { return len(r) > 0 }

// ended reports whether one of the ways has read the whole text.
func (r reading) ended() bool { return slices.Contains(r, "") }

// then reads one phrase from any of the tables.
func (r reading) then(tables ...phrases) (next reading) {
	for _, phrase := range slices.Concat(tables...) {
		for _, text := range r {
			if rest, ok := cutPhrase(text, phrase); ok {
				next = append(next, rest)
			}
		}
	}
	return next
}

// maybe reads one phrase or none.
func (r reading) maybe(table phrases) reading { return slices.Concat(r, r.then(table)) }

// past reads any number of phrases, or none.
func (r reading) past(tables ...phrases) reading {
	return r.repeat(func(r reading) reading { return r.then(tables...) })
}

// pastWords reads any number of words, but none of those in stops.
func (r reading) pastWords(stops phrases) reading {
	return r.repeat(func(r reading) (next reading) {
		for _, text := range r {
			if word, rest, ok := strings.Cut(text, " "); ok && !slices.Contains(stops, word) {
				next = append(next, rest)
			}
		}
		return next
	})
}

// repeat reads a part any number of times, and each place only once.
func (r reading) repeat(part func(reading) reading) (all reading) {
	seen := map[int]bool{}
	for r.found() {
		known := len(all)
		for _, text := range r {
			if !seen[len(text)] {
				all, seen[len(text)] = append(all, text), true
			}
		}
		r = part(all[known:])
	}
	return all
}

// several reads a part once or more.
func (r reading) several(part func(reading) reading) reading { return part(r).repeat(part) }

func cutPhrase(text, phrase string) (rest string, ok bool) {
	for wanted := range strings.SplitSeq(phrase, " ") {
		var word string
		word, text, ok = strings.Cut(text, " ")
		if !ok || !fits(word, wanted) {
			return "", false
		}
	}
	return text, true
}

func fits(word, wanted string) bool {
	ending, wild := strings.CutPrefix(wanted, "_")
	if !wild {
		return word == wanted
	}
	stem, ok := strings.CutSuffix(word, ending)
	return ok && stem != "" && strings.Trim(stem, plainLetters) == ""
}

const plainLetters = "abcdefghijklmnopqrstuvwxyz0123456789_"

// mentions reports whether text holds one of the phrases, even as the end of a
// longer word, as "undo it" holds "do it".
func mentions(text string, table phrases) bool {
	return slices.ContainsFunc(table, func(phrase string) bool { return strings.Contains(text, phrase+" ") })
}
