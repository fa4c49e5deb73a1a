package query

import (
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/change"
	"docket/projections"
	"docket/projections/table"
)

// Filter picks the events that meet all its conditions. The zero Filter picks
// every event.
type Filter struct {
	// Repos are top folders of working trees, and Remotes names as in
	// eventstore.Identity. Any of either will do.
	Repos, Remotes []string
	// Clones, with Remotes, adds the events in those folders that name no repository.
	Clones  []Clone
	Session string
	// Types are event types or their families, such as "guard". Any will do.
	Types []string
	// Since is the first moment, and Until the first that is too late.
	Since, Until time.Time
	// Text is words that must all occur, in any order and letter case.
	// Punctuation only separates them.
	Text string
	// Request picks the events that name it, and the runs and flows that they are part of.
	Request *change.Ref
	// Origin is a machine in a team store.
	Origin string
	// After and Before bound the sequence number, unless they are 0.
	After, Before int64
	// Limit keeps only so many of the newest events, unless it is 0.
	Limit int
	// First keeps only so many of the oldest instead.
	First int
	// Seqs are sequence numbers, of which any will do.
	Seqs []int64
	// Hash is an event's own, which takes a scan of the log to find.
	Hash string
	// Streams are names of streams, of which any will do.
	Streams []string
	// Naming picks only the events that name the request themselves.
	Naming *change.Ref
	// AnyOf are terms of the index, of which any will do.
	AnyOf []string

	// skipped are types that it leaves out.
	skipped []string
}

// PrintTerm is that of the events which hold the print of a commit.
const PrintTerm = table.PrintLabel

// FileTerm returns the term of the journal's steps that changed a file.
func FileTerm(path domain.Path) string { return table.FileLabel(path) }

// terms returns groups of terms. An event must have one term of every group.
// A term that ends in * stands for all that start so.
func (f Filter) terms() (groups [][]string, err error) {
	add := func(terms ...string) {
		if len(terms) > 0 {
			groups = append(groups, terms)
		}
	}
	groups = wordGroups(f.Text)
	if len(groups) == 0 && strings.TrimSpace(f.Text) != "" {
		return nil, domain.Refuse("no-words", "%q has no letters or digits, and only those are searched.", f.Text)
	} else if len(groups) > maxQueryWords {
		return nil, domain.Refuse("too-many-words", "A search takes at most %d words.", maxQueryWords)
	}
	if f.Naming != nil {
		add(table.RequestLabel(*f.Naming))
	}
	if f.Session != "" {
		add(table.SessionLabel(f.Session))
	}
	types, err := expandTypes(f.Types)
	add(labels(types, table.TypeLabel)...)
	folders := slices.Clone(f.Repos)
	for _, clone := range f.Clones {
		folders = append(folders, clone.Folder)
	}
	add(append(labels(folders, table.RepoLabel), labels(f.Remotes, table.RemoteLabel)...)...)
	add(f.AnyOf...)
	return groups, err
}

const maxQueryWords = 100

func labels(values []string, label func(string) string) (terms []string) {
	for _, value := range values {
		terms = append(terms, label(value))
	}
	return terms
}

func expandTypes(names []string) (types []string, err error) {
	for _, given := range names {
		name := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(given)), ".*")
		known := slices.DeleteFunc(projections.Catalog().Types(), func(t string) bool { return t != name && projections.Family(t) != name })
		if len(known) == 0 {
			return nil, domain.Refuse("unknown-type", "There is no event type %q. Give a type as `docket log` prints it, or one of the families %s.",
				given, strings.Join(projections.Families(), ", "))
		}
		types = append(types, known...)
	}
	return types, nil
}

// IsCommitID reports whether text could be a commit's id, or the start of one.
func IsCommitID(text string) bool {
	return len(text) >= 7 && len(text) <= 64 && strings.Trim(text, "0123456789abcdef") == ""
}
