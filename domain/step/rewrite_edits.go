package step

// MaxRewritten is how far back a rewrite reaches, in commits.
const MaxRewritten = 1000

// Edits is a rewrite as the agent asks for it. A commit that it does not name
// stays as it is, so that none is dropped by being forgotten.
type Edits struct {
	Reword []Rewording `json:"reword"`
	Squash []Squash    `json:"squash"`
	// Order lists commits that follow each other, as they should, oldest first.
	Order []string `json:"order"`
	Drop  []string `json:"drop"`
	// Onto names the branch to move onto.
	Onto string `json:"onto"`
}

// Rewording gives a commit a new message.
type Rewording struct {
	Commit  string `json:"commit"`
	Message string `json:"message"`
}

// Squash makes one commit of several, in the place of the oldest. Without a
// Message it has all of theirs.
type Squash struct {
	Commits []string `json:"commits"`
	Message string   `json:"message"`
}

// Names returns each place where the edits name a commit, for replacing the name with an id.
func (e *Edits) Names() (names []*string) {
	lists := [][]string{e.Order, e.Drop}
	for _, s := range e.Squash {
		lists = append(lists, s.Commits)
	}
	for _, list := range lists {
		for i := range list {
			names = append(names, &list[i])
		}
	}
	for i := range e.Reword {
		names = append(names, &e.Reword[i].Commit)
	}
	return names
}
