package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"docket/domain"
	"docket/forge/local/internal/raw"
)

// diffArgs starts a git diff whose form no setting changes, and that runs no
// external diff or text conversion program.
func diffArgs(args ...string) []string {
	return append([]string{
		"-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false", "diff",
		"--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/",
	}, args...)
}

// logArgs is diffArgs for git log.
func logArgs(args ...string) []string {
	log := diffArgs(append([]string{"--patch", "--no-show-signature", "--no-notes"}, args...)...)
	log[slices.Index(log, "diff")] = "log"
	return log
}

// section is one file of a diff, or one commit of a log.
type section struct {
	text string
	// cut says that text is only the beginning.
	cut bool
}

// eachSection runs git, splits its output before each line that starts with
// marker, and visits the sections until visit returns false. Only limit bytes
// of each are kept, so that memory stays bounded.
func (r *Repo) eachSection(ctx context.Context, args []string, marker string, limit int, visit func(section) bool) error {
	return r.eachSectionOf(ctx, raw.Command{Args: args}, marker, limit, visit)
}

func (r *Repo) eachSectionOf(ctx context.Context, c raw.Command, marker string, limit int, visit func(section) bool) error {
	return r.Stream(ctx, c, func(output io.Reader) error {
		in, start := bufio.NewReaderSize(output, 64<<10), []byte(marker)
		var text []byte
		cut, atLineStart := false, true
		for {
			piece, err := in.ReadSlice('\n')
			if len(text) > 0 && (len(piece) == 0 || atLineStart && bytes.HasPrefix(piece, start)) {
				if !visit(section{string(text), cut}) {
					return nil
				}
				text, cut = text[:0], false
			}
			if len(piece) == 0 {
				return nil // Stream reports a git that failed.
			}
			room := limit - len(text)
			text, cut = append(text, piece[:min(room, len(piece))]...), cut || len(piece) > room
			atLineStart = !errors.Is(err, bufio.ErrBufferFull)
		}
	})
}

const (
	fileMarker = "diff --git "
	// eachLine is the marker that makes every line a section.
	eachLine = ""
	// maxLine is how much is kept of a line that is read by itself.
	maxLine = 1000
)

// header returns what a section of a diff has before its first hunk.
func (s section) header() string {
	header, _, _ := strings.Cut(s.text, "\n@@")
	return header
}

// path returns the name of the file in a section of a diff. It is a copy, so
// that keeping the name does not keep the text.
func (s section) path() domain.Path {
	header := s.header()
	if _, renamed, ok := strings.Cut(header, "\nrename to "); ok {
		name, _, _ := strings.Cut(renamed, "\n")
		return domain.ParsePath(strings.Clone(name))
	}
	// The line names the file twice, with prefixes of the same length.
	names, _, _ := strings.Cut(strings.TrimPrefix(header, fileMarker), "\n")
	return domain.Path(strings.TrimPrefix(string(domain.ParsePath(strings.Clone(names[:len(names)/2]))), "a/"))
}
