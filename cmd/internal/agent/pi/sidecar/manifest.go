package sidecar

import (
	"docket/cmd/internal/agent"
)

// Manifest is what the extension must know without a sidecar: it registers
// these names while Pi loads, so that Pi never waits for a process to start.
type Manifest struct {
	Protocol     int             `json:"protocol"`
	MaxMessage   int             `json:"maxMessage"`
	Tools        []agent.Tool    `json:"tools"`
	Commands     []agent.Command `json:"commands"`
	Flags        []agent.Flag    `json:"flags"`
	MessageKinds []string        `json:"messageKinds"`
	// Suspect is a JavaScript pattern for the shell commands that are blocked
	// while no sidecar can judge them, or save what they delete.
	Suspect string `json:"suspect"`
}

const suspect = `(?<![\w.-])(git(?! +(status|diff|log|show|blame|grep|rev-parse|ls-files)(\s|$))|gh|glab|tea|docket|rm|unlink|shred|truncate|-delete)(?![\w./])`

// Describe lists what the features add to Pi.
func Describe(features []agent.Feature) Manifest {
	m := Manifest{
		Protocol: Protocol, MaxMessage: MaxMessage, Suspect: suspect,
		Tools: []agent.Tool{}, Commands: []agent.Command{}, Flags: []agent.Flag{}, MessageKinds: []string{},
	}
	for _, f := range features {
		m.Tools = append(m.Tools, f.Tools...)
		m.Commands = append(m.Commands, f.Commands...)
		m.Flags = append(m.Flags, f.Flags...)
		m.MessageKinds = append(m.MessageKinds, f.MessageKinds...)
	}
	return m
}
