package relay

import (
	"bytes"
	"slices"
)

// Most of an agent's commands only read, and are written in a few plain words. Starting the
// shell's parser costs more than all else that a hook does, so those are let through here.
// This decides nothing: a test holds it to what the real reader says, and all that it is
// not sure of goes there.

var (
	readers    = []string{"ls", "cat", "head", "tail", "wc", "grep", "rg", "pwd", "echo", "cd", "which", "nl", "cut", "tr", "diff", "stat", "du", "jq", "true"}
	gitReaders = []string{"status", "diff", "log", "show", "blame", "ls-files", "rev-parse", "rev-list", "merge-base", "shortlog", "ls-tree", "cat-file", "describe"}
	// risky begins the options with which one of those writes a file or runs a program.
	risky = []string{"--ou", "--pre", "--ext", "--hostname", "--textconv"}
)

// plainCall reports whether an event is of a command that plainly reads, as both agents write one.
func plainCall(event []byte) bool {
	value := func(key, start string) (string, bool) {
		_, rest, _ := bytes.Cut(event, []byte(`"`+key+`":`))
		rest, found := bytes.CutPrefix(rest, []byte(start))
		return string(rest), found
	}
	_, before := value("hook_event_name", `"PreToolUse"`)
	_, bash := value("tool_name", `"Bash"`)
	rest, found := value("tool_input", `{"command":"`)
	if !before || !bash || !found {
		return false
	}
	var command []byte
	for rest != "" && rest[0] != '"' {
		char, size := rest[0], 1
		if char == '\\' {
			char, size = unescape(rest)
		}
		command, rest = append(command, char), rest[size:]
	}
	return rest != "" && PlainlyReads(string(command))
}

// unescape gives a backslash, which is not plain, for what it does not know.
func unescape(text string) (char byte, size int) {
	for i, escape := range []string{`\n`, `\"`, `\u0026`, `\u003e`} {
		if begins(text, escape) {
			return "\n\"&>"[i], len(escape)
		}
	}
	return '\\', 1
}

// PlainlyReads reports whether a command is nothing but well-known readers with literal words.
func PlainlyReads(command string) bool {
	var words []string
	var word []byte
	var quote byte
	command += "\n"
	for _, silence := range []string{" 2>&1", " 2>/dev/null"} {
		command = replace(replace(command, silence+" ", " "), silence+"\n", "\n")
	}
	for i := 0; i < len(command); i++ {
		switch char := command[i]; {
		case char == quote:
			quote = 0
		case char == '~' && word == nil:
			return false
		case isLiteral(char), quote != 0 && slices.Contains([]byte(" |;&()[]{}<>*?#"), char):
			word = append(word, char)
		case quote != 0:
			return false
		case char == '\'' || char == '"':
			quote, word = char, append(word, "\x00"...)
		case char == ' ':
			words, word = appendWord(words, word), nil
		case char == '\n', char == ';', char == '|', begins(command[i:], "&&"):
			if !reads(appendWord(words, word), char) {
				return false
			} else if char == '&' || begins(command[i:], "||") {
				i++
			}
			words, word = nil, nil
		default:
			return false
		}
	}
	return true
}

func isLiteral(char byte) bool {
	return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' || '0' <= char && char <= '9' || slices.Contains([]byte("_-./=:,+@%~^"), char)
}

// appendWord drops the zero byte that kept a quoted word from being empty.
func appendWord(words []string, word []byte) []string {
	if word == nil {
		return words
	}
	return append(words, replace(string(word), "\x00", ""))
}

// reads judges the words before a separator.
func reads(words []string, separator byte) bool {
	if len(words) == 0 {
		return separator == '\n'
	}
	isRisky := func(word string) bool {
		return slices.ContainsFunc(risky, func(option string) bool { return begins(word, option) })
	}
	known := slices.Contains(readers, words[0]) || words[0] == "git" && len(words) > 1 && slices.Contains(gitReaders, words[1])
	return known && !slices.ContainsFunc(words, isRisky)
}

// These two stand for those of package strings, which Go initialises after reflect.

func begins(text, start string) bool { return len(text) >= len(start) && text[:len(start)] == start }

func replace(text, old, with string) string {
	return string(bytes.ReplaceAll([]byte(text), []byte(old), []byte(with)))
}
