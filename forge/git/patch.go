package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"strings"

	"docket/domain"
)

// diffArgs starts a git diff whose form no setting changes, and that runs no
// external diff or text conversion program.
func diffArgs(args ...string) []string {
	return append([]string{
		"-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false", "diff",
		"--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/",
	}, args...)
}

// section is one file of a diff, or one commit of a log.
type section struct {
	text string
	// cut says that text is only the beginning.
	cut bool
}

// sections splits output before each line that starts with marker, and keeps
// up to limit bytes of each part, so that memory stays bounded.
func sections(output io.Reader, marker string, limit int) iter.Seq[section] {
	return func(yield func(section) bool) {
		in := bufio.NewReaderSize(output, 64<<10)
		var text []byte
		cut, lineStart := false, true
		for {
			// A failed read means that git failed, which Stream reports.
			piece, err := in.ReadSlice('\n')
			if len(text) > 0 && (len(piece) == 0 || lineStart && bytes.HasPrefix(piece, []byte(marker))) {
				if !yield(section{string(text), cut}) {
					return
				}
				text, cut = text[:0], false
			}
			if len(piece) == 0 {
				return
			}
			room := limit - len(text)
			text, cut = append(text, piece[:min(room, len(piece))]...), cut || len(piece) > room
			lineStart = !errors.Is(err, bufio.ErrBufferFull)
		}
	}
}

// eachSection runs git and visits its output's sections until visit returns
// false. With an empty marker, each line is a section.
func (r *Repo) eachSection(ctx context.Context, args []string, marker string, limit int, visit func(section) bool) error {
	return r.Stream(ctx, Command{Args: args}, func(output io.Reader) error {
		sections(output, marker, limit)(visit)
		return nil
	})
}

const (
	fileMarker = "diff --git "
	// maxLine is how much is kept of a line that is read by itself.
	maxLine = 1000
)

// path returns the name of the file in a section of a diff.
func (s section) path() domain.Path {
	header, _, _ := strings.Cut(s.text, "\n@@")
	if _, renamed, ok := strings.Cut(header, "\nrename to "); ok {
		name, _, _ := strings.Cut(renamed, "\n")
		return domain.ParsePath(name)
	}
	// The line names the file twice, with prefixes of the same length.
	names, _, _ := strings.Cut(strings.TrimPrefix(header, fileMarker), "\n")
	return domain.Path(strings.TrimPrefix(string(domain.ParsePath(names[:len(names)/2])), "a/"))
}
