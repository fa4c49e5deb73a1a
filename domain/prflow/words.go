package prflow

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"docket/domain/phrase"
)

// Stance is what plain words say about merging. It is read by rule, so that no
// model's report can change it.
type Stance string

// The stances.
const (
	Neutral Stance = "neutral"
	NotYet  Stance = "not-yet"
	GoAhead Stance = "go-ahead"
)

// StanceOfComment reads a comment on a request.
func StanceOfComment(body string) Stance {
	w := wordingOf(body)
	opening := w.clauses.Past(suggesting, phrase.Filler)
	held := opening.Then(bareHold).Then(phrase.Pause, circumstance).Found() || opening.Then(waitingFor).Found()
	return w.stance(held, w.clauses.Past(lead, phrase.Filler).Then(goAhead))
}

// StanceOfChat reads what the user has typed to the agent, which counts only if it names merging.
func StanceOfChat(text string) Stance {
	w := wordingOf(text)
	if (phrase.Reading{w.spaced}).Then(asking).Found() && strings.HasSuffix(w.text, "?") {
		return Neutral
	}
	return w.stance(false, nil)
}

// wording is a text, with a reading from each of its words and each of its clauses.
type wording struct {
	text, spaced   string
	words, clauses phrase.Reading
}

func wordingOf(text string) wording {
	const readable = 8 << 10 // from either end: what is between is something pasted
	text = ownWords(text)
	if len(text) > 2*readable {
		text = text[:readable] + "\n" + text[len(text)-readable:]
	}
	spaced := withoutIdioms(phrase.Spaced(text))
	words := phrase.Reading{spaced}.PastWords(nil)
	return wording{text, spaced, words, append(words.Then(phrase.Pause), spaced)}
}

func withoutIdioms(text string) string {
	return phrase.Rewrite(text, func(r phrase.Reading) (string, phrase.Reading) {
		return "anyway ", append(r.Then(idiom), r.Then(unbothered).Then(stopping)...)
	})
}

var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|\s)@[\w.-]+`) })

// ownWords leaves out quotations, blocks of code, mentions and Markdown's emphasis.
func ownWords(text string) string {
	var own []string
	fenced := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1:
			fenced = !fenced
		case !fenced && !strings.HasPrefix(line, ">"):
			own = append(own, line)
		}
	}
	text = mention().ReplaceAllString(strings.Join(own, "\n"), "$1")
	return strings.NewReplacer("*", "", "`", "", " _", " ", "_ ", " ", "\u00a0", " ").Replace(text)
}

// stance takes what else the caller has found: a hold, and the readings of a go-ahead.
func (w wording) stance(held bool, consent phrase.Reading) Stance {
	opening := w.clauses.Past(lead, phrase.Filler)
	consent = slices.Concat(consent, opening.Then(liftingHold), opening.Then(permitting).Past(permitting).Then(merging).Maybe(theRequest),
		phrase.Reading{w.spaced}.Past(lead, phrase.Filler, phrase.Pause).Then(mergeIt))
	switch {
	case held || w.asksNotToMerge():
		return NotYet
	case consent.Past(trail, phrase.Filler).Then(phrase.Pause).Found() && !w.words.Then(reservation).Found() && !strings.ContainsAny(w.text, "?？"):
		return GoAhead
	}
	return Neutral
}

func (w wording) asksNotToMerge() bool {
	aboutRequest := func(r phrase.Reading) bool {
		return r.Then(merging).Maybe(theRequest).Then(phrase.Pause, circumstance).Found()
	}
	return aboutRequest(w.words.Then(negation, delay).Past(linking, theRequest).Maybe(aside)) ||
		aboutRequest(w.words.Then(awaiting).PastWords(phrase.Table{"."}).Then(beforeMerging)) ||
		w.words.Then(merging).Maybe(theRequest).Then(later).Found() ||
		w.words.Then(holdAnywhere).Found() ||
		slices.ContainsFunc(holdUnspaced, func(hold string) bool { return strings.Contains(w.text, hold) })
}

// holdsBy reports whether a label holds the merge, whatever its case and punctuation.
func (s Settings) holdsBy(label string) bool {
	words := wordsOf(label)
	return phrase.Reading{words}.PastWords(phrase.Table{"not"}).Then(holdLabels).Found() ||
		slices.ContainsFunc(s.HoldLabels, func(own string) bool { return plain(own) == plain(label) || words != " " && wordsOf(own) == words })
}

func wordsOf(label string) string {
	return strings.Join(strings.FieldsFunc(plain(label), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), " ") + " "
}
