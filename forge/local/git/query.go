package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/summary"
	"docket/forge/local/internal/raw"
)

// Query says what a diff or a log covers. Every field is optional.
type Query struct {
	// Revision may be a range.
	Revision string
	// Paths are files, folders or patterns, from the folder in which the repository was opened.
	Paths []domain.Path
	// Staged compares the index in place of the working tree.
	Staged bool
	// Since is a commit, or a time as git reads one.
	Since string
}

func (q Query) isRange() bool {
	return slices.ContainsFunc([]string{"..", "^!", "^@", "^-"}, func(sign string) bool { return strings.Contains(q.Revision, sign) })
}

func checkRevision(revision string) error {
	if strings.HasPrefix(revision, "-") || strings.Contains(revision, nul) {
		return domain.Refuse("bad-revision", "%q is not a revision, and options are not accepted. Give one such as HEAD~3 or main..HEAD; staged, since and paths are arguments of their own.", revision)
	}
	return nil
}

// pathspecs begins with the -- that sets them off. It refuses a name that git has
// never had, which would otherwise pass for a file without changes.
func (r *Repo) pathspecs(ctx context.Context, paths []domain.Path) ([]string, error) {
	specs := []string{"--"}
	for _, given := range paths {
		if !filepath.IsAbs(string(given)) {
			given = domain.Path(filepath.Join(r.Folder, string(given)))
		}
		name, err := r.Relative(given)
		if err != nil {
			return nil, err
		}
		spec := "./" + string(name) // So it cannot begin with a pathspec's magic.
		if _, err := os.Lstat(r.abs(name)); err != nil && !strings.ContainsAny(spec, "*?[") && !r.hasHad(ctx, spec) {
			return nil, domain.Refuse("no-such-path", "There is no %s in this repository or its history. Give paths relative to the working directory.", name)
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func (r *Repo) hasHad(ctx context.Context, spec string) bool {
	staged, _ := r.git(ctx, "ls-files", "--", spec)
	committed, _ := r.git(ctx, "rev-list", "--max-count=1", "--all", "--", spec)
	return staged+committed != ""
}

// since returns the commit that a Query's Since names, or else its time in seconds.
func (r *Repo) since(ctx context.Context, text string) (commit, seconds string, err error) {
	if err := checkRevision(text); err != nil {
		return "", "", err
	} else if commit, err = r.Resolve(ctx, text+"^{commit}"); commit != "" || ExitCode(err) < 0 {
		return commit, "", err
	}
	// Git gives a day without a time the present one.
	moment := strings.ToLower(text)
	if _, err := time.Parse(time.DateOnly, moment); err == nil || moment == "yesterday" {
		moment += " 00:00:00"
	} else if moment == "today" {
		moment = "00:00:00"
	}
	// Unlike --since, this refuses what is no time at all.
	seconds, err = r.git(ctx, "-c", "docket.since="+moment, "config", "--type=expiry-date", "docket.since")
	if n, _ := strconv.ParseInt(seconds, 10, 40); err != nil || n <= 0 || n > time.Now().Unix() || looksLikeRef(text) {
		return "", "", domain.Refuse("bad-since", "%q is neither a commit nor a time in the past. Give one such as v1.2, 2025-03-01, yesterday or \"2 weeks ago\".", text)
	}
	return "", seconds, nil
}

// looksLikeRef catches a mistyped v1.2 or HEAD~99, in whose digits git would find a date.
func looksLikeRef(text string) bool {
	return !strings.Contains(text, " ") && strings.ContainsAny(text, "0123456789") && !strings.ContainsAny(text[:1], "0123456789@")
}

// diffOperands compares with the last commit, if any, unless the query names another.
func (r *Repo) diffOperands(ctx context.Context, q Query) (operands []string, err error) {
	base := q.Revision
	switch {
	case q.Since != "" && q.Revision != "":
		return nil, domain.Refuse("bad-arguments", "ref and since both say what to compare with. Give one of them.")
	case q.Staged && q.isRange():
		return nil, domain.Refuse("bad-arguments", "staged compares the index with one commit, and %q is a range. Leave one of them out.", q.Revision)
	case q.Since != "":
		base, err = r.lastBefore(ctx, q.Since)
	case base == "":
		base, err = r.Resolve(ctx, "HEAD")
	}
	if base == "" && err == nil {
		base, err = r.treeOf(ctx, "")
	}
	if q.Staged {
		operands = []string{"--cached"}
	}
	return append(operands, base), cmp.Or(err, checkRevision(base))
}

// lastBefore returns where the branch was at that time, or "" if it had no commit yet.
func (r *Repo) lastBefore(ctx context.Context, since string) (string, error) {
	commit, seconds, err := r.since(ctx, since)
	if seconds == "" {
		return commit, err
	}
	return r.git(ctx, "rev-list", "--max-count=1", "--first-parent", "--min-age="+seconds, "--ignore-missing", "HEAD", "--")
}

// logOperands takes the last ten commits, or as many as there are, unless the query says which.
func (r *Repo) logOperands(ctx context.Context, q Query) ([]string, error) {
	operands := []string{q.Revision}
	if q.Revision == "" {
		operands = []string{"--ignore-missing", "HEAD"}
	}
	if err := checkRevision(q.Revision); err != nil || q.Since == "" && q.Revision != "" {
		return operands, err
	} else if q.Since == "" {
		return append(operands, recentCommits), nil
	}
	commit, seconds, err := r.since(ctx, q.Since)
	if commit != "" {
		return append(operands, "^"+commit), nil
	}
	return append(operands, "--max-age="+seconds), err
}

// untracked counts the files that no diff shows.
func (r *Repo) untracked(ctx context.Context, specs []string) (found summary.Untracked, err error) {
	command := raw.Command{Args: append([]string{"-c", "core.quotePath=false", "ls-files", "--others", "--exclude-standard"}, specs...)}
	err = r.eachSectionOf(ctx, command, eachLine, maxLine, func(line section) bool {
		found.Add(domain.ParsePath(strings.TrimSuffix(line.text, "\n")))
		return true
	})
	return found, err
}
