package step

// Push binds what is published and where.
type Push struct {
	Remote string `json:"remote"`
	// URLs are the remote's push addresses, without user information.
	URLs []string `json:"urls"`
	// Branch is the short name of both the local branch and its destination.
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	// Expected is the destination's commit, or empty if it does not exist yet.
	Expected string `json:"expected,omitempty"`
	// Outgoing lists the newest of the OutgoingCount commits that the target lacks.
	Outgoing      []Summary `json:"outgoing"`
	OutgoingCount int       `json:"outgoingCount"`
}

// Summary names a commit that exists.
type Summary struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}
