package worktree

import (
	"slices"
	"strings"

	"docket/domain/command/footprint"
	"docket/domain/journal"
	"docket/domain/journal/authorship"
)

// withoutForeign takes out of a file tool's changes those that somebody else made to
// its file while the call was open, as during a question or after a crash.
func (j *Journal) withoutForeign(r *Recording, p journal.Part) (_ journal.Part, err error) {
	files := make([]journal.Change, 0, len(p.Files))
	for _, c := range p.Files {
		switch {
		case c.Cause != journal.Written:
		case len(r.Dictation.Texts) > 0 && r.Footprint.Reach == footprint.Named && !j.othersMayWrite(r, p.Top+"/"+string(c.Path)):
			if c.Before, err = j.withForeign(c, r.Dictation); err != nil {
				return p, err
			}
		case r.Step.Interrupted && !j.isSpelledOut(c, r.Step.Call.Text):
			c.Cause = journal.Unclear
		}
		if c.Before != c.After {
			files = append(files, c)
		}
	}
	p.Files = files
	return p, nil
}

func (j *Journal) othersMayWrite(r *Recording, file string) bool {
	return slices.ContainsFunc(j.open, func(other *Recording) bool {
		return other != r && (other.Footprint.Reach == footprint.Anything || other.Footprint.Writes.Match(file))
	})
}

// withForeign returns the file as it would be without the changes that were dictated.
func (j *Journal) withForeign(c journal.Change, d authorship.Dictation) (v journal.Version, err error) {
	before, after, readable := j.texts(c)
	if !readable {
		return c.Before, nil
	}
	switch foreign := d.Foreign(before, after); foreign {
	case before:
		return c.Before, nil
	case after:
		return c.After, nil
	default:
		v.Mode = c.After.Mode
		v.ID, err = j.store.PutText([]byte(foreign))
		return v, err
	}
}

func (j *Journal) isSpelledOut(c journal.Change, command string) bool {
	before, after, readable := j.texts(c)
	unescaped := escapes.Replace(command)
	return readable && authorship.Dictation{Texts: []string{command, unescaped}}.Foreign(before, after) == before
}

// escapes are those that would otherwise join the word after them.
var escapes = strings.NewReplacer(`\n`, " ", `\t`, " ")
