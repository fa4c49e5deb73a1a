package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/journal"
)

const reflogMessage = "docket undo"

// setGit makes the part's changes to the index, refs, HEAD, stash and settings. What
// is no longer as the part found it is left alone, which is an error if strict.
func (t *tree) setGit(ctx context.Context, p journal.Part, strict bool) error {
	now, err := t.present(ctx, []journal.Part{p})
	if err != nil {
		return err
	}
	pending := func(moves []journal.Move, current names) []journal.Move {
		return slices.DeleteFunc(slices.Clone(moves), func(m journal.Move) bool {
			if strict && current[m.Name] != m.Before && current[m.Name] != m.After {
				err = cmp.Or(err, changedMeanwhile(m.Name))
			}
			return current[m.Name] != m.Before
		})
	}
	if !strict { // Otherwise the files have just changed, and with them what git says of their entries.
		p.Index = pending(p.Index, now.Index)
	}
	p.Refs, p.Stash, p.Config = pending(p.Refs, now.Refs), pending(p.Stash, now.Stash), pending(p.Config, now.Config)
	if now.Head.Branch != p.From.Branch || now.Head.Branch == "" && now.Head != p.From {
		p.From = p.To
	}
	for _, set := range []func(context.Context, journal.Part) error{t.setIndex, t.setRefs, t.setHead, t.setStash, t.setConfig} {
		if err == nil {
			err = set(ctx, p)
		}
	}
	return err
}

func (t *tree) setIndex(ctx context.Context, p journal.Part) error {
	if len(p.Index) == 0 {
		return nil
	}
	none, err := t.git(ctx, "hash-object", "--stdin") // any id of the right length
	if err != nil {
		return err
	}
	var removals, additions strings.Builder
	flagged := map[string]string{}
	for _, m := range p.Index {
		fmt.Fprintf(&removals, "0 %s\t%s\x00", strings.TrimSpace(none), string(m.Name))
		for _, line := range records(m.After, "\n") {
			if strings.HasPrefix(line, "--") {
				flagged[line] += string(m.Name) + nul
			} else {
				fmt.Fprintf(&additions, "%s\t%s\x00", line, string(m.Name))
			}
		}
	}
	if _, err := t.feed(ctx, removals.String()+additions.String(), "update-index", "--add", "--replace", "-z", "--index-info"); err != nil {
		return err
	}
	for flag, paths := range flagged {
		if flag == intentToAdd { // A file that is gone cannot be announced, and needs no announcing.
			_, _ = t.feed(ctx, paths, "--literal-pathspecs", "add", "--force", flag, "--pathspec-file-nul", "--pathspec-from-file=-")
		} else if _, err := t.feed(ctx, paths, "update-index", flag, "-z", "--stdin"); err != nil {
			return err
		}
	}
	_, _ = t.git(ctx, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh") // It only spares git some reading.
	return nil
}

// setRefs deletes first, because a ref and a folder of refs cannot have one name.
func (t *tree) setRefs(ctx context.Context, p journal.Part) (err error) {
	var deletions, updates string
	var links [][]string
	for _, m := range p.Refs {
		name, old := string(m.Name), m.Before
		if strings.HasPrefix(old, symbolic) {
			old = ""
		}
		switch target, isLink := strings.CutPrefix(m.After, symbolic); {
		case isLink:
			links = append(links, []string{"symbolic-ref", name, target})
		case m.After == "":
			deletions += strings.TrimSpace("delete "+name+" "+old) + "\n"
		case m.Before == "":
			updates += "create " + name + " " + m.After + "\n"
		default:
			updates += strings.TrimSpace("update "+name+" "+m.After+" "+old) + "\n"
		}
	}
	for _, transaction := range []string{deletions, updates} {
		if err == nil && transaction != "" {
			_, err = t.feed(ctx, transaction, "update-ref", "--no-deref", "-m", reflogMessage, "--stdin")
		}
	}
	return cmp.Or(err, t.each(ctx, links))
}

func (t *tree) each(ctx context.Context, commands [][]string) error {
	for _, args := range commands {
		if _, err := t.git(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) setHead(ctx context.Context, p journal.Part) (err error) {
	switch {
	case !p.Switches():
	case p.To.Branch != "":
		_, err = t.git(ctx, "symbolic-ref", "-m", reflogMessage, "HEAD", p.To.Branch)
	default:
		_, err = t.git(ctx, "update-ref", "-m", reflogMessage, "--no-deref", "HEAD", p.To.Commit)
	}
	return err
}

func (t *tree) setStash(ctx context.Context, p journal.Part) error {
	for _, m := range slices.Backward(p.Stash) {
		args := []string{"stash", "store", "--quiet", "--message=" + stashMessage(m.After), string(m.Name)}
		if m.After == "" {
			all, err := t.readRefs(ctx)
			if err != nil {
				return err
			}
			args = []string{"stash", "drop", "--quiet", fmt.Sprintf("stash@{%d}", slices.Index(all.StashOrder, m.Name))}
		}
		if _, err := t.git(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) setConfig(ctx context.Context, p journal.Part) error {
	var commands [][]string
	for _, m := range p.Config {
		if m.Before != "" {
			commands = append(commands, []string{"config", "--local", "--unset-all", string(m.Name)})
		}
		for _, value := range records(m.After, "\n") {
			commands = append(commands, []string{"config", "--local", "--add", "--", string(m.Name), strings.ReplaceAll(value, nul, "\n")})
		}
	}
	return t.each(ctx, commands)
}

// restoreObjects gives git the blobs and commits that the part leads to. One pack
// can rest on another, so it tries those of the history until nothing is missing.
func (t *tree) restoreObjects(ctx context.Context, p journal.Part, history journal.History) error {
	var staged strings.Builder
	for _, c := range p.Staged {
		staged.WriteString(t.store.Path(c.Before.ID) + "\n")
	}
	if len(p.Staged) > 0 {
		if _, err := t.feed(ctx, staged.String(), "hash-object", "-w", "--no-filters", "--stdin-paths"); err != nil {
			return err
		}
	}
	missing := t.lacks(ctx, p)
	for _, step := range history {
		for _, part := range step.Parts {
			if missing && part.Pack != "" && (part.Top == t.Top || part.Top == p.Top || p.Top == "") {
				t.unpack(ctx, part.Pack)
				missing = t.lacks(ctx, p)
			}
		}
	}
	if missing {
		return domain.Refuse("content-gone", "git has deleted commits that the undo needs, and the journal has no copy. Use --to DIR to get the files")
	}
	return nil
}

func (t *tree) lacks(ctx context.Context, p journal.Part) bool {
	tips := []string{p.To.Commit}
	for _, m := range p.Refs {
		tips = append(tips, m.After)
	}
	for _, m := range p.Stash {
		tips = append(tips, string(m.Name))
	}
	tips = slices.DeleteFunc(tips, func(id string) bool { return id == "" || strings.HasPrefix(id, symbolic) })
	_, err := t.feed(ctx, revisions(tips, nil), "rev-list", "--quiet", "--objects", "--missing=allow-promisor", "--stdin", "--not", "--all")
	return err != nil && len(tips) > 0
}

// unpack does what it can. What is still missing afterwards shows.
func (t *tree) unpack(ctx context.Context, id string) {
	if pack, err := os.Open(t.store.Path(id)); err == nil {
		defer pack.Close()
		_, _ = t.Output(ctx, command(pack, nil, "index-pack", "--stdin"))
	}
}
