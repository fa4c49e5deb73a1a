// Package endurance holds only tests. They put the built binary through
// crashes, crowds, bad messages, bad forges and a full disk, with
// a scripted client in Pi's place. docs/testing.md says how to run them.
package endurance
