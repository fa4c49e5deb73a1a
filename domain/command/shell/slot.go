package shell

import (
	"slices"
	"strconv"
	"strings"

	"docket/domain/command/argv"
)

// slot gives the variable named by token i a slot of its own.
func (p *program) slot(i int) string {
	slot := argv.Unknown("token" + strconv.Itoa(i))
	p.names[p.at(i).text] = []string{slot}
	return slot
}

// define notes the function that token i names, if this is its definition:
// "def f(x", "function f(x" or "f = (x) =>".
func (p *program) define(i int) bool {
	first := i + 2
	if p.at(i+1).kind == '=' && p.isArrow(i+2) {
		first++
	} else if !argv.In(p.at(i-1).text, "def function") || p.at(i+1).kind != '(' {
		return false
	}
	for p.at(first).kind == '*' || p.at(first).kind == '.' {
		first++
	}
	p.functions[p.at(i).text] = p.slot(first)
	return true
}

func (p *program) isArrow(i int) bool {
	if p.at(i).kind != '(' {
		return false
	}
	for p.at(i).kind != ')' && p.at(i).kind != 0 && p.w.spend(1) {
		i++
	}
	return p.at(i+1).kind == '=' && p.at(i+2).kind == '>'
}

// items returns the strings, or else the lists, in the list that begins at token i.
func (p *program) items(i int) (items [][]string) {
	for p.at(i).kind == '\n' {
		i++
	}
	if !argv.In(p.at(i).text, "[ (") {
		return slices.Collect(slices.Chunk(p.values(i), 1))
	}
	for depth := 0; depth >= 0 && p.at(i).kind != 0 && p.w.spend(1); i++ {
		switch p.at(i).kind {
		case '[', '(':
			depth++
			if depth == 1 {
				items = append(items, p.values(i+1))
			}
		case ']', ')':
			depth--
		}
	}
	return items
}

// expand starts the command once for each value of each slot in it.
func (p *program) expand(words []string) {
	for i, word := range words {
		slot := argv.FirstUnknown(word)
		values := p.bound[slot]
		if len(values) == 0 {
			continue
		}
		delete(p.bound, slot) // A function may call itself.
		for _, value := range values {
			if word != slot {
				value = []string{strings.Replace(word, slot, argv.At(value, 0), 1)}
			}
			if p.w.spend(stepCost + size(words) + size(value)) {
				p.w.nested(func() string { p.expand(slices.Concat(words[:i], value, words[i+1:])); return "" })
			}
		}
		p.bound[slot] = values
		return
	}
	p.start(words)
}
