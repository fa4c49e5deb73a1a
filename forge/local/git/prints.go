package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/domain/lineage"
	"docket/forge/local/internal/raw"
)

// commitFormat begins with a byte that begins no line of a diff.
const commitFormat = "--format=%x01%H%x00%P%x00%an <%ae>%x00%at%x00%ct%x00%s"

func parseCommit(line string) lineage.Commit {
	fields := append(strings.SplitN(strings.TrimSuffix(line[1:], "\n"), nul, 7), "", "", "", "", "", "")
	return lineage.Commit{
		ID: fields[0], Parents: strings.Fields(fields[1]), Author: fields[2], Authored: timeOf(fields[3]), Committed: timeOf(fields[4]),
		Subject: fields[5], Body: fields[6],
	}
}

func timeOf(text string) time.Time {
	seconds, _ := strconv.ParseInt(text, 10, 64) // A broken date counts as the earliest.
	return time.Unix(min(seconds, math.MaxInt32*64), 0).UTC()
}

// Commits lists, newest first, those that revisions such as "v1..main" name, and
// that were committed at since or later.
func (r *Repo) Commits(ctx context.Context, since time.Time, revisions ...string) ([]lineage.Commit, error) {
	var options []string
	if !since.IsZero() { // Plain --since would stop at the first commit whose clock was behind.
		options = []string{"--since-as-filter=" + since.UTC().Format("2006-01-02 15:04:05 -0700")}
	}
	return r.listCommits(ctx, raw.Command{}, slices.Concat(options, []string{"--end-of-options"}, revisions, []string{"--"})...)
}

// Present returns those of the commits that the repository has. It fetches none.
func (r *Repo) Present(ctx context.Context, ids ...string) ([]lineage.Commit, error) {
	c := raw.Command{Stdin: strings.NewReader(strings.Join(ids, "\n") + "\n"), Env: []string{"GIT_NO_LAZY_FETCH=1"}}
	return r.listCommits(ctx, c, "--no-walk=unsorted", "--ignore-missing", "--missing=allow-any", "--stdin")
}

func (r *Repo) listCommits(ctx context.Context, c raw.Command, args ...string) (commits []lineage.Commit, err error) {
	c.Args = append([]string{"rev-list", "--no-commit-header", "--encoding=UTF-8", commitFormat + "%x00%b%x00"}, args...)
	out, err := r.Output(ctx, c)
	for record := range strings.SplitSeq(out, nul+"\n") {
		if record != "" {
			commits = append(commits, parseCommit(record))
		}
	}
	return commits, err
}

// Prints returns those of commits that the repository has, in their order. No setting changes them.
func (r *Repo) Prints(ctx context.Context, ids ...string) (prints []lineage.Print, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	c := raw.Command{
		Args: []string{
			"-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false", "diff-tree", "--stdin", "--always", "--root", "--encoding=UTF-8", commitFormat,
			"--unified=1", "--full-index", "--no-renames", "--indent-heuristic", "--ignore-submodules=none",
		},
		Stdin: strings.NewReader(strings.Join(ids, "\n") + "\n"), Env: []string{"GIT_DIFF_OPTS=", "GIT_FLUSH=0"},
	}
	err = r.Stream(ctx, c, func(out io.Reader) (err error) {
		prints, err = readPrints(out)
		return err
	})
	return prints, err
}

func readPrints(out io.Reader) (prints []lineage.Print, err error) {
	var commit lineage.Commit
	var diff *lineage.Diff
	end := func() {
		if diff != nil {
			prints = append(prints, diff.Of(commit))
		}
	}
	lines := bufio.NewScanner(out)
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) {
		length := bytes.IndexByte(data, '\n') + 1
		if length == 0 {
			return 0, nil, nil
		}
		return length, data[:length], nil
	})
	for lines.Scan() {
		if line := lines.Bytes(); line[0] == 1 {
			end()
			commit, diff = parseCommit(string(line)), lineage.NewDiff()
		} else if diff != nil {
			diff.Read(line)
		}
	}
	end()
	return prints, lines.Err()
}

// mostRecorded bounds each list of commits that is made for the log.
const mostRecorded = 1000

// Between lists, newest first, the first commits that tip has and the others lack.
// What git cannot find has none.
func (r *Repo) Between(ctx context.Context, tip string, others ...string) []string {
	revisions := tip + "\n"
	for _, other := range others {
		if other != "" {
			revisions += "^" + other + "\n"
		}
	}
	out, _ := r.Output(ctx, raw.Command{
		Args: []string{"rev-list", "--max-count=" + strconv.Itoa(mostRecorded), "--ignore-missing", "--stdin"}, Stdin: strings.NewReader(revisions),
	})
	return lines(out)
}

// Bounds turns revisions such as "v1..main" into ids, with a caret before those that are left out.
func (r *Repo) Bounds(ctx context.Context, revisions ...string) ([]string, error) {
	if slices.ContainsFunc(revisions, func(revision string) bool { return strings.HasPrefix(revision, "-") }) {
		return nil, nil
	}
	out, err := r.git(ctx, slices.Concat([]string{"rev-parse"}, revisions, []string{"--"})...)
	return slices.DeleteFunc(lines(out), func(line string) bool { return line == "--" }), err
}

// Edition differs once the same ids may lead to other commits, or the remotes are others.
func (r *Repo) Edition() (edition string) {
	for _, name := range []string{"config", "shallow", "refs/replace", "objects/pack", "FETCH_HEAD"} {
		if file, err := os.Stat(filepath.Join(r.CommonDir, name)); err == nil {
			edition += fmt.Sprintln(name, file.ModTime().UnixNano(), file.Size())
		}
	}
	return edition
}
