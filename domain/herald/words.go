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
	filler = `((please|pls|actually|oh|um+|uh|hm+|well|hell|god|ok|okay|yeah|yes|just|sorry|thanks|thank you|danke|merci|i mean|i think|i said|whatever) )*`
	clause = `(^|` + pause + `)` + filler
	dont   = `(i )?(don't|dont|do not|let's not|lets not) `
	edit   = `(drop|remove|rename|reword|split|squash|fix|use|keep|make|change (the|it)) `

	goAhead   = `(go ahead|go for it|proceed|(do|ship|commit|push) it)`
	agreement = `((yes|y|yeah|yep|yup|ok|okay|sure|approved?|i approve|lgtm|go|` + goAhead + `|` +
		`((that's|thats|it's|its|this is|all|looks|sounds|mostly) )?(fine|good|great|perfect)|ja|oui|sí|да) ((to me|overall|anyway|please|as is) )?)`
	// consent is a run of agreement with nothing else in it.
	consent = `(` + filler + `(` + pause + `)?` + filler + agreement + `)+`

	// A refusal is a whole clause, or the way that one opens.
	refusal = clause + `(((no+|n|never|stop|wait|cancel|abort|deny|denied|reject(ed)?|declined?|disapprove|wrong|negative|don't|dont|do not|let's not|` +
		`never ?mind|hang on|hold up|no way|not (now|right now|today|ok|okay|good|lgtm|this one|like (this|that))|(absolutely|definitely|better) not|` +
		`(that's|thats|this is) (wrong|not right|not what i (asked for|wanted|meant))|(i'd )?rather (not|you didn't)|` +
		`nein|non|não|nee|nej|nie|нет|ні|いいえ|不|不要|不要提交|不行|아니요) )+((it|that|this|here|now|everything) )?` + filler + pause + `|` +
		`(nope|nah|not yet|not approved|hold (on|off)|wait (a|for|until)|(cancel|abort|stop) the (commits?|push|run|proposal)|i (reject|refuse|decline|(can't|cannot|won't) approve)) |` +
		dont + `(commit|approve|proceed|continue|ship|go ahead|(do|run|want) (it|that|this|these|them)) )`
	// refusalToPublish says nothing against a commit.
	refusalToPublish = clause + dont + `(push|open|create|publish|submit) `

	condition = `(^| )(only (if|after|when|once)|unless|except|as long as|provided that|on (one |the )?condition) |` +
		`^` + consent + `(, )?(if|provided|assuming|once|after|when|minus) |` +
		`^(` + consent + `|almost )(.* )?(but|however|aber|mais|pero|но) |` +
		`^(if|once|when) [^.]*` + goAhead + ` |` +
		clause + `(only|just) the (first|second|last) |` +
		clause + `(` + edit + `|run )[^,.]* first ` + pause

	// idiom looks like one of the above and is not.
	idiom = `\b(even if|nothing but|as long as it takes|if you (say so|like|want|must|insist|think so)|after (that|all)|` +
		`(don't|dont|do not|never) (stop|wait|cancel|abort)|no \w+ (needed|required|necessary)|no use \w+ing|` +
		`(once|after|when) ((you're|you are|it's|that's) )?(done|finished|ready)|(once|after|when) (you (commit|push|finish)|committing|pushing)) `
	// runOn is a no whose comma was left out.
	runOn = `\bno ((no|not|please|that|that's|thats|this|it|it's|its|i|i'd|you|the|don't|dont|do|let's|wait|stop|cancel|wrong) |` + edit + `)`
	// relenting is as in "no, go ahead", which answers a question, or "ugly but fine".
	relenting = `((\b(no|nope|nah|wait|never ?mind) (` + pause + `)?)+|\bbut )` + consent + `(` + filler + pause + `)+$`
	// afterthought is as in "wait, I see it now. Go ahead."
	afterthought = `^` + filler + `((no|nope|nah|wait) (` + pause + `)?)+(?P<rest>.*` + pause + filler + goAhead + ` \. )$`

	// token is a quotation within a sentence, a word or a run of punctuation.
	token = " [`\"][^`\"]*[`\"]|`[^`]*` " + `|[\pL\pN]+(['./_=-][\pL\pN]+)*|[^\pL\pN\t\r ]+`
)

var patterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	compiled := map[string]*regexp.Regexp{}
	for _, pattern := range []string{edit, refusal, refusalToPublish, condition, idiom, runOn, relenting, afterthought, token} {
		compiled[pattern] = regexp.MustCompile(pattern)
	}
	return compiled
})

// Objects reports whether a reply is an unmistakable refusal of the stage, or
// sets a condition on it.
func Objects(reply string, stage Stage) bool {
	const readable = 16 << 10 // The rest is something pasted.
	p := patterns()
	text := p[idiom].ReplaceAllString(spaced(reply[:min(len(reply), readable)]), "and ")
	text = p[runOn].ReplaceAllString(text, "no , $1")
	if !isQuestion(reply) && !p[edit].MatchString(text) {
		text = p[relenting].ReplaceAllString(p[afterthought].ReplaceAllString(text, "$rest"), "yes . ")
	}
	return p[refusal].MatchString(text) || p[condition].MatchString(text) || stage == RequestStage && p[refusalToPublish].MatchString(text)
}

// spaced returns a reply in the form that the patterns read.
func spaced(reply string) string {
	plain := strings.NewReplacer("’", "'", "👎", ". no. ", "❌", ". no. ", "🛑", ". no. ").Replace(strings.ToLower(reply))
	var b strings.Builder
	mark := ""
	for _, piece := range patterns()[token].FindAllString(plain, -1) {
		if strings.ContainsFunc(piece, isWordy) {
			if b.Len() > 0 {
				b.WriteString(mark)
			}
			b.WriteString(strings.ReplaceAll(piece, " ", "_") + " ")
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
