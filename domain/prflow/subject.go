package prflow

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"docket/domain"
)

// longestSubject is as git's own guidelines have it.
const longestSubject = 72

var (
	sentenceEnd = pattern(`[.!?;](\s|$)|[:。！？]\s*$|。`)
	courtesy    = pattern(`(?i)^((hi|hey|hello|ok|okay|now|so|also|next|then|first|great|thanks|yes|please|pls|just|kindly|let'?s|go ahead and|help me( to)?|` +
		`(can|could|would|will) (you|we)|i('d| would) like( you)? to|(i|we) (want|need)( you)? to|we should)[,!]?\s+)+|,?\s+(please|thanks|for me)$`)
	// noChange opens a request for words, or speaks of the chat.
	noChange = pattern(`(?i)^(why|what|how|where|which|who|is|are|does|did|do|explain|show|tell|read|look|describe|list|find|review|summari[sz]e|check|run|try|` +
		`continue|go|carry|keep going|proceed|don'?t|i|i'm|you|your|that|it|sounds|looks|but|and|or|no|not|nope|wait|actually|instead|leave|skip|only)\b`)
	// private is a link, an address or a path outside the repository.
	private = pattern(`://|\w@\w|(^|\s)[~/]`)
	filler  = pattern(`(?i)\b(make|do|fix|apply|implement|the|a|an|this|that|these|those|it|them|all|both|change|changes|edit|edits|now|again|too|and|so|way)\b`)
	clause  = pattern(`, | (and|so|because|since|but|then|which) `)
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// SubjectOf turns the first sentence of what the user has asked for into a commit's
// subject. It is empty if that does not say what is to change.
func SubjectOf(prompt string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	line = strings.Join(strings.Fields(clipTo(line, 500, "")), " ")
	line = courtesy().ReplaceAllString(sentenceEnd().Split(courtesy().ReplaceAllString(line, ""), 2)[0], "")
	first, _ := utf8.DecodeRuneInString(line)
	unspaced := unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) && utf8.RuneCountInString(line) > 5
	telling := unspaced || strings.Count(line, " ") > 1 && strings.ContainsFunc(filler().ReplaceAllString(line, ""), unicode.IsLetter)
	if !telling || !unicode.IsLetter(first) || noChange().MatchString(line) || private().MatchString(line) || domain.OneLine(line) != line || StanceOfChat(line) != Neutral {
		return ""
	}
	if word, _, _ := strings.Cut(line, " "); !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) {
		line = string(unicode.ToUpper(first)) + line[utf8.RuneLen(first):]
	}
	return withinSubject(line)
}

// withinSubject cuts a long line at its last clause that fits, or else between words.
func withinSubject(line string) string {
	start := clipTo(line, longestSubject-1, "")
	if utf8.RuneCountInString(line) <= longestSubject {
		return line
	} else if ends := clause().FindAllStringIndex(start, -1); len(ends) > 0 && ends[len(ends)-1][0] > len(start)/3 {
		return start[:ends[len(ends)-1][0]]
	} else if space := strings.LastIndex(start, " "); space > 0 {
		start = start[:space]
	}
	return start + "…"
}
