package secret

import (
	"slices"
	"strings"

	"docket/domain/command/argv"
)

// assignments finds the value of a name that stands for a credential, in the
// shell, in settings and in code of any language.
func assignments() rule {
	return rule{[]string{"pass", "pwd", "secret", "token", "key", "auth", "credential"}, (*scan).assignment}
}

// assigned matches what follows a name. Its first group is the sign, and the
// next one that takes part is the value.
var assigned = lazy(`^((?:\\?["'])?\]?[ \t]*(?::[ \t]*&?\w+[ \t]*=|:=|=>|[=:])[ \t]*|["'], *|["']?\r?\n[+-]?[ \t]+value: *|>| is:? +| +)` +
	`(?:\$?'((?:[^'\n]|'\\''|'"'"')*)'|"((?:[^"\\\n]|\\.)*)"|\\"([^"\\\n]*)\\"|` + "`([^`\n]*)`" + `|((?:[^\s"'` + "`" + `;=:\\]|\\[^"nr])(?:[^\s"'` + "`" + `;\\]|\\[^"nr])*))`)

func (s *scan) assignment(at int) (next int) {
	name := wordAround(s.text, at)
	if !strings.ContainsRune(`=:"'\]> `+"\t\r\n", rune(byteAt(s.text, name.end))) {
		return name.end
	}
	a := assignment{name: name.in(s.text), before: byteAt(s.text, name.start-1)}
	a.kind = kindOf(a.name)
	if a.kind == harmless && !namesSomeKey(a.name) {
		return name.end
	}
	rest := s.text[name.end:min(len(s.text), name.end+lineAfter)]
	groups := assigned().FindStringSubmatchIndex(rest)
	if groups == nil {
		return name.end
	}
	value := firstGroup(slices.Delete(slices.Clone(groups), 2, 4))
	a.sign, a.quoted, a.value = rest[:groups[3]], groups[len(groups)-1] < 0, value.in(rest)
	a.trim()
	after := byteAt(rest, value.start+len(a.value))
	a.endsLine = after == 0 || after == '\n' || after == '\r'
	if g := gradeOf(a.value, max(a.kind, token)); g >= a.least() {
		start := name.end + value.start
		s.report("generic-api-key", span{start, start + len(a.value)}, span{name.start, name.end + groups[1]}, g)
	}
	if groups[1] > lineBefore {
		return name.end + groups[1] // Reading it again for each name within would take too long.
	}
	return name.end
}

type assignment struct {
	// before is the character in front of the name.
	before            byte
	name, sign, value string
	kind              kind
	quoted, endsLine  bool
}

// nextItem matches where a bare value gives way to the next of a list.
var nextItem = lazy(`,[\w$#.]+[=:(]|[)}][,)}]|[,.)}]+$`)

// trim takes from a bare value what belongs to the text around it.
func (a *assignment) trim() {
	if a.quoted {
		return
	} else if a.sign == ">" {
		a.value, _, _ = strings.Cut(a.value, "</")
	} else if a.inQuery() {
		a.value, _, _ = strings.Cut(a.value, "&")
	}
	if end := nextItem().FindStringIndex(a.value); end != nil {
		a.value = a.value[:end[0]]
	}
}

func (a assignment) inQuery() bool { return a.before == '?' || a.before == '&' }

func (a assignment) isVariable() bool { return a.name == strings.ToUpper(a.name) }

func (a assignment) isOption() bool { return strings.HasPrefix(a.name, "--") }

// least returns the lowest grade of value that is a secret here. Where a name
// may as well be prose or code, the value has to speak for itself.
func (a assignment) least() grade {
	const never = genuine + 1
	switch sign := strings.TrimSpace(a.sign); {
	case !a.assigns() || !a.longEnough():
		return never
	case a.sign == "=" && (a.isVariable() || a.isOption() || a.inQuery()):
		return plain
	case a.kind == password && a.endsLine && (sign == ":" || a.sign == "=") && a.isPlainPassword():
		return plain
	case !a.quoted && a.isCode():
		return never
	case a.kind != password, sign == "", strings.HasPrefix(sign, "is"):
		return genuine
	case a.quoted && !strings.Contains(a.value, " ") && !strings.Contains(strings.ToLower(a.value), "passw"):
		return plain
	}
	return sample
}

// noPasswords are the words that follow "password:" in types and in prose.
const noPasswords = "string secret secretstr secretstring optional required unknown object buffer boolean varchar charfield " +
	"hashed hidden masked missing invalid incorrect unchanged prompt"

// isPlainPassword reports whether a bare word, as settings have it, is no type or variable.
func (a assignment) isPlainPassword() bool {
	word := strings.ToLower(a.value)
	return len(word) >= 6 && strings.Trim(word, alphabet) == "" && a.value[1:] == word[1:] && !strings.Contains(word, "passw") && !argv.In(word, noPasswords)
}

// assigns reports whether the sign gives the name a value. Some do so only
// after a variable or an option, and are otherwise prose or a list.
func (a assignment) assigns() bool {
	switch sign := strings.TrimSpace(a.sign); {
	case sign == ">":
		return a.before == '<'
	case a.sign == "= ":
		return !strings.Contains(strings.TrimSuffix(a.value, "=="), "=") // Or else the name is given nothing.
	case a.sign == ":":
		return a.before != ':'
	case strings.HasSuffix(sign, ","):
		return a.isVariable() && a.quoted && !isReadable(a.value)
	case sign == "":
		return !strings.HasPrefix(a.value, "-") && (a.isOption() || a.isVariable() && strings.Contains(a.name, "_") && !isReadable(a.value))
	}
	return true
}

func (a assignment) longEnough() bool {
	switch a.kind {
	case password:
		return len(a.value) >= 3
	case token:
		return len(a.value) >= shortest
	case harmless: // It is some key, which the value must show to be a secret one.
	}
	return len(a.value) >= 24 && !isReadable(a.value)
}

var (
	call       = lazy(`^[*&!@+-]*[\w$#.?>:/-]*[(\[<{]|^/.*[(\[]`)
	identifier = lazy(`^[*&!@:+-]*[A-Za-z_$][\w$]*(?:(?:\??\.#?|->|::|\?\?|\|\||\+)[A-Za-z_$][\w$]*)*[?!]?$`)
)

// isCode tells a bare value that is an expression, such as config.db.password2,
// from one that is a secret.
func (a assignment) isCode() bool {
	if call().MatchString(a.value) {
		return true
	} else if !identifier().MatchString(a.value) {
		return false
	}
	random := slices.ContainsFunc(words(a.value), func(word string) bool { return !isWord(word) })
	return !random && (strings.ContainsAny(a.value, ".>:|+*&$") || !hasDigit(a.value) && len(a.value) < 16)
}

// firstGroup returns the first group that took part in a match, or else the match.
func firstGroup(groups []int) span {
	for i := 2; i < len(groups); i += 2 {
		if groups[i] < groups[i+1] {
			return span{groups[i], groups[i+1]}
		}
	}
	if len(groups) > 2 {
		return span{}
	}
	return span{groups[0], groups[1]}
}
