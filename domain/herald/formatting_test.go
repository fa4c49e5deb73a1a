package herald_test

import (
	"testing"

	"docket/domain/herald"
)

func TestWhichEditsAHookExplains(t *testing.T) {
	hook := herald.ReadHookText(`if [ $# > 0 ]; then sed -i 's/colour/color/' "$1"; echo "// checked" >>"$1"; fi`)
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{"let a  =  'a'\r\n", "let a = \"a\";\n", true},
		{"f(x => [x,y])", "f(\n  (x) => [x, y],\n);\n", true},
		{"select Name", "SELECT NAME", true},
		{"the colour É\n", "the color É\n// checked\n", true},
		{"a\n", "a\nmine\n", false},
		{"a\nb\n", "a\n", false},
		{"a\nb\n", "b\na\n", false},
		{"X < 1", "X > 1", false},
		{"X = 1", "X = 0", false},
		{"func name() T", "func Name() T", false},
		{"a\n", "a\nmine\n// checked\n", false},
		{"a b", "ab", false},
		{"1 € 2", "1 £ 2", false},
		{"text\n", "", false},
	} {
		if got := hook.Explains(c.before, c.after); got != c.want {
			t.Errorf("%q to %q: got %v", c.before, c.after, got)
		}
	}
}
