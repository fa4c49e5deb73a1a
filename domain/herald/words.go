package herald

import (
	"slices"
	"strings"
	"unicode"

	"docket/domain/phrase"
)

// IsPlainYes reports whether a reply is nothing but a yes. A question mark
// makes it something else.
func IsPlainYes(reply string) bool {
	words := strings.FieldsFunc(strings.ToLower(reply), func(r rune) bool {
		const skinTones, asEmoji = "🏻🏼🏽🏾🏿", "\ufe0f"
		return unicode.IsSpace(r) || strings.ContainsRune(",.!。！"+skinTones+asEmoji, r)
	})
	text := strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(words, " "), "👍", " yes ")), " ") + " "
	agrees := func(r phrase.Reading) phrase.Reading { return r.Past(courtesy).Then(plainYes) }
	return len(words) <= longestYes && !trailsOff(reply) && phrase.Reading{text}.Several(agrees).Past(courtesy).Ended()
}

// longestYes is in words.
const longestYes = 8

// trailsOff is as in "ok..." or "yes,", which more may follow.
func trailsOff(reply string) bool {
	reply = strings.TrimSpace(reply)
	return strings.HasSuffix(reply, "..") || strings.HasSuffix(reply, ",")
}

// AsksForMore reports whether a request to commit seems to go on to other work.
// If it does not after all, that costs one call of the model.
func AsksForMore(request string) bool {
	text := phrase.Spaced(request[:min(len(request), readable)])
	afterCommit := phrase.Reading{text}.PastWords(nil).Then(phrase.Table{"commit"}).PastWords(nil)
	return phrase.Mentions(text, sequel) || afterCommit.Then(phrase.Table{"and"}).Found()
}

// readable is how much of a text is read. The rest is something pasted.
const readable = 16 << 10

func isQuestion(reply string) bool {
	reply = strings.TrimSpace(reply)
	return strings.HasSuffix(reply, "?") || strings.HasSuffix(reply, "？")
}

// invitesYes reports whether a text of the model's ends with a question or an offer.
func invitesYes(text string) bool {
	const ending = 1 << 10
	text = text[max(0, len(text)-ending):]
	asks := func(word string) bool { return strings.HasSuffix(strings.TrimRight(word, "*_)"), "?") }
	return slices.ContainsFunc(strings.Fields(text), asks) || strings.ContainsAny(text, "？؟") || phrase.Mentions(phrase.Spaced(text), offer)
}

// Objects reports whether a reply is an unmistakable refusal of the stage, or
// sets a condition on it. The phrases that it knows are in phrases.go.
func Objects(reply string, stage Stage) bool {
	text := withCommaAfterNo(withoutIdioms(phrase.Spaced(reply[:min(len(reply), readable)])))
	if !isQuestion(reply) && !phrase.Mentions(text, edit) {
		text = withoutRelenting(withoutFalseStart(text))
	}
	words := phrase.Reading{text}.PastWords(nil)
	clauses := append(words.Then(phrase.Pause), text).Past(phrase.Filler)
	return refuses(clauses) || stage == RequestStage && clauses.Then(dont).Then(publishing).Found() ||
		words.Then(condition).Found() || consentsInPart(text) || wantsSomethingFirst(text, clauses)
}

func refuses(clauses phrase.Reading) bool {
	no := func(r phrase.Reading) phrase.Reading {
		return append(r.Then(refusal), r.Then(thatIs).Then(complaint)...)
	}
	return clauses.Several(no).Maybe(object).Past(phrase.Filler).Then(phrase.Pause).Found() ||
		clauses.Then(openingRefusal).Found() ||
		clauses.Then(callOff).Then(work).Found() ||
		clauses.Then(dont).Then(anyStage).Found() ||
		clauses.Then(selection).Found()
}

// consentsInPart is as in "yes, if the tests pass" or "looks good, but split it".
func consentsInPart(text string) bool {
	consented := phrase.Reading{text}.Several(consent)
	nearly := append(phrase.Reading{text}.Then(phrase.Table{"almost"}), consented...)
	return consented.Maybe(phrase.Comma).Then(proviso).Found() || nearly.PastWords(nil).Then(contrast).Found()
}

// wantsSomethingFirst is as in "if CI passes, go ahead" or "fix the typo first".
func wantsSomethingFirst(text string, clauses phrase.Reading) bool {
	sentence, _, _ := strings.Cut(text, " . ")
	return phrase.Reading{text}.Then(premise).Found() && phrase.Mentions(sentence+" ", goAhead) ||
		clauses.Then(edit, phrase.Table{"run"}).PastWords(phrase.Pause).Then(phrase.Table{"first"}).Then(phrase.Pause).Found()
}

func consent(r phrase.Reading) phrase.Reading {
	r = r.Past(phrase.Filler).Maybe(phrase.Pause).Past(phrase.Filler)
	return append(r.Then(agreement, goAhead), r.Maybe(praiseOpening).Then(praise)...).Maybe(consentEnding)
}

func withoutIdioms(text string) string {
	return phrase.Rewrite(text, func(r phrase.Reading) (string, phrase.Reading) {
		return "and ", slices.Concat(r.Then(idiom), r.Then(negation).Then(halt), r.Then(thereafter).Then(completion))
	})
}

// withCommaAfterNo reads "no that's wrong" and "no-no stop" as two clauses.
func withCommaAfterNo(text string) string {
	return phrase.Rewrite(text, func(r phrase.Reading) (string, phrase.Reading) {
		word, rest, _ := strings.Cut(r[0], " ")
		if word[len(strings.TrimRight(word, phrase.PlainLetters)):] != "no" {
			return "", nil
		}
		next := phrase.Reading{rest}.Then(afterNo, edit)
		if !next.Found() {
			return "", nil
		}
		return word + " , " + strings.TrimSuffix(rest, next[0]), next
	})
}

// withoutFalseStart drops the opening of "wait, I see it now. Go ahead."
func withoutFalseStart(text string) string {
	for _, last := range slices.Backward(phrase.Reading{text}.PastWords(nil)) {
		if !(phrase.Reading{last}).Then(phrase.Pause).Past(phrase.Filler).Then(goAhead).Then(phrase.Pause).Ended() {
			continue
		}
		for _, rest := range (phrase.Reading{text}).Past(phrase.Filler).Then(hesitation).Past(hesitation, phrase.Pause) {
			// A quotation of several lines may be what the no is about.
			if len(last) <= len(rest) && len(rest) < len(text) && !strings.Contains(rest, "\n") {
				text = rest
			}
		}
		break
	}
	return text
}

// withoutRelenting makes a yes of the end of "no, go ahead", which answers a
// question, or of "ugly but fine".
func withoutRelenting(text string) string {
	const longest = 200
	doubt := func(r phrase.Reading) phrase.Reading {
		return r.Then(hesitation, phrase.Table{"never mind", "nevermind"}).Maybe(phrase.Pause)
	}
	return phrase.Rewrite(text, func(r phrase.Reading) (string, phrase.Reading) {
		if len(r[0]) <= longest && append(r.Several(doubt), r.Then(phrase.Table{"but"})...).Several(consent).Past(phrase.Filler, phrase.Pause).Ended() {
			return "yes . ", phrase.Reading{""}
		}
		return "", nil
	})
}
