package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"docket/domain"
	"docket/projections/table"
)

// style is the parameter of an ANSI colour sequence.
type style string

const (
	plain  style = "0"
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// printer writes a reading command's answer. Its first failure to write comes
// back from finish.
type printer struct {
	command          *cobra.Command
	out              *bufio.Writer
	terminal, colour bool
	// progressing says that the cursor is at the end of a progress line.
	progressing bool
}

func newPrinter(command *cobra.Command) *printer {
	terminal := onTerminal(command.OutOrStdout())
	return &printer{
		command: command, out: bufio.NewWriterSize(command.OutOrStdout(), 64<<10),
		terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
}

func onTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// paint makes text one inert line, in a style if there is colour.
func (p *printer) paint(s style, text string) string {
	text = isolated(p.terminal, domain.OneLine(text))
	if !p.colour || s == plain {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// isolated marks right-to-left passages only for a terminal: a program that
// reads the text would not find its words between the marks.
func isolated(terminal bool, text string) string {
	if terminal {
		return domain.Isolate(text)
	}
	return text
}

// line prints parts that paint has made, two spaces apart.
func (p *printer) line(parts ...string) {
	p.endProgress()
	fmt.Fprintln(p.out, strings.TrimRight(strings.Join(parts, "  "), " "))
}

// block prints text of many lines, each after the margin.
func (p *printer) block(margin string, s style, text string) {
	for line := range strings.Lines(text) {
		p.line(margin + p.paint(s, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
}

// encode prints a value as one line of JSON. A terminal would obey some
// characters that JSON leaves as they are.
func (p *printer) encode(value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(p.out)
	if p.terminal {
		p.endProgress()
		encoder = json.NewEncoder(&text)
	}
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	fmt.Fprint(p.out, domain.Visible(text.String()))
	return err
}

// state prints a stream's state as indented JSON.
func (p *printer) state(state any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(state)
	p.block("  ", plain, text.String())
	return err
}

func encodeAll[T any](p *printer, values iter.Seq2[T, error]) error {
	for value, err := range values {
		if err == nil {
			err = p.encode(value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// note prints a message on standard error, after the data so far.
func (p *printer) note(format string, args ...any) {
	_ = p.finish() // the command's own call reports a failure
	p.command.PrintErrln(isolated(onTerminal(p.command.ErrOrStderr()), domain.OneLine(fmt.Sprintf(format, args...))))
}

func (p *printer) finish() error {
	p.endProgress()
	return p.out.Flush()
}

// progress reports on standard error once a job has taken a second: in place on
// a terminal, and otherwise a line at a time.
func (p *printer) progress(doing string) table.Progress {
	next, inPlace := time.Now().Add(time.Second), onTerminal(p.command.ErrOrStderr())
	return func(done, total int64) {
		if time.Now().Before(next) {
			return
		}
		text := doing + ": " + humanize.Comma(done)
		if total > 0 {
			text += " of " + humanize.Comma(total)
		}
		if inPlace {
			p.command.PrintErr("\r" + text + " events")
			next, p.progressing = time.Now().Add(time.Second/10), true
		} else {
			p.command.PrintErrln(text + " events")
			next = time.Now().Add(5 * time.Second)
		}
	}
}

func (p *printer) endProgress() {
	if p.progressing {
		p.command.PrintErr("\r\x1b[K")
		p.progressing = false
	}
}
