// Package step describes the acts that Docket performs on a repository or a
// forge, each bound to its content, and the events that record an attempt.
// Herald and PR flow share them.
package step
