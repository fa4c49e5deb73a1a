// Package phrase reads what people write by tables of phrases, with no model.
package phrase

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Table holds alternatives, in lower case. In a phrase, "_" stands for any plain
// word and "_ing" for one with that ending.
type Table []string

// List returns the table of the phrases between the commas.
func List(list string) (all Table) {
	for phrase := range strings.SplitSeq(list, ",") {
		all = append(all, strings.TrimSpace(phrase))
	}
	return all
}

var (
	// Comma ends a clause.
	Comma = Table{","}
	// Pause ends a clause or a sentence.
	Pause = Table{",", "."}
	// Filler says nothing.
	Filler = List(`please, pls, actually, oh, um, uh, hm, well, hell, god, ok, okay, yeah, yes, just, sorry,
		thanks, thank you, danke, merci, i mean, i think, i said, whatever`)
)

// token is a quotation within a sentence, a word or a run of punctuation.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(" [`\"][^`\"]*[`\"]|`[^`]*` " + `|[\pL\pN]+(['./_=-][\pL\pN]+)*|[^\pL\pN\t\r ]+`)
})

// Spaced returns a text in the form in which it is read: each word is followed by
// a space, each clause by ", " and each sentence by ". ".
func Spaced(reply string) string {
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
