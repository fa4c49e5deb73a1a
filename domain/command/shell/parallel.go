package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"docket/domain/command/argv"
)

// parallelOptions has the exact spellings of those without a value that begin like one with.
const parallelOptions argv.Spec = "j|P|max-procs|jobs= n|N|max-replace-args|max-args= L= l|max-lines? a|argfile|arg-file= S|slf|sshloginfile|sshlogin= " +
	"I= i|replace? C|col-sep|colsep= d|delimiter= argsep|arg-sep= argfilesep|arg-file-sep= wd|work-dir|workdir= limit= ssh= " +
	"compress-program= decompress-program= E= e|eof? D|debug= J|profile= s|max-chars= delay= sshdelay= timeout= halt-on-error|halt= jl|joblog= " +
	"res|results= retries= load= nice= memfree= memsuspend= tag-string|tagstring= ctagstring= tf|transferfile= return= trc= bf|basefile= " +
	"tmpl|template= tempdir|tmpdir= env= termseq= total|total-jobs= process-slot-var= st|semaphoretimeout= id|semaphorename= " +
	"recstart= recend= block|block-size= bt|block-timeout= header= shard= bin= group-by= filter= trim= rpl= parens= er= bnr= dnr= bner= " +
	"seqreplace= slotreplace= sqlmaster= sqlworker= sqlandworker= tag ctag transfer compress group semaphore xargs " +
	"q|quote dryrun|dry-run xapply|link spreadstdin|pipe pipepart shellquote"

// parallel follows GNU parallel, and its namesake in moreutils.
func (w *walker) parallel(args []string, stdin string) string {
	a := parallelOptions.Leading(args)
	if a.Has("dry-run shellquote help version") {
		return w.derived(args...)
	}
	for _, helper := range a.Values("limit ssh compress-program decompress-program") {
		w.child(helper, nil, argv.Unknown())
	}
	if a.Has("sshlogin") || a.Has("workdir") {
		w.set("PWD", argv.Join(w.dir(), cmp.Or(strings.Replace(a.Value("workdir"), "{", argv.Unknown(), 1), argv.Unknown())))
	}
	command, sources := w.parallelSources(a, stdin)
	if i := slices.Index(args, "--"); i >= 0 && i+1 < len(args) && len(sources) == 0 && !strings.Contains(strings.Join(args, ""), "{") {
		w.parallelJobs(a, parallelOptions.Leading(args[:i]).Operands, [][]string{args[i+1:]})
	}
	switch {
	case a.Has("pipe pipepart"):
		return w.loop(nil, func(string) string { return w.child(strings.Join(command, " "), nil, stdin) })
	case a.Has("semaphore"):
		return w.child(strings.Join(command, " "), nil, stdin)
	case len(sources) == 0:
		sources = [][]string{parallelItems(a, stdin)}
	}
	return w.parallelJobs(a, command, sources)
}

// parallelSources splits the operands into the command and the lists of its arguments.
func (w *walker) parallelSources(a argv.Args, stdin string) (command []string, sources [][]string) {
	words, files := cmp.Or(a.Value("arg-sep"), ":::"), cmp.Or(a.Value("arg-file-sep"), "::::")
	for _, file := range a.Values("arg-file") {
		sources = append(sources, parallelItems(a, w.read(file, stdin)))
	}
	separator := ""
	for _, word := range a.Operands {
		switch bare := strings.TrimSuffix(word, "+"); {
		case bare == words:
			separator, sources = words, append(sources, nil)
		case bare == files:
			separator = files
		case separator == words:
			sources[len(sources)-1] = append(sources[len(sources)-1], lines(word)...)
		case separator == files:
			sources = append(sources, parallelItems(a, w.read(word, stdin)))
		default:
			command = append(command, word)
		}
	}
	return command, sources
}

func parallelItems(a argv.Args, text string) []string {
	if delimiter := unescape(a.Value("delimiter")); delimiter != "" {
		text = strings.ReplaceAll(text, delimiter, "\n")
	}
	return lines(text)
}

// parallelJobs runs the command for each combination of the sources' items.
func (w *walker) parallelJobs(a argv.Args, command []string, sources [][]string) string {
	template := strings.Join(command, " ")
	if a.Has("quote") {
		template = strings.NewReplacer("'{}'", "{}", "'{1}'", "{1}", "'{2}'", "{2}").Replace(Quote(command))
	}
	if own := a.Value("I replace"); own != "" {
		template = w.replaceAll([]string{template}, own, "{}")[0]
	}
	var each func(chosen []string, sources [][]string) string
	each = func(chosen []string, sources [][]string) string {
		if len(sources) == 0 {
			return w.child(w.fillJob(template, chosen), nil, argv.Unknown())
		}
		return w.loop(parallelBatches(a, sources[0]), func(batch string) string {
			return w.nested(func() string { return each(slices.Concat(chosen, w.split(batch)), sources[1:]) })
		})
	}
	return each(nil, sources)
}

// parallelBatches returns, as shell text, the arguments that each job takes from a source.
func parallelBatches(a argv.Args, items []string) (batches []string) {
	n, err := strconv.Atoi(a.Value("max-args L max-lines"))
	switch {
	case err != nil && a.Has("X m xargs"):
		n = MaxSize
	case err == nil && n == 0:
		return slices.Repeat([]string{""}, len(items))
	}
	for batch := range slices.Chunk(items, max(n, 1)) {
		if separator := unescape(a.Value("colsep")); separator != "" {
			batch = strings.Split(strings.Join(batch, separator), separator)
		}
		batches = append(batches, Quote(batch))
	}
	return batches
}

// fillJob puts the arguments in the place of {}, {2}, {/} and the like, or else at
// the end. Those that begin the command are shell text themselves.
func (w *walker) fillJob(template string, args []string) string {
	var job strings.Builder
	filled := false
	for rest := template; ; {
		before, after, opened := strings.Cut(rest, "{")
		job.WriteString(before)
		name, tail, closed := strings.Cut(after, "}")
		values, isSlot := slotValues(name, args)
		switch {
		case !opened && filled, !w.spend(len(name) + size(args)):
			return job.String()
		case !opened:
			rest = " {}"
		case !closed || !isSlot || strings.HasSuffix(before, "$"):
			job.WriteString("{")
			rest = after
		case template == "" || template[0] == '{':
			job.WriteString(strings.Join(values, " "))
			rest, filled = tail, true
		default:
			job.WriteString(Quote(values))
			rest, filled = tail, true
		}
	}
}

// slotValues returns what the text between two braces stands for, if parallel replaces it.
func slotValues(name string, args []string) (values []string, isSlot bool) {
	edit := strings.TrimLeft(name, "-0123456789")
	if n, err := strconv.Atoi(name[:len(name)-len(edit)]); err == nil && n < 0 {
		args = []string{argv.At(args, len(args)+n)}
	} else if err == nil && (n <= len(args) || argv.Known(strings.Join(args, ""))) {
		args = []string{argv.At(args, n-1)}
	}
	if argv.In(edit, "# %") || strings.HasPrefix(edit, "=") {
		return []string{argv.Derived(args...)}, true
	}
	for _, arg := range args {
		if edit == "//" {
			arg = path.Dir(arg)
		} else if strings.HasPrefix(edit, "/") {
			arg = path.Base(arg)
		}
		if strings.HasSuffix(edit, ".") {
			arg = strings.TrimSuffix(arg, path.Ext(arg))
		}
		values = append(values, arg)
	}
	return values, edit == "" || argv.In(edit, ". / // /.")
}

// semaphore follows sem, which runs one command.
func (w *walker) semaphore(args []string, stdin string) string {
	return w.parallel(append([]string{"--semaphore"}, args...), stdin)
}

// parallelWithFunctions follows env_parallel, whose jobs have all of the shell's.
func (w *walker) parallelWithFunctions(args []string, stdin string) string {
	for _, f := range w.funcs {
		f.exported = w.spend(1)
	}
	return w.parallel(args, stdin)
}

// parset follows a parallel whose first argument names the variables for its output.
func (w *walker) parset(args []string, stdin string) string {
	return w.parallel(argv.From(args, 1), stdin)
}
