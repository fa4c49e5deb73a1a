package git

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"docket/domain"
	"docket/domain/step"
	"docket/domain/summary"
	"docket/forge/local/internal/raw"
)

// recentCommits is the length of a log for which no range is given.
const recentCommits = "--max-count=10"

// ReadDiff feeds a git diff to reading, file by file, and returns its facts. One of
// the working tree also names the untracked files.
func (r *Repo) ReadDiff(ctx context.Context, q Query, reading *summary.Reading) (summary.Facts, error) {
	operands, err := r.diffOperands(ctx, q)
	specs, badPath := r.pathspecs(ctx, q.Paths)
	if err := cmp.Or(err, badPath); err != nil {
		return summary.Facts{}, err
	}
	var untracked summary.Untracked
	var listing errgroup.Group
	if !q.Staged && !q.isRange() {
		listing.Go(func() (err error) {
			untracked, err = r.untracked(ctx, specs)
			return err
		})
	}
	facts, err := r.readDiff(ctx, append(operands, specs...), reading)
	err = cmp.Or(listing.Wait(), err)
	return facts.With(untracked), err
}

func (r *Repo) readDiff(ctx context.Context, operands []string, reading *summary.Reading) (summary.Facts, error) {
	files, err := r.numstat(ctx, operands)
	if err != nil {
		return summary.Facts{}, err
	}
	reasons, err := r.unreadable(ctx, files)
	if err == nil && len(reasons) < len(files) {
		err = r.feedDiff(ctx, operands, reasons, reading)
	}
	return summary.DiffFacts(files, reasons), err
}

func (r *Repo) numstat(ctx context.Context, operands []string) ([]step.File, error) {
	out, err := r.Output(ctx, raw.Command{Args: diffArgs(append([]string{"-M", "--numstat", "-z"}, operands...)...)})
	if err != nil {
		return nil, err
	}
	var files []step.File
	for records := split(out, nul); len(records) > 0; {
		var f step.File
		f, records = cutNumstat(records)
		files = append(files, f)
	}
	return files, nil
}

// unreadable returns the files that a model is not to read, with the reasons.
func (r *Repo) unreadable(ctx context.Context, files []step.File) (map[domain.Path]string, error) {
	reasons := map[domain.Path]string{}
	if len(files) == 0 {
		return reasons, nil
	}
	var paths []domain.Path
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	out, err := r.Output(ctx, raw.Command{Args: []string{"check-attr", "-z", "--stdin", "linguist-generated"}, Stdin: strings.NewReader(nulList(paths))})
	if err != nil {
		return nil, err
	}
	// Each file has three records: its name, the attribute and the value.
	for i, records := range slices.Collect(slices.Chunk(split(out, nul), 3)) {
		if reason := summary.Unreadable(files[i], records[2]); reason != "" {
			reasons[files[i].Path] = reason
		}
	}
	return reasons, nil
}

// feedDiff also adds to reasons the files that turn out to be generated.
func (r *Repo) feedDiff(ctx context.Context, operands []string, reasons map[domain.Path]string, reading *summary.Reading) error {
	var previous domain.Path
	args := diffArgs(append([]string{"-M", "--unified=3"}, operands...)...)
	return r.eachSection(ctx, args, fileMarker, reading.Capacity(), func(file section) bool {
		name := file.path()
		if reasons[name] == "" && summary.DeclaresGenerated(file.text) {
			reasons[name] = summary.Generated
		}
		// A file that changes its type comes twice, as a removal and an addition.
		item := summary.Item{Name: name.String(), Text: file.text, Cut: file.cut, Continues: name == previous}
		previous = name
		return reasons[name] != "" || reading.Add(item)
	})
}

// ReadLog feeds a git log to reading, newest commit first, and returns its facts.
func (r *Repo) ReadLog(ctx context.Context, q Query, reading *summary.Reading) (summary.Facts, error) {
	operands, err := r.logOperands(ctx, q)
	specs, badPath := r.pathspecs(ctx, q.Paths)
	if err := cmp.Or(err, badPath); err != nil {
		return summary.Facts{}, err
	}
	operands = append(operands, specs...)
	var commits summary.Tally
	tally := append([]string{"rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%as %aN"}, operands...)
	err = r.eachSection(ctx, tally, eachLine, maxLine, func(line section) bool {
		date, author, _ := strings.Cut(strings.TrimSuffix(line.text, "\n"), " ")
		commits.Add(author, date)
		return true
	})
	facts := summary.LogFacts(commits)
	if err != nil || facts.Items == 0 {
		return facts, err
	}
	log := append([]string{
		"-c", "core.quotePath=false", "-c", "log.follow=false", "log", "--no-show-signature", "--no-notes", "--no-color", "--no-renames", "--name-status",
		"--encoding=UTF-8", "--abbrev=10", "--format=commit %h %as %aN%n%w(0,2,2)%B",
	}, operands...)
	return facts, r.eachSection(ctx, log, "commit ", reading.Capacity(), func(commit section) bool {
		id, _, _ := strings.Cut(strings.TrimPrefix(commit.text, "commit "), " ")
		return reading.Add(summary.Item{Name: strings.Clone(id), Text: commit.text, Cut: commit.cut})
	})
}
