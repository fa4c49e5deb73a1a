package step

// These steps keep a PR flow's branch up to date, and remove it in the end.

// Copy is a branch on a remote.
type Copy struct {
	Remote string `json:"remote" log:"name"`
	// URLs are the remote's push addresses, without user information.
	URLs   []string `json:"urls" log:"name"`
	Branch string   `json:"branch" log:"name"`
	// Head is where it must still be.
	Head string `json:"head" log:"name"`
}

// PushOf returns the push that moves it to a commit, or with "" deletes it.
func (c Copy) PushOf(commit string) Push {
	return Push{Remote: c.Remote, URLs: c.URLs, Branch: c.Branch, Expected: c.Head, Commit: commit}
}

// CatchUp pushes Commit, a clean merge of Target into Head. It moves no local branch, and touches no file.
type CatchUp struct {
	Copy
	Target string `json:"target" log:"name"`
	Commit string `json:"commit" log:"name"`
}

// Delete deletes a branch on a remote.
type Delete struct{ Copy }

// Pull moves a local branch forward, and its files if it is checked out.
type Pull struct {
	Branch string `json:"branch" log:"name"`
	From   string `json:"from" log:"name"`
	To     string `json:"to" log:"name"`
	// Merges says that To was made for it, by merging From with the request's head.
	Merges bool `json:"merges,omitempty"`
}

// Return fast-forwards Target, switches to it if Branch is checked out, and deletes Branch.
type Return struct {
	Branch string `json:"branch" log:"name"`
	// Head is where Branch must still be, or empty if it is gone.
	Head string `json:"head,omitempty" log:"name"`
	// Target is empty if it stays as it is. From is empty if there is no such local branch yet.
	Target Pull `json:"target,omitzero"`
	// Remote is the one that a new Target tracks.
	Remote string `json:"remote,omitempty" log:"name"`
}
