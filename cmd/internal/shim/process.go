package shim

import "os"

// Process names one for good, although its id is used again.
type Process struct {
	ID      int    `json:"id"`
	Started string `json:"started"`
}

// Running reports whether the process has yet to end.
func (p Process) Running() bool {
	now, ok := describe(p.ID)
	return ok && now.Process == p
}

type description struct {
	Process
	parent int
	args   []string
}

// ancestors lists this process's, the nearest first.
func ancestors() (all []description) {
	for d, ok := describe(os.Getppid()); ok && len(all) < 64; d, ok = describe(d.parent) {
		all = append(all, d)
	}
	return all
}
