package step

// Push binds what is published and where.
type Push struct {
	Remote string `json:"remote" log:"name"`
	// URLs are the remote's push addresses, without user information.
	URLs []string `json:"urls" log:"name"`
	// Branch is the short name of both the local branch and its destination.
	Branch string `json:"branch" log:"name"`
	Commit string `json:"commit" log:"name"`
	// Expected is the destination's commit, or empty if it does not exist yet.
	Expected string `json:"expected,omitempty" log:"name"`
	// Target is the commit of the branch that the work is to be merged into.
	Target string `json:"target,omitempty" log:"name"`
	// Hook says that a pre-push hook is installed.
	Hook bool `json:"hook,omitempty"`
	// Track says that the local branch is then set to track its destination.
	Track bool `json:"track,omitempty"`
	// Outgoing lists the newest of the OutgoingCount commits that the target lacks.
	Outgoing      []Summary `json:"outgoing"`
	OutgoingCount int       `json:"outgoingCount"`
	// Replaces lists, newest first, the destination's commits that a rewritten branch
	// takes off it. Any other push only adds commits.
	Replaces []Original `json:"replaces,omitempty"`
	// Secrets lists the files to which the commits add a secret, if they were
	// searched for a proposal. Unread says that the search was cut short.
	Secrets []File `json:"secrets,omitempty"`
	Unread  bool   `json:"unread,omitempty"`
}

// UpToDate reports whether the destination already is at the commit.
func (p Push) UpToDate() bool { return p.Expected == p.Commit }

// Summary names a commit that exists.
type Summary struct {
	ID      string `json:"id" log:"name"`
	Subject string `json:"subject" log:"text"`
}

// Span is a number of commits, of which the newest are listed.
type Span struct {
	Newest []Summary
	Count  int
}
