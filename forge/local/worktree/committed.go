package worktree

import (
	"context"
	"slices"

	"docket/domain"
	"docket/domain/journal"
)

// commitCache holds what has been read of commits, which never change.
type commitCache struct {
	// entries is by commit, and has "" for a path that the commit lacks. Versions is by entry.
	entries  map[pathIn]string
	versions map[pathIn]journal.Version
	// attributes is the stamp of the file that says how git converts the others.
	attributes stamp
}

type pathIn struct {
	object string
	path   domain.Path
}

// committed returns the versions that a commit has at the paths.
func (t *tree) committed(ctx context.Context, commit string, paths []domain.Path) (map[domain.Path]journal.Version, error) {
	const most = 50_000
	c := &t.commits
	if attributes := stampOf(t.abs(".gitattributes")); c.entries == nil || len(c.entries) > most || attributes != c.attributes {
		*c = commitCache{entries: map[pathIn]string{}, versions: map[pathIn]journal.Version{}, attributes: attributes}
	}
	if err := t.cacheEntries(ctx, commit, paths); err != nil {
		return nil, err
	}
	versions, unread := map[domain.Path]journal.Version{}, names{}
	for _, p := range paths {
		entry := c.entries[pathIn{commit, p}]
		if v := c.versions[pathIn{entry, p}]; v.Saved() {
			versions[p] = v
		} else {
			unread[p] = entry
		}
	}
	read, err := t.checkOut(ctx, unread)
	for p, v := range read {
		versions[p], c.versions[pathIn{unread[p], clone(p)}] = v, v
	}
	return versions, err
}

func (t *tree) cacheEntries(ctx context.Context, commit string, paths []domain.Path) error {
	unknown := slices.DeleteFunc(slices.Clone(paths), func(p domain.Path) bool {
		_, known := t.commits.entries[pathIn{commit, p}]
		return known
	})
	found, err := t.entries(ctx, commit, unknown)
	if err != nil {
		return err
	}
	for _, p := range unknown {
		t.commits.entries[pathIn{commit, clone(p)}] = found[p]
	}
	return nil
}
