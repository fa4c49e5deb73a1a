package journal

import (
	"slices"

	"docket/domain"
)

// EachEdit visits the changes that the steps made to a working tree's files. Both
// versions are empty unless the journal has both as text.
func (j *Journal) EachEdit(top string, ids []string, visit func(file domain.Path, before, after string)) error {
	history, err := j.steps.History(top)
	for _, step := range history {
		if !slices.Contains(ids, step.ID) {
			continue
		}
		for _, part := range step.Parts {
			for _, c := range part.FilesFrom(top) {
				before, after := j.steps.Texts(c)
				visit(c.Path, before, after)
			}
		}
	}
	return err
}
