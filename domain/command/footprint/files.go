package footprint

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/domain/command/argv"
)

// fileRule notes what a program that runs in dir does with its arguments.
type fileRule func(r *Reader, dir string, args []string)

var fileRules = sync.OnceValue(func() map[string]fileRule {
	rules := map[string]fileRule{}
	for names, rule := range map[string]fileRule{
		deleters:            each("n= s=", (*Reader).delete),
		"trash trash-put":   each("", (*Reader).remove),
		"mv gmv":            (*Reader).move,
		"cp gcp install ln": func(r *Reader, dir string, args []string) { r.copy(dir, args) },
		"rsync":             (*Reader).rsync,
		"find gfind":        (*Reader).find,
		"tee sponge":        each("", (*Reader).write),
		"touch":             each("d|date= r|reference= t=", (*Reader).write),
		"truncate":          each("s|size= r|reference=", (*Reader).write),
		"mkdir":             each("m|mode=", (*Reader).write),
		"dos2unix unix2dos patch black rustfmt isort": each("i|input=", (*Reader).write),
		"sed gsed":  when("e|expression= f|file= i|in-place?", "in-place"),
		"perl ruby": when("e= E= I= M= i?", "i"),
		"gofmt goimports gofumpt shfmt prettier eslint ruff biome clang-format yq": when("", "w write fix i inplace"),
		"curl":  values("o|output=", "output"),
		"wget":  values("O|output-document=", "output-document"),
		"sort":  values("o|output=", "output"),
		"chmod": (*Reader).chmod,
		"dd":    (*Reader).dd,
	} {
		for name := range strings.FieldsSeq(names) {
			rules[name] = rule
		}
	}
	return rules
})

// each does the same with every operand.
func each(options argv.Spec, do func(r *Reader, dir, file string)) fileRule {
	return func(r *Reader, dir string, args []string) {
		for _, file := range options.Parse(args).Words() {
			do(r, dir, file)
		}
	}
}

// when writes the operands if one of the options is on. A script among them names no file.
func when(options argv.Spec, on string) fileRule {
	return func(r *Reader, dir string, args []string) {
		if options.Parse(args).Has(on) {
			each(options, (*Reader).write)(r, dir, args)
		}
	}
}

// values writes the files that an option names.
func values(options argv.Spec, name string) fileRule {
	return func(r *Reader, dir string, args []string) {
		for _, file := range options.Parse(args).Values(name) {
			r.write(dir, file)
		}
	}
}

func (r *Reader) chmod(dir string, args []string) {
	a := argv.Spec("R|recursive").Parse(args)
	for _, file := range a.Words() {
		if a.Has("recursive") {
			add(&r.Fills, r.locate(dir, file))
		} else {
			r.write(dir, file)
		}
	}
}

func (r *Reader) dd(dir string, args []string) {
	for _, arg := range args {
		if file, ok := strings.CutPrefix(arg, "of="); ok {
			r.write(dir, file)
		}
	}
}

// locate returns the path that a word names. Like the system, it follows a link at
// the end only if a slash comes after it.
func (r *Reader) locate(dir, word string) string {
	file := argv.Join(dir, word)
	if word == "" || !argv.Known(file) {
		return ""
	} else if !path.IsAbs(word) {
		word = dir + "/" + word
	}
	folder, name := path.Split(word)
	return path.Join(r.Disk.Real(folder), name)
}

func (r *Reader) write(dir, word string) {
	if file := r.locate(dir, word); file != "" {
		add(&r.Writes, file)
		add(&r.Writes, r.Disk.Real(file))
	}
}

func (r *Reader) remove(dir, word string) { add(&r.Removes, r.locate(dir, word)) }

func (r *Reader) delete(dir, word string) {
	r.remove(dir, word)
	add(&r.Deletes, r.locate(dir, word))
}

func (r *Reader) move(dir string, args []string) {
	for _, source := range r.copy(dir, args) {
		r.remove(dir, source)
	}
}

// copy notes where the sources go, and returns them.
func (r *Reader) copy(dir string, args []string) (sources []string) {
	a := argv.Spec("t|target-directory= T|no-target-directory S|suffix= m|mode= e= exclude= include=").Parse(args)
	words := append(a.Words(), a.Values("target-directory")...)
	if len(words) < 2 {
		return nil
	}
	sources = words[:len(words)-1]
	target := r.locate(dir, words[len(words)-1]+"/")
	for _, source := range sources {
		if target != "" && r.Disk.IsDir(target) && !a.Has("no-target-directory") {
			add(&r.Fills, argv.Join(target, path.Base(source)))
		} else {
			add(&r.Fills, target)
		}
	}
	return sources
}

func (r *Reader) rsync(dir string, args []string) {
	a := argv.Spec("e= n|dry-run exclude= include= f|filter=").Parse(args)
	words := a.Words()
	if len(words) < 2 || a.Has("dry-run") {
		return
	}
	target := words[len(words)-1]
	if !strings.HasSuffix(words[0], "/") {
		target += "/" + path.Base(words[0])
	}
	add(&r.Fills, r.locate(dir, target+"/"))
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--del") }) && !a.Has("exclude filter") {
		r.delete(dir, target+"/")
	}
}

// find deletes all below its roots unless a test narrows it.
func (r *Reader) find(dir string, args []string) {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return argv.In(arg, "-H -L -P") })
	start := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || argv.In(arg, "( !") })
	end := slices.IndexFunc(args, func(arg string) bool { return arg == "-delete" || argv.In(argv.Program(arg), "rm unlink shred") })
	if start < 0 || end < start {
		return
	}
	roots, tests := args[:start], args[start:end]
	if len(roots) == 0 {
		roots = []string{"."}
	}
	narrowed := slices.ContainsFunc(tests, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !argv.In(arg, "-depth -mindepth -maxdepth -xdev -type -print -exec -execdir")
	})
	name := argv.At(tests, slices.Index(tests, "-name")+1)
	spares := slices.ContainsFunc(tests, func(arg string) bool { return argv.In(arg, "! -not -prune -o") })
	for _, root := range roots {
		add(&r.Prunes, r.locate(dir, root))
		if !narrowed {
			r.delete(dir, root)
		} else if !spares && MatchName(name, ".git") {
			r.delete(dir, root+"/.git")
		}
	}
}

var removal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:rmtree|remove_tree|rm_rf?|rmSync|rmdirSync|fs\.rm|removeSync|os\.remove|unlink|unlinkSync|os\.rename|renameSync|shutil\.move)\s*\(?\s*["']([^"'\n]+)["']\s*[,)\n;]`)
})

// inlineCode finds the plain ways in which a few lines of another language delete.
func (r *Reader) inlineCode(dir string, texts []string) {
	for _, text := range texts {
		for _, found := range removal().FindAllStringSubmatch(text+"\n", -1) {
			r.delete(dir, found[1])
		}
	}
}

// pathPrinted returns the output of the programs by which a script finds a folder.
func (r *Reader) pathPrinted(program string, args []string, dir string) (string, bool) {
	words := argv.Spec("").Parse(args).Words()
	if len(words) != 1 || !argv.Known(dir+words[0]) {
		return "", false
	}
	switch {
	case program == "dirname":
		return path.Dir(strings.TrimSuffix(words[0], "/")), true
	case program == "realpath" && len(args) == 1, program == "readlink" && args[0] == "-f":
		return r.locate(dir, words[0]+"/"), true
	case program != "git" || args[0] != "rev-parse" || len(args) != 2:
		return "", false
	}
	top, gitDir := r.Disk.Repository(dir)
	if args[1] == "--show-toplevel" {
		return top, top != ""
	}
	return gitDir, gitDir != "" && argv.In(args[1], "--git-dir --absolute-git-dir --git-common-dir")
}
