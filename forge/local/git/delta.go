package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

const (
	modeLink      = "120000"
	modeSubmodule = "160000"
	modeAbsent    = "000000"
)

// entry is what a tree or an index holds for a path. An absent path has
// modeAbsent and an id of zeros.
type entry struct{ mode, id string }

func (e entry) isFile() bool { return strings.HasPrefix(e.mode, "100") }

// delta is the difference at one path between two trees, or a tree and an index.
type delta struct {
	step.File
	before, after entry
}

// deltas runs a diff command with --raw, and reads --numstat too if it is asked for.
func (r *Repo) deltas(ctx context.Context, env []string, command string, args ...string) ([]delta, error) {
	return r.deltasWith(ctx, raw.Command{Env: env}, command, args...)
}

// between returns where two trees differ. Git would read the index for nothing.
func (r *Repo) between(ctx context.Context, from, to string) ([]delta, error) {
	return r.deltas(ctx, []string{"GIT_INDEX_FILE=" + r.GitDir + "/docket-no-index"}, "diff-tree", from, to)
}

// deltasWith takes git's own options and variables from c.
func (r *Repo) deltasWith(ctx context.Context, c raw.Command, command string, args ...string) ([]delta, error) {
	c.Args = slices.Concat(c.Args, []string{command, "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none"}, args, []string{"--"})
	out, err := r.Output(ctx, c)
	if err != nil {
		return nil, err
	}
	var deltas []delta
	records := split(out, nul)
	for len(records) > 1 && strings.HasPrefix(records[0], ":") {
		f := strings.Fields(records[0][1:])
		d := delta{before: entry{f[0], f[2]}, after: entry{f[1], f[3]}}
		d.Status = f[4][:1]
		if d.Status == "R" {
			d.From, records = domain.Path(records[1]), records[1:]
		}
		d.Path, records = domain.Path(records[1]), records[2:]
		deltas = append(deltas, d)
	}
	for i := 0; i < len(deltas) && len(records) > 0; i++ {
		var counted step.File
		counted, records = cutNumstat(records)
		deltas[i].Added, deltas[i].Removed, deltas[i].Binary = counted.Added, counted.Removed, counted.Binary
	}
	return deltas, nil
}

// cutNumstat takes the first file from the records of --numstat -z.
func cutNumstat(records []string) (step.File, []string) {
	fields := strings.SplitN(records[0], "\t", 3)
	f := step.File{Path: domain.Path(fields[2]), Binary: fields[0] == "-"}
	f.Added, _ = strconv.Atoi(fields[0]) // A binary file counts as 0.
	f.Removed, _ = strconv.Atoi(fields[1])
	if f.Path != "" {
		return f, records[1:]
	}
	f.From, f.Path = domain.Path(records[1]), domain.Path(records[2])
	return f, records[3:]
}

// entries maps paths to what an index holds for them.
type entries map[domain.Path]entry

// staged returns the entries of an index that differ from a tree. The index is
// the real one unless env names another.
func (r *Repo) staged(ctx context.Context, env []string, tree string) (entries, error) {
	deltas, err := r.deltas(ctx, env, "diff-index", "--cached", "--ita-invisible-in-index", tree)
	staged := make(entries, len(deltas))
	for _, d := range deltas {
		staged[d.Path] = d.after
	}
	return staged, err
}

// fingerprint identifies the entries of paths, and is "" if there are none.
func (e entries) fingerprint(paths ...domain.Path) string {
	var b strings.Builder
	for _, p := range paths {
		if found, ok := e[p]; ok {
			b.WriteString(found.mode + domain.ShortID(found.id))
		}
	}
	return b.String()
}

// sizes returns the length of each object.
func (r *Repo) sizes(ctx context.Context, ids []string) (map[string]int64, error) {
	out, err := r.catFile(ctx, "--batch-check=%(objectsize)", ids)
	sizes := make(map[string]int64, len(ids))
	for i, size := range lines(out) {
		sizes[ids[i]], _ = strconv.ParseInt(size, 10, 64) // A missing object counts as empty.
	}
	return sizes, err
}

// blobs returns the content of each object.
func (r *Repo) blobs(ctx context.Context, ids []string) (map[string]string, error) {
	out, err := r.catFile(ctx, "--batch=%(objectsize)", ids)
	if err != nil {
		return nil, err
	}
	blobs := make(map[string]string, len(ids))
	for _, id := range ids {
		header, rest, _ := strings.Cut(out, "\n")
		size, err := strconv.Atoi(header)
		if err != nil {
			return nil, fmt.Errorf("read object: %s", header)
		}
		blobs[id], out = rest[:size], rest[size+1:]
	}
	return blobs, nil
}

func (r *Repo) catFile(ctx context.Context, format string, ids []string) (string, error) {
	if len(ids) == 0 {
		return "", nil
	}
	return r.Output(ctx, raw.Command{Args: []string{"cat-file", "--buffer", format}, Stdin: strings.NewReader(strings.Join(ids, "\n") + "\n")})
}
