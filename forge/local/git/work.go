package git

import (
	"context"
	"os"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
	"docket/forge/local/internal/raw"
)

// Portion is a changed file that is to be committed.
type Portion struct {
	Path    domain.Path
	Tracked bool
	// Text, if set, is committed in place of what the file holds.
	Text       *string
	Executable bool
	// KeepStaged says that the index has other work on the file, which stays staged.
	KeepStaged bool
}

// Work is a commit's worth of uncommitted changes.
type Work struct {
	// Draft, which lacks a message, commits them.
	Draft step.Draft
	// Paths lists the files that Draft changes.
	Paths []domain.Path
	// Flagged says why each file that a person should look at is left out.
	Flagged map[domain.Path]string
}

// Gather drafts a commit of the portions, which are in order.
func (r *Repo) Gather(ctx context.Context, portions []Portion) (Work, error) {
	work := Work{Draft: step.Draft{Whole: true}, Flagged: r.flagsOfNew(ctx, portions)}
	for _, p := range portions {
		if p.KeepStaged {
			work.Draft.KeepStaged = append(work.Draft.KeepStaged, p.Path)
		}
		switch {
		case work.Flagged[p.Path] != "":
		case p.Text == nil:
			work.Draft.Files, work.Paths = append(work.Draft.Files, p.Path), append(work.Paths, p.Path)
		default:
			if err := r.takePart(ctx, &work, p); err != nil {
				return work, err
			}
		}
	}
	if len(work.Draft.Files) == 0 {
		return work, nil
	}
	files, err := r.inspect(ctx, nil, work.Draft.Files, searchTime)
	work.leaveOutFlagged(files)
	return work, err
}

// leaveOutFlagged keeps back both names of a file that has moved.
func (w *Work) leaveOutFlagged(files []step.File) {
	left := map[domain.Path]bool{}
	for _, f := range files {
		if f.Flag() != "" {
			w.Flagged[f.Path], left[f.Path], left[f.From] = f.Flag(), true, true
		}
	}
	isLeft := func(name domain.Path) bool { return left[name] }
	w.Draft.Files, w.Paths = slices.DeleteFunc(w.Draft.Files, isLeft), slices.DeleteFunc(w.Paths, isLeft)
}

func (r *Repo) takePart(ctx context.Context, work *Work, p Portion) error {
	blob, err := r.storeText(ctx, p.Path, *p.Text)
	if err != nil {
		return err
	}
	version, hunks, err := r.versionOf(ctx, p, blob)
	part := step.File{Path: p.Path, Status: "M"}
	r.newSearch(ctx).markFile(ctx, &part, hunks)
	if part.Flag() != "" {
		work.Flagged[p.Path] = part.Flag()
	} else if hunks != "" {
		work.Draft.Versions, work.Paths = append(work.Draft.Versions, version), append(work.Paths, p.Path)
	}
	return err
}

// storeText writes a blob as git's filters for the path make it.
func (r *Repo) storeText(ctx context.Context, name domain.Path, text string) (string, error) {
	return r.Line(ctx, raw.Command{Args: []string{"hash-object", "-w", "--stdin", "--path=" + string(name)}, Stdin: strings.NewReader(text)})
}

// versionOf returns the portion as an entry, and its difference from HEAD.
func (r *Repo) versionOf(ctx context.Context, p Portion, blob string) (v step.Version, hunks string, err error) {
	v = step.Version{Path: p.Path, Mode: map[bool]string{false: "100644", true: "100755"}[p.Executable], Blob: blob}
	from := ""
	if p.Tracked {
		from, err = r.Resolve(ctx, "HEAD:"+string(p.Path))
	} else {
		from, err = r.storeText(ctx, p.Path, "")
	}
	if err != nil {
		return v, "", err
	}
	diff, err := r.Output(ctx, raw.Command{Args: []string{"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--unified=3", from, blob}})
	if at := strings.Index(diff, "\n@@"); at >= 0 {
		hunks = diff[at+1:]
	}
	return v, hunks, err
}

func (r *Repo) isFile(name domain.Path) bool {
	info, err := os.Lstat(r.abs(name))
	return err == nil && info.Mode().IsRegular()
}

// flagsOfNew returns step.File.Flag for each new file, by its name, folder and size alone.
func (r *Repo) flagsOfNew(ctx context.Context, portions []Portion) map[domain.Path]string {
	var files []step.File
	for _, p := range portions {
		if info, err := os.Lstat(r.abs(p.Path)); err == nil && !p.Tracked {
			files = append(files, r.sized(step.File{Path: p.Path, Status: "A"}, info.Size()))
		}
	}
	r.markSources(ctx, files)
	flags := map[domain.Path]string{}
	for _, f := range files {
		if f.Flag() != "" {
			flags[f.Path] = f.Flag()
		}
	}
	return flags
}
