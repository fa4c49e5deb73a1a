package git

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/herald"
	"docket/domain/step"
	"docket/forge/local/locate"
)

// HookSetup holds a digest of each file and setting that decides what the commit
// hooks run. A file inside the working tree is named from its top. Without hooks it is empty.
type HookSetup map[domain.Path]string

// Differs returns something in which two setups differ, or "".
func (s HookSetup) Differs(from HookSetup) domain.Path {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(s)), slices.Sorted(maps.Keys(from))) {
		if s[name] != from[name] {
			return name
		}
	}
	return ""
}

// Uncommittable returns the part that no commit takes: git's settings, its folder,
// what husky installs, and whatever lies outside the working tree.
func (s HookSetup) Uncommittable() HookSetup {
	part := HookSetup{}
	for name, digest := range s {
		if slices.ContainsFunc([]string{setting, ".git/", ".husky/_/", "/"}, func(start string) bool { return strings.HasPrefix(string(name), start) }) {
			part[name] = digest
		}
	}
	return part
}

// setting begins the name of one of git's.
const setting = "git's "

// HookSetup reads git's settings, the hooks, the configuration at the top of the
// working tree, and the programs that any of those name.
func (r *Repo) HookSetup(ctx context.Context) (HookSetup, error) {
	c, err := r.config(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := r.hookFolder(ctx)
	installed := func(hook string) bool { return executable(filepath.Join(folder, hook)) || c.hasHook(hook) }
	if err != nil || !slices.ContainsFunc([]string{step.PreCommit, step.PrepareCommitMsg, step.CommitMsg}, installed) {
		return nil, err
	}
	w := setupWalk{top: r.Top, found: HookSetup{}}
	w.home, _ = os.UserHomeDir() // Without one, hooks find nothing there either.
	w.readPackage()
	for _, dir := range []string{folder, r.Top + "/.husky", w.home + "/.config/husky"} {
		w.folder(dir, func(name string) bool { return !strings.HasSuffix(name, ".sample") })
	}
	w.settings(c)
	w.folder(r.Top, func(name string) bool { return herald.NamesPrograms(filepath.Base(name)) })
	w.file(w.home + "/.huskyrc")
	w.file(r.Top + "/node_modules/.package-lock.json")
	return w.found, nil
}

// HookText reads the scripts that git itself, or husky, runs as pre-commit.
func (r *Repo) HookText(ctx context.Context) herald.HookText {
	folder, _ := r.hookFolder(ctx) // Less text only explains fewer edits.
	var scripts []string
	for _, dir := range []string{folder, r.Top + "/.husky"} {
		script, _ := readText(locate.Real(filepath.Join(dir, step.PreCommit)), largestScript)
		scripts = append(scripts, script.text)
	}
	return herald.ReadHookText(scripts...)
}

// largestScript is the size beyond which a file is not read as one.
const largestScript = 256 << 10

// mostFollowed bounds the walk, which a configuration's imports can lead into all of the sources.
const mostFollowed = 300

// setupWalk follows the hooks to what they run.
type setupWalk struct {
	top, home string
	found     HookSetup
	// scripts holds those of package.json that nothing has named yet.
	scripts map[string]string
}

func (w *setupWalk) settings(c config) {
	for key, values := range c {
		if herald.SettingBearsOnHooks(key) {
			w.found[domain.Path(setting+key)] = digest(values)
		}
		if strings.HasPrefix(key, "hook.") {
			w.follow(w.top, strings.Join(values, "\n"))
		}
	}
}

// readPackage follows only what package.json says of hooks, and later the scripts
// that they name. The rest of it names the project's own sources.
func (w *setupWalk) readPackage() {
	text, _ := readText(w.top+"/package.json", 1<<20)
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(text.text), &fields) // What cannot be read runs nothing.
	_ = json.Unmarshal(fields["scripts"], &w.scripts)
	for _, tool := range []string{"lint-staged", "nano-staged", "simple-git-hooks", "husky", "pre-commit", "prettier", "commitlint", "eslintConfig"} {
		w.follow(w.top, string(fields[tool]))
	}
}

func (w *setupWalk) folder(dir string, wanted func(file string) bool) {
	entries, _ := os.ReadDir(dir) // Most of these folders are absent.
	for _, entry := range entries {
		if file := filepath.Join(dir, entry.Name()); wanted(file) {
			w.file(file)
		}
	}
}

// file adds a file, and what it names. A large or binary one is known by its size and time.
func (w *setupWalk) file(file string) {
	name := domain.Path(strings.TrimPrefix(file, w.top+"/"))
	info, err := os.Stat(file)
	if _, known := w.found[name]; known || err != nil || !info.Mode().IsRegular() {
		return
	}
	target, _ := filepath.EvalSymlinks(file) // It has just been found.
	if linked, inside := strings.CutPrefix(target, w.top+"/"); inside && target != file {
		defer func() { w.found[domain.Path(linked)] = w.found[name] }()
	}
	text, ok := readText(target, largestScript)
	if !ok || text.cut {
		w.found[name] = digest(target, info.Mode(), info.Size(), info.ModTime().UnixNano())
		return
	}
	w.found[name] = digest(target, info.Mode(), text.text)
	if installed := strings.Contains(target, "/node_modules/") || strings.HasPrefix(target, "/usr/"); !installed && name != "package.json" && len(w.found) < mostFollowed {
		w.follow(filepath.Dir(target), text.text)
	}
}

func (w *setupWalk) follow(dir, text string) {
	seen := map[herald.Word]bool{}
	for _, word := range herald.Words(text) {
		w.followScript(word.Text)
		if seen[word] || !word.Loaded && !word.First && !strings.ContainsAny(word.Text, "./") {
			continue
		}
		seen[word] = true
		for _, file := range w.readings(dir, word) {
			if info, err := os.Stat(file); err != nil {
				continue
			} else if !info.IsDir() && (word.Loaded || executable(file)) {
				w.file(file)
			} else if info.IsDir() && strings.Contains(word.Text, "/") && strings.HasPrefix(file, w.top+"/") {
				w.folder(file, executable)
			}
		}
	}
}

func (w *setupWalk) followScript(name string) {
	for _, name := range []string{"pre" + name, name, "post" + name} {
		if script, ok := w.scripts[name]; ok {
			delete(w.scripts, name)
			w.follow(w.top, script)
		}
	}
	for _, recipes := range map[string][]string{"make": {"Makefile", "makefile"}, "just": {"justfile"}, "task": {"Taskfile.yml"}}[name] {
		w.file(filepath.Join(w.top, recipes))
	}
}

// readings returns the paths that a word in a file of dir may stand for.
func (w *setupWalk) readings(dir string, word herald.Word) (paths []string) {
	name := word.Text
	if strings.ContainsAny(name[:1], "$~") { // A folder that only the shell knows.
		_, name, _ = strings.Cut(name, "/")
		paths = append(paths, filepath.Join(w.home, name))
	} else if filepath.IsAbs(name) {
		paths = append(paths, name)
	} else if program, err := lookUpFirst(word); err == nil {
		paths = append(paths, program)
	}
	paths = append(paths, filepath.Join(w.top, name), filepath.Join(dir, name))
	if word.Loaded {
		for _, ending := range []string{".js", ".cjs", ".mjs", ".ts", ".py", "/index.js"} {
			paths = append(paths, filepath.Join(dir, name+ending))
		}
	}
	return paths
}

// lookUpFirst finds on the PATH the program that begins a line.
func lookUpFirst(word herald.Word) (string, error) {
	if !word.First || strings.Contains(word.Text, "/") {
		return "", exec.ErrNotFound
	}
	return exec.LookPath(word.Text)
}

func digest(values ...any) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, values...)))
}
