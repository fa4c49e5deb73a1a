package summary

import "docket/domain"

// Untracked counts the files that git does not track, and names the first.
type Untracked struct {
	names []string
	total int
}

// Add counts one.
func (u *Untracked) Add(name domain.Path) {
	if u.total++; len(u.names) < maxListed {
		u.names = append(u.names, shown(name.String())+": untracked")
	}
}

// With returns a diff's facts with the untracked files, whose content is in no diff.
func (f Facts) With(u Untracked) Facts {
	if u.total == 0 {
		return f
	} else if len(f.Rows) == 0 {
		f.Headline = "No tracked file has changed."
	}
	f.Headline += " " + domain.Count(u.total, "untracked file") + ", not read."
	f.Rows = append(f.Rows, withRest(u.names, u.total, "untracked file")...)
	return f
}
