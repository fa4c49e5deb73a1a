package secret

import (
	"slices"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/shell"
)

// credentialsIn returns the values that a shell command gives to a client's
// password option, or to any option or setting named for a credential.
func credentialsIn(command string) []string {
	return readCommand(command, func(args []string, stdin string) []string {
		return append(clientCredentials(args, stdin), namedCredentials(args)...)
	})
}

func readCommand(command string, pick func(args []string, stdin string) []string) (values []string) {
	start := shell.Start{Dir: argv.Unknown(), Visit: func(shell.Call) {}, Trace: func(args []string, stdin string) {
		for _, value := range pick(args, stdin) {
			values = append(values, literalParts(value)...)
		}
	}}
	_ = start.Bash(command) // What cannot be followed is still searched as text.
	slices.Sort(values)
	return slices.Compact(values)
}

// literalParts returns the lines of a value, less what is decided as the command runs.
func literalParts(value string) (parts []string) {
	for part := range strings.FieldsFuncSeq(argv.Show(value), func(r rune) bool { return r == '\n' || r == '…' }) {
		part = strings.TrimSpace(part)
		if len(part) >= 4 || part != "" && part != "-" && argv.Known(value) {
			parts = append(parts, part)
		}
	}
	return parts
}

func clientCredentials(args []string, stdin string) (values []string) {
	for _, c := range clients {
		values = append(values, c.credentials(args, stdin)...)
	}
	return values
}

func namedCredentials(args []string) (values []string) {
	for i, arg := range args {
		name, value, attached := strings.Cut(arg, "=")
		option, setting := strings.HasPrefix(name, "-"), argv.In(argv.At(args, i-1), "set config --global")
		if !attached {
			value = argv.At(args, i+1)
		}
		if pass, found := strings.CutPrefix(arg, "pass:"); found && argv.Program(args[0]) == "openssl" {
			values = append(values, pass)
		} else if (option || setting) && takesCredential(name, value) {
			values = append(values, value)
		}
	}
	return values
}

func takesCredential(name, value string) bool {
	if len(name) > 200 || strings.ContainsAny(name, " \n") || strings.HasPrefix(name, "--no-") || strings.HasPrefix(value, "-") {
		return false
	}
	k := kindOf(name)
	// Docker's --secret names one, as in id=npm.
	return k == password || k == token && len(value) >= shortest && !strings.HasPrefix(value, "id=")
}

// commands finds clients within other text, such as a script or a hook's trace.
func commands() rule {
	var programs []string
	for _, c := range clients {
		programs = append(programs, strings.Fields(c.programs)...)
	}
	return rule{programs, (*scan).command}
}

func (s *scan) command(at int) (next int) {
	name := wordAround(s.text, at)
	if byteAt(s.text, name.end) != ' ' || strings.Trim(s.text[name.start:at], "-") != "" {
		return at
	}
	line := s.logicalLine(at)
	if !slices.ContainsFunc(clients, func(c client) bool { return c.mayBe(s.text[at:name.end], line.in(s.text)) }) {
		return at
	}
	// The client may stand in a pipeline, or in the middle of a sentence.
	values := readCommand(strings.TrimLeft(line.in(s.text), "+-$> \t"), clientCredentials)
	if len(values) == 0 {
		values = readCommand(quotedFrom(s.text[:line.end], at), clientCredentials)
	}
	for _, f := range locate(line.in(s.text), values) {
		secret := span{line.start + f.start, line.start + f.end}
		s.report("command", secret, line, gradePassword(secret.in(s.text)))
	}
	// Past this, a line is read once however many clients it names.
	const mostParsed = 256 << 10
	s.parsed += line.end - line.start
	if s.parsed > mostParsed {
		return line.end
	}
	return name.end
}

// logicalLine follows backslashes at the ends of lines.
func (s *scan) logicalLine(at int) span {
	line := lineAround(s.text, at)
	for line.end < min(len(s.text), at+lineAfter) && strings.HasSuffix(strings.TrimSuffix(line.in(s.text), "\r"), `\`) {
		line.end = lineAround(s.text, line.end+1).end
	}
	return line
}

// quotedFrom returns the text from an offset, up to the end of the quotation that opens there.
func quotedFrom(text string, at int) string {
	if quote := byteAt(text, at-1); strings.IndexByte("`'\"", quote) >= 0 {
		quoted, _, _ := strings.Cut(text[at:], string(quote))
		return quoted
	}
	return text[at:]
}

// locate finds values in text that may spell them with the shell's quotes.
func locate(text string, values []string) (found []finding) {
	// Beyond this the search would take too long, so all of the text goes.
	const mostWork = 1 << 27
	if len(values)*len(text) > mostWork {
		return []finding{{span: span{0, len(text)}}}
	}
	for _, value := range values {
		for first := range occurrences(text, value[:1]) {
			at := span{first.start, spelledUntil(text, first.start, value)}
			if at.end > at.start && (len(value) >= shortest || standsAlone(text, at)) {
				found = append(found, finding{span: at})
			}
		}
	}
	return found
}

// spelledUntil returns where value ends if text has it at that offset, and otherwise 0.
func spelledUntil(text string, at int, value string) int {
	for i := 0; i < len(value); at++ {
		if at == len(text) || text[at] != value[i] && strings.IndexByte(`'"\`, text[at]) < 0 {
			return 0
		} else if text[at] == value[i] {
			i++
		}
	}
	return at
}

// standsAlone reports whether a span is a whole word, or is attached to a short option.
func standsAlone(text string, at span) bool {
	return !isAlphanumeric(byteAt(text, at.end)) && (!isAlphanumeric(byteAt(text, at.start-1)) || byteAt(text, wordAround(text, at.start).start) == '-')
}
