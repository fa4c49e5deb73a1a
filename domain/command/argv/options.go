package argv

import (
	"slices"
	"strings"
)

// Spec lists a command's options, separated by spaces. Each is its spellings
// joined by "|", the last being its name: "f|force". A final "=" means that it
// takes a value and a final "?" that it takes one only if attached. Options
// left out are taken to have no value.
type Spec string

// Args is a command line read against a Spec.
type Args struct {
	// Operands are the words before any "--" that are not options.
	Operands []string
	// Rest are the words after "--", and nil if there is none.
	Rest []string
	// Unsure is set if a word that is not known may be an option.
	Unsure bool

	options map[string][]string
}

// Parse reads options wherever they stand. It knows bundles (-fd), attached
// values, abbreviations (--har) and negations (--no-force).
func (s Spec) Parse(words []string) Args { return s.parse(words, false) }

// Leading reads options up to the first operand, as programs that run another
// command do. That word and all after it become Operands.
func (s Spec) Leading(words []string) Args { return s.parse(words, true) }

func (s Spec) parse(words []string, leading bool) Args {
	a := Args{options: map[string][]string{}}
	for len(words) > 0 {
		word := words[0]
		isOption := len(word) > 1 && word[0] == '-'
		if leading && !isOption {
			a.Operands = words
			break
		}
		words = words[1:]
		switch {
		case word == "--" && leading, word == "--end-of-options":
			a.Operands = append(a.Operands, words...)
			return a
		case word == "--":
			a.Rest = append([]string{}, words...)
			return a
		case !isOption:
			a.Operands = append(a.Operands, word)
			a.Unsure = a.Unsure || Opaque(word) && HasClue(word, Option)
		case word[1] == '-':
			words = a.long(s, word[2:], words)
		default:
			words = a.bundle(s, word[1:], words)
		}
	}
	return a
}

func (a *Args) long(s Spec, word string, next []string) []string {
	spelling, value, attached := strings.Cut(word, "=")
	a.Unsure = a.Unsure || !Known(spelling)
	name, arity := s.find(spelling, true)
	if positive, negated := strings.CutPrefix(spelling, "no-"); negated && name == "" {
		name, _ = s.find(positive, true)
		if name != "" {
			delete(a.options, name)
			return next
		}
	}
	if name == "" {
		name = spelling
	}
	if arity == '=' && !attached && len(next) > 0 {
		value, next = next[0], next[1:]
	}
	a.options[name] = append(a.options[name], value)
	return next
}

func (a *Args) bundle(s Spec, letters string, next []string) []string {
	for ; letters != ""; letters = letters[1:] {
		if Opaque(letters) {
			a.Unsure = true
			break
		}
		name, arity := s.find(letters[:1], false)
		if name == "" {
			name = letters[:1]
		}
		if arity == 0 && !strings.HasPrefix(letters[1:], "=") {
			a.options[name] = append(a.options[name], "")
			continue
		}
		value := strings.TrimPrefix(letters[1:], "=")
		if arity == '=' && len(letters) == 1 && len(next) > 0 {
			value, next = next[0], next[1:]
		}
		a.options[name] = append(a.options[name], value)
		break
	}
	return next
}

// find prefers an exact spelling to the first one that is abbreviated.
func (s Spec) find(spelling string, long bool) (name string, arity byte) {
	for entry := range strings.FieldsSeq(string(s)) {
		spellings := strings.TrimRight(entry, "=?")
		var takes byte
		if spellings != entry {
			takes = entry[len(entry)-1]
		}
		last := spellings[strings.LastIndexByte(spellings, '|')+1:]
		for candidate := range strings.SplitSeq(spellings, "|") {
			switch {
			case long != (len(candidate) > 1):
			case candidate == spelling:
				return last, takes
			case name == "" && spelling != "" && strings.HasPrefix(candidate, spelling):
				name, arity = last, takes
			}
		}
	}
	return name, arity
}

// Has reports whether any of the space-separated options is on.
func (a Args) Has(names string) bool {
	for name := range strings.FieldsSeq(names) {
		if values := a.options[name]; len(values) > 0 && values[len(values)-1] != "false" {
			return true
		}
	}
	return false
}

// Only reports whether every option given is among the space-separated names.
func (a Args) Only(names string) bool {
	for name := range a.options {
		if !In(name, names) {
			return false
		}
	}
	return !a.Unsure
}

// Values returns every value of the space-separated options.
func (a Args) Values(names string) []string {
	var all []string
	for name := range strings.FieldsSeq(names) {
		all = append(all, a.options[name]...)
	}
	return all
}

// Value returns the last of Values, or "".
func (a Args) Value(names string) string {
	values := a.Values(names)
	return At(values, len(values)-1)
}

// Words returns the operands from both sides of "--".
func (a Args) Words() []string { return slices.Concat(a.Operands, a.Rest) }

// At returns the word at index i, or "" if there is none.
func At(words []string, i int) string {
	if i < 0 || i >= len(words) {
		return ""
	}
	return words[i]
}

// From returns the words from index i on.
func From(words []string, i int) []string { return words[min(i, len(words)):] }
