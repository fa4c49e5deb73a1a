package herald

import (
	"slices"
	"strings"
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

// The lists are short on purpose. They hold only what cannot be meant as
// approval, and leave everything else to the model.
var (
	// refusals refuse when they are a whole clause.
	refusals = []string{
		"no", "n", "nope", "nah", "never", "no thanks", "no thank you", "no way", "not now", "not like this", "not like that",
		"absolutely not", "definitely not", "rather not", "i'd rather not", "don't", "dont", "do not", "stop", "stop it", "stop that",
		"stop now", "wait", "hang on", "cancel", "cancel it", "cancel that", "abort", "abort it", "deny", "denied", "reject",
		"rejected", "decline", "declined", "never mind", "nevermind", "not ok", "not okay",
		"nein", "non", "não", "nee", "nej", "nie", "нет", "ні", "いいえ", "不", "不要", "不行", "아니요",
	}
	// refusalOpenings refuse when a clause starts with them.
	refusalOpenings = []string{
		"not yet", "not approved", "hold on", "hold off", "wait a", "wait for", "wait until", "no don't", "no do not", "no wait", "no stop",
		"no not", "no no", "i do not approve", "i don't approve", "do not commit", "don't commit", "dont commit", "do not push",
		"don't push", "dont push", "do not do", "don't do", "do not run", "don't run", "do not proceed", "don't proceed",
	}
	// fillers may come before a refusal without changing it.
	fillers = []string{"please", "actually", "oh", "um", "hmm", "ok", "okay", "just"}

	agreements = []string{"yes", "y", "yeah", "yep", "ok", "okay", "sure", "fine", "lgtm", "approved", "go ahead", "looks good", "sounds good", "do it", "ship it"}
	// turns make a condition of a reply that began by agreeing.
	turns = []string{"but", "however", "if", "provided", "after you", "once you"}
	// conditions make one of any reply.
	conditions = []string{"only if", "only after", "only when", "unless", "except", "as long as", "on condition", "on one condition"}
)

// Objects reports whether a reply is an unmistakable refusal or condition.
func Objects(reply string) bool {
	clauses := clausesOf(reply)
	whole := strings.ReplaceAll(" "+strings.Join(clauses, " ")+" ", " even if ", " ")
	has := func(phrase string) bool { return strings.Contains(whole, " "+phrase+" ") }
	return slices.ContainsFunc(clauses, refuses) ||
		slices.ContainsFunc(conditions, has) ||
		startsWithAny(whole[1:], agreements) && slices.ContainsFunc(turns, has)
}

func refuses(clause string) bool {
	words := slices.DeleteFunc(strings.Fields(clause), func(word string) bool { return slices.Contains(fillers, word) })
	rest := strings.Join(words, " ")
	return slices.Contains(refusals, clause) || slices.Contains(refusals, rest) || startsWithAny(rest, refusalOpenings)
}

func startsWithAny(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(text+" ", phrase+" ") })
}

// clausesOf splits at punctuation, into words in lower case with single spaces.
func clausesOf(reply string) []string {
	plain := strings.NewReplacer("’", "'", " - ", ",").Replace(strings.ToLower(reply))
	clauses := strings.FieldsFunc(plain, func(r rune) bool {
		return r == '\n' || r != '\'' && r != '-' && (unicode.IsPunct(r) || unicode.IsSymbol(r))
	})
	for i, clause := range clauses {
		clauses[i] = strings.Join(strings.Fields(clause), " ")
	}
	return slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" })
}
