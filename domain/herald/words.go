package herald

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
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

// The patterns hold only what cannot be meant as approval, and leave everything
// else to the model. They read text in which each word is followed by a space,
// each clause by ", " and each sentence by ". ".
const (
	pause  = `[,.] `
	filler = `((please|pls|actually|oh|um+|uh|hm+|well|ok|okay|just|sorry|thanks|thank you|i mean|i think|i said|whatever) )*`
	clause = `(^|` + pause + `)` + filler
	dont   = `(i )?(don't|dont|do not|let's not|lets not) `

	agreement = `((yes|y|yeah|yep|yup|ok|okay|sure|approved?|i approve|lgtm|go|go ahead|go for it|proceed|(do|ship|commit|push) it|` +
		`((that's|thats|it's|its|this is|all|looks|sounds) )?(fine|good|great|perfect)|ja|oui|sí|да) ((to me|overall|anyway|please|as is) )?)`
	// consent is a run of agreement with nothing else in it.
	consent = `(` + filler + `(` + pause + `)?` + filler + agreement + `)+`

	refusal = clause + `((no+|n|never|stop|wait|cancel|abort|deny|denied|(reject|decline)(ed|d)?|wrong|negative|don't|dont|do not|never ?mind|hang on|` +
		`no way|not (now|ok|okay|good|lgtm|like (this|that))|(absolutely|definitely|(i'd )?rather|better) not|(that's|thats|this is) (wrong|not right)|` +
		`nein|non|não|nee|nej|nie|нет|ні|いいえ|不|不要|不行|아니요) ((it|that|this|here|now|everything) )?` + filler + pause + `|` +
		`(nope|nah|not yet|not approved|hold (on|off)|wait (a|for|until)|(cancel|abort|stop) the (commits?|push|run|proposal)|i (reject|refuse|decline)) |` +
		dont + `(commit|approve|proceed|continue|ship|go ahead|(do|run|want) (it|that|this|these|them)) )`
	// refusalToPublish says nothing against a commit.
	refusalToPublish = clause + dont + `(push|open|create|publish|submit) `

	condition = `(^| )(only (if|after|when|once)|unless|except|as long as|provided that|on (one |the )?condition) |` +
		`^` + consent + `(, )?(if|provided|assuming|once|after|minus) |` +
		`^` + consent + `(.* )?(but|however|aber|mais|pero|но) |` +
		clause + `(drop|remove|rename|reword|split|squash|fix|change|run) [^,.]* first ` + pause

	// idiom looks like one of the above and is not.
	idiom = `\b(even if|nothing but|if you (say so|like|want|must|insist|think so)|after (that|all)|` +
		`(once|after) (you're|you are|it's|that's) (done|finished)|(once|after) you (commit|push|finish)) `
	// runOn is a no whose comma was left out.
	runOn = `\bno ((no|not|that|that's|thats|this|it|it's|its|i|i'd|you|the|don't|dont|do|let's|wait|stop|cancel|wrong|drop|remove|split|use|keep) )`
)

var patterns = sync.OnceValue(func() (p struct{ refusal, refusalToPublish, condition, idiom, runOn, relenting, token *regexp.Regexp }) {
	p.refusal, p.refusalToPublish, p.condition = regexp.MustCompile(refusal), regexp.MustCompile(refusalToPublish), regexp.MustCompile(condition)
	p.idiom, p.runOn = regexp.MustCompile(idiom), regexp.MustCompile(runOn)
	// As in "no, go ahead", which answers a question, and "ugly but fine".
	p.relenting = regexp.MustCompile(`((\b(no|nope|nah|wait|never ?mind) (` + pause + `)?)+|\bbut )` + consent + `(` + filler + pause + `)+$`)
	p.token = regexp.MustCompile(" `[^`]*`|`[^`]*` " + `|[\pL\pN]+(['./_-][\pL\pN]+)*|[^\pL\pN\t\r ]+`)
	return p
})

// Objects reports whether a reply is an unmistakable refusal of the stage, or
// sets a condition on it.
func Objects(reply string, stage Stage) bool {
	p := patterns()
	text := p.idiom.ReplaceAllString(spaced(reply), "and ")
	if text = p.runOn.ReplaceAllString(text, "no , $1"); !isQuestion(reply) {
		text = p.relenting.ReplaceAllString(text, "yes . ")
	}
	return p.refusal.MatchString(text) || p.condition.MatchString(text) || stage == RequestStage && p.refusalToPublish.MatchString(text)
}

// spaced returns a reply in the form that the patterns read.
func spaced(reply string) string {
	plain := strings.NewReplacer("’", "'", "👎", ". no. ", "❌", ". no. ", "🛑", ". no. ").Replace(strings.ToLower(reply))
	var b strings.Builder
	mark := ""
	for _, token := range patterns().token.FindAllString(plain, -1) {
		if strings.ContainsFunc(token, isWordy) {
			if b.Len() > 0 {
				b.WriteString(mark)
			}
			b.WriteString(strings.ReplaceAll(token, " ", "_") + " ")
			mark = ""
		} else if strings.ContainsAny(token, ".!?\n") {
			mark = ". "
		} else {
			mark = cmp.Or(mark, ", ")
		}
	}
	return b.String() + ". "
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
