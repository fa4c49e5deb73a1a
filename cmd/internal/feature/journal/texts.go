package journal

import (
	"slices"

	"docket/domain"
	"docket/domain/herald"
)

// Unexplained returns the files that changed during the steps in ways that the hook
// does not explain, and so may hold a save of the user's.
func (j *Journal) Unexplained(top string, ids []string, hook herald.HookText) (map[domain.Path]bool, error) {
	history, err := j.steps.History(top)
	files := map[domain.Path]bool{}
	for _, step := range history {
		if !slices.Contains(ids, step.ID) {
			continue
		}
		for _, part := range step.Parts {
			for _, c := range part.FilesFrom(top) {
				before, after := j.steps.Texts(c) // Both are empty unless the journal has both as text.
				files[c.Path] = files[c.Path] || before == after || !hook.Explains(before, after)
			}
		}
	}
	return files, err
}
