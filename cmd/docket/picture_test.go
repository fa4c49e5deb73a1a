//go:build ship

package main

import (
	"flag"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"docket/cmd/internal/testkit"
)

var update = flag.Bool("update", false, "write the README's picture again")

func TestTheREADMEsPicture(t *testing.T) {
	w := testkit.New(t)
	home := t.TempDir()
	w.Env = append(w.Env, "HOME="+home, "FORCE_COLOR=1")
	project := filepath.Join(home, "greeter") // Pi shows it as ~/greeter.
	w.Repo.Git("clone", ".", project)
	w.Repo.Dir = project
	w.Repo.Write("greet.sh", "echo \"Hello, world\"\n")
	w.Repo.Commit("Greet the world")
	w.Repo.Git("switch", "-c", "greet-by-name")
	w.Repo.Write("my-notes.txt", "Maybe greet in other languages too.\n")
	w.Model.Script(
		testkit.Call("write", testkit.Args{"path": "greet.sh", "content": "name=${1:-world}\necho \"Hello, $name\"\n"}),
		testkit.Call("write", testkit.Args{"path": "README.md", "content": "# Greeter\n\nRun `sh greet.sh NAME`.\n"}),
		testkit.Say("greet.sh now takes a name."),
		testkit.Call("herald_propose_commits", testkit.Args{"commits": []testkit.Args{
			{"message": "Greet by name\n\nWithout a name it still greets the world.", "files": []string{"greet.sh"}},
			{"message": "Explain how to run it", "files": []string{"README.md"}},
		}}))
	pi := w.Terminal()
	pi.Type("Greet by name", testkit.Enter)
	pi.Await("now takes a name")
	pi.AwaitGone("Working")
	pi.Type("commit this", testkit.Enter)
	pi.Await("Proposal: 2 commits", "my-notes.txt", "Explain how to run it", "Reply yes")
	pi.AwaitGone("Working")

	picture := drawScreen(pi.Colours())
	if strings.Contains(picture, home) {
		t.Fatalf("the picture shows %s", home)
	}
	if *update {
		if err := os.WriteFile("../../docs/images/proposal.svg", []byte(picture), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// style is what tmux's escape sequences have set so far.
type style struct{ colour, effect string }

var (
	escapeOrText = regexp.MustCompile("\x1b\\[([0-9;]*)m|[^\x1b]+")
	attribute    = regexp.MustCompile(`[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|\d+`)
	colours      = map[string]string{"38;5;1": "#f47067", "38;5;2": "#6bc46d", "38;5;3": "#daaa3f", "38;5;4": "#6cb6ff", "38;5;5": "#dcbdfb", "38;5;6": "#56d4dd"}
	effects      = map[string]string{"1": ` font-weight="bold"`, "2": ` opacity=".6"`}
)

func (s *style) set(code string) {
	switch {
	case code == "0":
		*s = style{}
	case code == "39":
		s.colour = ""
	case colours[code] != "":
		s.colour = fmt.Sprintf(" fill=%q", colours[code])
	default:
		s.effect += effects[code]
	}
}

// drawScreen draws 80 by 24 cells as SVG. Each run of text is fitted to its cells, whatever the reader's font.
func drawScreen(screen string) string {
	const width, height, margin = 9, 19, 14
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="15" fill="#d1d7e0">
<rect width="100%%" height="100%%" rx="8" fill="#1c2128"/>
`, 80*width+2*margin, 24*height+2*margin)
	var now style
	for row, line := range strings.Split(screen, "\n") {
		column := 0
		for _, part := range escapeOrText.FindAllStringSubmatch(line, -1) {
			if strings.HasPrefix(part[0], "\x1b") {
				for _, code := range attribute.FindAllString(part[1], -1) {
					now.set(code)
				}
				continue
			}
			cells := utf8.RuneCountInString(part[0])
			if strings.TrimSpace(part[0]) != "" {
				fmt.Fprintf(&svg, "<text x=\"%d\" y=\"%d\" textLength=\"%d\" xml:space=\"preserve\"%s%s>%s</text>\n",
					margin+column*width, margin+(row+1)*height-4, cells*width, now.colour, now.effect, html.EscapeString(part[0]))
			}
			column += cells
		}
	}
	return svg.String() + "</svg>\n"
}
