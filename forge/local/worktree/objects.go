package worktree

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/journal"
	"docket/forge/local/git"
)

// checkOut saves index entries as git would write them to disk, through its filters.
func (t *tree) checkOut(ctx context.Context, entries names) (map[domain.Path]journal.Version, error) {
	var listing strings.Builder
	var wanted []candidate
	for _, p := range slices.Sorted(maps.Keys(entries)) {
		if len(blobs(entries[p])) > 0 {
			listing.WriteString(strings.TrimSuffix(entries[p], "\n") + "\t" + string(p) + nul)
			wanted = append(wanted, candidate{path: p})
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	scratch, err := t.store.Scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	env, plain := []string{"GIT_INDEX_FILE=" + scratch + "/index"}, []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false"}
	if _, err := t.Output(ctx, command(strings.NewReader(listing.String()), env, append(plain, "update-index", "--add", "-z", "--index-info")...)); err != nil {
		return nil, err
	}
	_, _ = t.Output(ctx, command(nil, env, append(plain, "checkout-index", "--all", "--prefix="+scratch+"/files/")...)) // It writes all that it can.
	found := map[domain.Path]file{}
	err = plainFolder(scratch+"/files", t.store).look(wanted, found)
	versions := map[domain.Path]journal.Version{}
	for _, c := range wanted {
		versions[c.path] = found[c.path].Version
		if !versions[c.path].Saved() {
			versions[c.path] = journal.Version{ID: "unsaved " + blobs(entries[c.path])[0], Mode: 0o644, Unsaved: true}
		}
	}
	return versions, err
}

// saveStaged saves the blobs that the part takes out of the index, and that no commit has.
func (t *tree) saveStaged(ctx context.Context, p *journal.Part, before *state) error {
	var ids []string
	var staged []journal.Change
	for _, m := range p.Index {
		for _, id := range blobs(before.Index[m.Name]) {
			if !strings.Contains(before.Committed[m.Name]+m.After, id) {
				ids, staged = append(ids, id), append(staged, journal.Change{Path: m.Name, After: before.Files[m.Name].Version})
			}
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return t.Stream(ctx, command(strings.NewReader(strings.Join(ids, "\n")+"\n"), nil, "cat-file", "--batch=%(objectsize)"), func(out io.Reader) error {
		in := bufio.NewReader(out)
		for _, c := range staged {
			id, err := t.saveBlob(in)
			if err != nil {
				return err
			} else if id != "" {
				c.Before = journal.Version{ID: id, Mode: 0o644}
				p.Staged = append(p.Staged, c)
			}
		}
		return nil
	})
}

// saveBlob saves the next that git cat-file prints, unless that one is missing.
func (t *tree) saveBlob(in *bufio.Reader) (id string, err error) {
	var size int64
	header, err := in.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") {
		return "", err
	} else if _, err := fmt.Sscan(header, &size); err != nil {
		return "", err
	}
	if id, err = t.store.PutStream(io.LimitReader(in, size)); err == nil {
		_, err = in.Discard(1)
	}
	return id, err
}

// tips lists the objects that refs and stash entries lead to.
func (r refs) tips() (ids []string) {
	for _, value := range r.Refs {
		if !strings.HasPrefix(value, symbolic) {
			ids = append(ids, value)
		}
	}
	for id := range r.Stash {
		ids = append(ids, string(id))
	}
	return ids
}

// revisions is the input with which git lists what some objects lead to, and others do not.
func revisions(wanted, others []string) string {
	var text strings.Builder
	for _, id := range wanted {
		text.WriteString(id + "\n")
	}
	for _, id := range others {
		if id != "" {
			text.WriteString("^" + id + "\n")
		}
	}
	return text.String()
}

// saveOrphans packs what the part leaves to git gc, which would delete it.
func (t *tree) saveOrphans(ctx context.Context, p *journal.Part, after *state) error {
	remaining := append(after.Refs.tips(), after.Head.Commit)
	dropped := []string{p.From.Commit}
	if p.From.Branch != "" || p.From == p.To {
		dropped = nil
	}
	for i, m := range p.Refs {
		p.Refs[i].Drops = m.Before != "" && (m.After == "" || !t.leadsTo(ctx, m.After, m.Before))
		if p.Refs[i].Drops && !strings.HasPrefix(m.Before, symbolic) {
			dropped = append(dropped, m.Before)
		}
	}
	for _, m := range p.Stash {
		dropped = append(dropped, string(m.Name))
	}
	dropped = slices.DeleteFunc(dropped, func(id string) bool { return slices.Contains(remaining, id) })
	if len(dropped) == 0 {
		return nil
	}
	return t.savePack(ctx, p, revisions(dropped, remaining))
}

func (t *tree) leadsTo(ctx context.Context, descendant, ancestor string) bool {
	_, err := t.git(ctx, "merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant)
	return err == nil
}

func (t *tree) savePack(ctx context.Context, p *journal.Part, revisions string) error {
	const emptyPack = 12 + 32 // a header and a checksum
	pack := &io.LimitedReader{N: fullAllowance.bytes}
	err := t.Stream(ctx, command(strings.NewReader(revisions), nil, "pack-objects", "--revs", "--quiet", "--stdout"), func(out io.Reader) (err error) {
		pack.R = out
		p.Pack, err = t.store.PutStream(pack)
		return err
	})
	if _, gone := errors.AsType[*git.Error](err); gone || pack.N == 0 || fullAllowance.bytes-pack.N <= emptyPack {
		p.Pack = "" // Git may still have them when they are wanted.
		return nil
	}
	return err
}
