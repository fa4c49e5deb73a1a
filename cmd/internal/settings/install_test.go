package settings_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"docket/cmd/internal/settings"
)

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contents returns the text of each file below the folders, sorted.
func contents(dirs ...string) (texts []string) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if text, err := os.ReadFile(path); err == nil {
				texts = append(texts, string(text))
			}
			return nil
		})
	}
	slices.Sort(texts)
	return texts
}

func TestNoInstallOrRemovalLosesAFileOfTheUsers(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		data, err := os.MkdirTemp(root, "")
		must(t, err)
		installer, dir := settings.Installer{Paths: settings.Paths{Data: data}}, filepath.Join(data, "plugin")
		path := rapid.SampledFrom([]string{dir + "/a", dir + "/own", dir + "/skills/b"})
		users := map[string]bool{}
		for step := range rapid.IntRange(1, 5).Draw(t, "steps") {
			if own := path.Draw(t, "path"); rapid.Bool().Draw(t, "the user writes") {
				before, _ := os.ReadFile(own)
				delete(users, string(before))
				text := "the user's " + string(rune('0'+step))
				users[text] = true
				must(t, os.MkdirAll(filepath.Dir(own), 0o700))
				must(t, os.WriteFile(own, []byte(text), 0o600))
				continue
			}
			files := settings.Files{rapid.SampledFrom([]string{dir + "/a", dir + "/skills/b"}).Draw(t, "installed"): {byte(step)}}
			_, err := installer.Sync(dir, files)
			must(t, err)
			if changed, err := installer.Sync(dir, files); changed || err != nil || !files.Current() {
				t.Fatalf("installing again: changed is %t (%v)", changed, err)
			}
		}
		must(t, installer.Remove(dir))
		if got, want := contents(dir, data+"/saved"), slices.Sorted(maps.Keys(users)); !slices.Equal(got, want) {
			t.Fatalf("%q is left, not %q", got, want)
		} else if _, err := os.Stat(dir); err == nil && len(want) == 0 {
			t.Fatal("an empty folder is left")
		}
	})
}

func TestALineLeavesTheRestOfItsFile(t *testing.T) {
	t.Parallel()
	for before, want := range map[string]string{"": "", "mine": "mine\n", "\ufeffmine\r\n": "\ufeffmine\r\n", "a\r\nours \r\nb\r\n": "a\r\nb\r\n", "# ours\n": "# ours\n"} {
		target := filepath.Join(t.TempDir(), "dotfile")
		line := settings.Line{Path: target + "-link", Text: "ours"}
		must(t, os.WriteFile(target, []byte(before), 0o600))
		must(t, os.Symlink(target, line.Path))
		must(t, line.Add())
		if !(settings.Line{Path: target, Text: line.Text}).Present() {
			t.Errorf("%q has not gained the line", before)
		}
		must(t, line.Remove())
		if after, err := os.ReadFile(line.Path); err != nil || string(after) != want {
			t.Errorf("%q has become %q (%v)", before, after, err)
		}
	}
}
