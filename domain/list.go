package domain

import (
	"fmt"
	"strings"
)

// Some lists the first few items, and counts the others: "a, b, and 3 more".
func Some[T any](items []T, few int) string {
	var names []string
	for _, item := range items[:min(len(items), few)] {
		names = append(names, fmt.Sprint(item))
	}
	if len(items) > few {
		names = append(names, fmt.Sprintf("and %d more", len(items)-few))
	}
	return strings.Join(names, ", ")
}

// SomeIDs is Some for commits.
func SomeIDs(ids []string) string {
	short := make([]string, len(ids))
	for i, id := range ids {
		short[i] = ShortID(id)
	}
	return Some(short, 3)
}
