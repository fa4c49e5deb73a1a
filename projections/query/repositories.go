package query

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"docket/eventstore"
	"docket/projections/table"
)

// Repository is a project with all its clones and working trees on this machine.
type Repository struct {
	// Remotes are names as in eventstore.Identity, and Folders the top folders, of which some may be gone.
	Remotes, Folders []string
	// unnamed are the folders with events that only the folder can find.
	unnamed []string
}

// Name is that of its first remote or, without one, its first folder.
func (r Repository) Name() string {
	if i := slices.IndexFunc(r.Remotes, isHosted); i >= 0 {
		return r.Remotes[i]
	}
	return r.Folders[0]
}

func isHosted(name string) bool { return !strings.HasPrefix(name, "root:") }

// Narrow returns the filter with only the repository's events.
func (r Repository) Narrow(f Filter) Filter {
	f.Repos, f.Remotes = r.unnamed, r.Remotes
	return f
}

// same reports whether two are one project. A folder that has held two says nothing.
func (r Repository) same(other Repository) bool {
	shares := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
	}
	hosted := slices.ContainsFunc(r.Remotes, isHosted) && slices.ContainsFunc(other.Remotes, isHosted)
	return shares(r.Remotes, other.Remotes) || !hosted && shares(r.Folders, other.Folders)
}

func (r Repository) with(other Repository) Repository {
	union := func(a, b []string) []string {
		return append(a, slices.DeleteFunc(slices.Clone(b), func(item string) bool { return slices.Contains(a, item) })...)
	}
	return Repository{union(r.Remotes, other.Remotes), union(r.Folders, other.Folders), union(r.unnamed, other.unnamed)}
}

// Repositories lists those of the local log, by name.
func (l *Log) Repositories(ctx context.Context) (all []Repository, err error) {
	tx, err := table.Snapshot(ctx, l.local, l.Progress, table.Places)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	for place, err := range eventstore.Rows(ctx, tx, scanPlace, "SELECT folder, remotes FROM places ORDER BY folder, remotes") {
		if err != nil {
			return nil, err
		}
		for i := slices.IndexFunc(all, place.same); i >= 0; i = slices.IndexFunc(all, place.same) {
			place = all[i].with(place)
			all = slices.Delete(all, i, i+1)
		}
		all = append(all, place)
	}
	slices.SortFunc(all, func(a, b Repository) int { return strings.Compare(a.Name(), b.Name()) })
	return all, nil
}

func scanPlace(rows *sql.Rows) (Repository, error) {
	var scope eventstore.Scope
	err := rows.Scan(&scope.Repo, &scope.Remotes)
	place := Repository{Remotes: scope.Names(), Folders: []string{scope.Repo}}
	if scope.Remotes == "" {
		place.unnamed = []string{scope.Repo}
	}
	return place, err
}
