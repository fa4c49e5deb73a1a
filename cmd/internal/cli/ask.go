package cli

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// agree asks on the terminal itself, since standard input may be in use. With none, the answer is no.
func (p *printer) agree(question string) bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	if !onTerminal(p.command.ErrOrStderr()) {
		return false
	}
	return p.ask(terminal, question)
}

// ask reports whether the next line of the answers is a yes.
func (p *printer) ask(answers io.Reader, question string) bool {
	_ = p.finish() // the command's own call reports a failure
	p.command.PrintErr(question + " [y/N] ")
	answer, _ := bufio.NewReader(answers).ReadString('\n') // The end of the input is no.
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// readHidden reads up to Enter without showing anything. A paste comes in one
// piece and is taken whole, so that none of its lines is left for the shell.
func readHidden(terminal int) (text []byte, _ error) {
	const interrupt, end, backspace, kill, del = 3, 4, 8, 21, 127
	before, err := term.MakeRaw(terminal)
	if err != nil {
		return nil, err
	}
	defer func() { _ = term.Restore(terminal, before) }()
	for piece := make([]byte, longestText); !bytes.HasSuffix(text, []byte("\r")) && !bytes.HasSuffix(text, []byte("\n")); {
		n, err := os.Stdin.Read(piece)
		if err != nil {
			return nil, err
		}
		for _, key := range piece[:n] {
			switch key {
			case interrupt, end:
				return nil, errors.New("you stopped it")
			case backspace, del:
				_, size := utf8.DecodeLastRune(text)
				text = text[:len(text)-size]
			case kill:
				text = nil
			default:
				text = append(text, key)
			}
		}
	}
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))), nil
}
