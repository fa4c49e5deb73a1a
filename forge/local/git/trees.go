package git

import (
	"bufio"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// mostHeld bounds the bytes of new trees that are kept in memory.
const mostHeld = 16 << 20

// trees reads and merges trees with one git process, however many there are.
type trees struct {
	repo      *Repo
	questions io.Writer
	answers   *bufio.Reader
	// made holds the new trees that are still in the pack.
	made map[string]string
	pack *pack
}

// withTrees is for a repository whose ids look like that one. The trees that use makes are stored when it ends.
func (r *Repo) withTrees(ctx context.Context, like string, use func(*trees) error) error {
	input, questions, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	defer questions.Close()
	return r.Stream(ctx, raw.Command{Args: []string{"cat-file", "--batch=%(objectname) %(objectsize)"}, Stdin: input}, func(out io.Reader) error {
		t := &trees{repo: r, questions: questions, answers: bufio.NewReader(out), made: map[string]string{}, pack: newPack(like)}
		err := use(t)
		_ = questions.Close() // That ends git.
		if _, readErr := io.Copy(io.Discard, out); err != nil || readErr != nil {
			return cmp.Or(err, readErr)
		}
		return t.store(ctx)
	})
}

func (t *trees) store(ctx context.Context) error {
	clear(t.made)
	return t.repo.store(ctx, t.pack, step.StoreArgs())
}

// of returns the id of a commit's tree, or of the empty one for "".
func (t *trees) of(commit string) (string, error) {
	if commit == "" {
		return t.write(nil), nil
	}
	id, _, err := t.ask(commit + "^{tree}")
	return id, err
}

func (t *trees) ask(name string) (id, content string, err error) {
	if _, err := io.WriteString(t.questions, name+"\n"); err != nil {
		return "", "", err
	}
	var size int
	if _, err := fmt.Fscanln(t.answers, &id, &size); err != nil {
		return "", "", fmt.Errorf("cannot read the tree %s: %w", name, err)
	}
	answer := make([]byte, size+len("\n"))
	_, err = io.ReadFull(t.answers, answer)
	return id, string(answer[:size]), err
}

// folder is a tree's entries by name. Their ids are in binary, as the tree has them.
type folder map[string]entry

func (e entry) isFolder() bool { return strings.TrimLeft(e.mode, "0") == "40000" }

func (t *trees) read(id string) (_ folder, err error) {
	content, isNew := t.made[id]
	if !isNew {
		_, content, err = t.ask(id)
	}
	entries, length := folder{}, hex.DecodedLen(len(id))
	for content != "" && err == nil {
		heading, rest, _ := strings.Cut(content, nul)
		if len(rest) < length {
			return nil, fmt.Errorf("the tree %s is damaged", id)
		}
		mode, name, _ := strings.Cut(heading, " ")
		entries[name], content = entry{mode, rest[:length]}, rest[length:]
	}
	return entries, err
}

func (t *trees) write(entries folder) string {
	var names []string
	for name, e := range entries {
		if e.isFolder() { // Git sorts a folder as if it ended in a slash.
			name += "/"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	var content strings.Builder
	for _, name := range names {
		name = strings.TrimSuffix(name, "/")
		content.WriteString(entries[name].mode + " " + name + nul + entries[name].id)
	}
	id := t.pack.add(treeKind, content.String())
	t.made[id] = content.String()
	return id
}

// carryOver is as a Repo's, but leaves git out unless both sides have changed one path.
func (t *trees) carryOver(ctx context.Context, from, to, onto string) (tree string, conflicts []domain.Path, err error) {
	if from == to {
		return onto, nil, nil
	} else if from == onto || to == onto {
		return to, nil, nil
	}
	merged, err := t.merge(from, to, onto)
	if merged != nil {
		tree = t.write(merged)
	}
	if err == nil && (merged == nil || t.pack.entries.Len() > mostHeld) {
		err = t.store(ctx)
	}
	if merged != nil || err != nil {
		return tree, nil, err
	}
	return t.repo.carryOver(ctx, from, to, onto)
}

// merge returns nil if both sides have changed one path, even in the same way, or if one has
// removed a folder in which the other has changed something. Only there can a rename matter.
func (t *trees) merge(from, to, onto string) (folder, error) {
	base, baseErr := t.read(from)
	theirs, theirErr := t.read(to)
	ours, ourErr := t.read(onto)
	if err := cmp.Or(baseErr, theirErr, ourErr); err != nil {
		return nil, err
	}
	for _, name := range base.differences(theirs) {
		if ours[name] == base[name] {
			ours[name] = theirs[name]
			continue
		} else if !base[name].isFolder() || !theirs[name].isFolder() || !ours[name].isFolder() {
			return nil, nil
		}
		inner, err := t.merge(base.idOf(name), theirs.idOf(name), ours.idOf(name))
		if len(inner) == 0 {
			return nil, err
		}
		id, _ := hex.DecodeString(t.write(inner)) // It has just been encoded.
		ours[name] = entry{ours[name].mode, string(id)}
	}
	maps.DeleteFunc(ours, func(_ string, e entry) bool { return e == entry{} })
	return ours, nil
}

func (f folder) idOf(name string) string { return hex.EncodeToString([]byte(f[name].id)) }

func (f folder) differences(other folder) (names []string) {
	for name, e := range f {
		if other[name] != e {
			names = append(names, name)
		}
	}
	for name := range other {
		if _, shared := f[name]; !shared {
			names = append(names, name)
		}
	}
	return names
}
