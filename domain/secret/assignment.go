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

// expression matches the start of a bare value that is code.
var expression = lazy(`^(?:[*&!(\[{@:]|[\w$.?>:-]+[(\[<{]|[A-Za-z_$][\w$]*(?:\??\.|->|::)[A-Za-z_$])`)

func (s *scan) assignment(at int) (next int) {
	name := wordAround(s.text, at)
	if !strings.ContainsRune(`=:"'\]> `+"\t\r\n", rune(byteAt(s.text, name.end))) {
		return name.end
	}
	a := assignment{name: name.in(s.text), before: byteAt(s.text, name.start-1)}
	if a.kind = kindOf(a.name); a.kind == harmless {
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
	if g := gradeOf(a.value, a.kind); g >= a.least() {
		start := name.end + value.start
		s.report("generic-api-key", span{start, start + len(a.value)}, span{name.start, name.end + groups[1]}, g)
	}
	return name.end
}

type assignment struct {
	// before is the character in front of the name.
	before            byte
	name, sign, value string
	kind              kind
	quoted            bool
}

// trim takes from a bare value what belongs to the text around it.
func (a *assignment) trim() {
	switch {
	case a.quoted:
	case a.sign == ">":
		a.value, _, _ = strings.Cut(a.value, "</")
	case a.before == '?' || a.before == '&':
		a.value, _, _ = strings.Cut(a.value, "&")
		fallthrough
	default:
		a.value = strings.TrimRight(a.value, ",.)}")
	}
}

// least returns the lowest grade of value that is a secret here. Where a name
// may as well be prose or code, the value has to speak for itself.
func (a assignment) least() grade {
	const never = genuine + 1
	variable, option := a.name == strings.ToUpper(a.name), strings.HasPrefix(a.name, "--")
	switch sign := strings.TrimSpace(a.sign); {
	case a.kind == token && len(a.value) < shortest, len(a.value) < 3:
		return never
	case a.sign == "=" && (variable || option || a.before == '?' || a.before == '&' || strings.HasSuffix(a.name, "_token") && a.value != a.name):
		return plain
	case sign == ">" && a.before != '<', strings.HasSuffix(sign, ",") && !(variable && a.quoted):
		return never
	case sign == "" && !option && !(variable && strings.Contains(a.name, "_") && !isReadable(a.value)), sign == "" && a.value[0] == '-':
		return never
	case !a.quoted && a.isCode():
		return never
	case a.kind == token, sign == "", strings.HasPrefix(sign, "is"):
		return genuine
	case a.quoted && !strings.Contains(a.value, " ") && !slices.ContainsFunc(words(a.value), func(w string) bool { return argv.In(w, "password passwd pass pwd") }):
		return plain
	}
	return sample
}

// isCode tells config.db.password2 from a token with a dot in it.
func (a assignment) isCode() bool {
	return expression().MatchString(a.value) && (strings.ContainsAny(a.value, "([<{") || isReadable(strings.NewReplacer("->", ".", "*", "", "&", "", "@", "", "$", "").Replace(a.value)))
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
