package herald

import (
	"slices"
	"strings"
)

// IsPlainYes reports whether a reply is nothing but a yes. A question mark
// makes it something else.
func IsPlainYes(reply string) bool {
	words := strings.Join(strings.Fields(strings.ToLower(strings.TrimRight(reply, ".!。！ \t\r\n"))), " ")
	return slices.Contains([]string{"yes", "y", "ok", "lgtm", "go ahead"}, words)
}

func isQuestion(reply string) bool {
	reply = strings.TrimSpace(reply)
	return strings.HasSuffix(reply, "?") || strings.HasSuffix(reply, "？")
}

// Objects reports whether a reply is an unmistakable refusal of the stage, or
// sets a condition on it. The phrases that it knows are in phrases.go.
func Objects(reply string, stage Stage) bool {
	const readable = 16 << 10 // The rest is something pasted.
	text := withCommaAfterNo(withoutIdioms(spaced(reply[:min(len(reply), readable)])))
	if !isQuestion(reply) && !mentions(text, edit) {
		text = withoutRelenting(withoutFalseStart(text))
	}
	words := reading{text}.pastWords(nil)
	clauses := append(words.then(pause), text).past(filler)
	return refuses(clauses) || stage == RequestStage && clauses.then(dont).then(publishing).found() ||
		words.then(condition).found() || consentsInPart(text) || wantsSomethingFirst(text, clauses)
}

func refuses(clauses reading) bool {
	no := func(r reading) reading { return append(r.then(refusal), r.then(thatIs).then(complaint)...) }
	return clauses.several(no).maybe(object).past(filler).then(pause).found() ||
		clauses.then(openingRefusal).found() ||
		clauses.then(callOff).then(work).found() ||
		clauses.then(dont).then(anyStage).found() ||
		clauses.then(selection).found()
}

// consentsInPart is as in "yes, if the tests pass" or "looks good, but split it".
func consentsInPart(text string) bool {
	consented := reading{text}.several(consent)
	nearly := append(reading{text}.then(phrases{"almost"}), consented...)
	return consented.maybe(comma).then(proviso).found() || nearly.pastWords(nil).then(contrast).found()
}

// wantsSomethingFirst is as in "if CI passes, go ahead" or "fix the typo first".
func wantsSomethingFirst(text string, clauses reading) bool {
	sentence, _, _ := strings.Cut(text, " . ")
	return reading{text}.then(premise).found() && mentions(sentence+" ", goAhead) ||
		clauses.then(edit, phrases{"run"}).pastWords(pause).then(phrases{"first"}).then(pause).found()
}

func consent(r reading) reading {
	r = r.past(filler).maybe(pause).past(filler)
	return append(r.then(agreement, goAhead), r.maybe(praiseOpening).then(praise)...).maybe(consentEnding)
}

func withoutIdioms(text string) string {
	return rewrite(text, func(r reading) (string, reading) {
		return "and ", slices.Concat(r.then(idiom), r.then(negation).then(halt), r.then(thereafter).then(completion))
	})
}

// withCommaAfterNo reads "no that's wrong" and "no-no stop" as two clauses.
func withCommaAfterNo(text string) string {
	return rewrite(text, func(r reading) (string, reading) {
		word, rest, _ := strings.Cut(r[0], " ")
		if word[len(strings.TrimRight(word, plainLetters)):] != "no" {
			return "", nil
		}
		next := reading{rest}.then(afterNo, edit)
		if !next.found() {
			return "", nil
		}
		return word + " , " + strings.TrimSuffix(rest, next[0]), next
	})
}

// withoutFalseStart drops the opening of "wait, I see it now. Go ahead."
func withoutFalseStart(text string) string {
	for _, last := range slices.Backward(reading{text}.pastWords(nil)) {
		if !(reading{last}).then(pause).past(filler).then(goAhead).then(pause).ended() {
			continue
		}
		for _, rest := range (reading{text}).past(filler).then(hesitation).past(hesitation, pause) {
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
	doubt := func(r reading) reading { return r.then(hesitation, phrases{"never mind", "nevermind"}).maybe(pause) }
	return rewrite(text, func(r reading) (string, reading) {
		if len(r[0]) <= longest && append(r.several(doubt), r.then(phrases{"but"})...).several(consent).past(filler, pause).ended() {
			return "yes . ", reading{""}
		}
		return "", nil
	})
}

// rewrite tries a rule at each word. Where the rule reads something, the
// replacement takes its place.
func rewrite(text string, rule func(reading) (replacement string, read reading)) string {
	var b strings.Builder
	for text != "" {
		replacement, read := rule(reading{text})
		if !read.found() {
			word, rest, _ := strings.Cut(text, " ")
			replacement, read = word+" ", reading{rest}
		}
		b.WriteString(replacement)
		text = read[0]
	}
	return b.String()
}
