package shell

import "strings"

const plainLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%"

// Quote writes words as shell text.
func Quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.Trim(word, plainLetters) != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// split divides text into words as xargs and git's aliases do: quotes and
// backslashes count, and nothing is expanded.
func (w *walker) split(text string) []string {
	if !w.spend(4 * len(text)) {
		return nil
	}
	var f fieldList
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			f.add(text[i : i+1])
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
			f.add("")
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			f.end()
		default:
			f.add(text[i : i+1])
		}
	}
	f.end()
	return f.done
}
