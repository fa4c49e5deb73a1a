package git

import (
	"context"
	"os"
	"path"
	"slices"

	"docket/domain"
	"docket/domain/journal"
	"docket/domain/step"
)

// markSources sets Source on the new files that only their folder's name makes look built.
func (r *Repo) markSources(ctx context.Context, files []step.File) {
	judged := map[domain.Path]bool{}
	isOutput := func(folder domain.Path) bool {
		if _, known := judged[folder]; !known {
			judged[folder] = r.isOutput(ctx, folder)
		}
		return judged[folder]
	}
	for i, f := range files {
		if folders := step.ToolFolders(f.Path); f.Status != "M" && f.Status != "D" && len(folders) > 0 {
			files[i].Source = !slices.ContainsFunc(folders, isOutput)
		}
	}
}

// isOutput judges a folder with a tool's name. It is source if it has tracked
// files, or if it is among the sources with no project beside it that would fill it.
func (r *Repo) isOutput(ctx context.Context, folder domain.Path) bool {
	if tree, _ := r.Resolve(ctx, "HEAD:"+string(folder)); tree != "" {
		return false
	}
	around, name := path.Split(string(folder))
	clues := journal.Clues{Name: name, Beside: func(file string) bool {
		_, err := os.Lstat(r.abs(domain.Path(around + file)))
		return err == nil
	}}
	return around == "" || name[0] == '.' || clues.Kind() != journal.Work
}
