package secret

import (
	"slices"
	"strings"

	"docket/domain/command/argv"
	"docket/domain/command/shell"
)

// credentialsIn returns the values that a shell command gives to a client's
// password option, or to any option, setting or variable named for a credential.
func credentialsIn(command string) []string {
	var found credentials
	return found.follow(command, shell.Start{
		Observer: shell.Trace(func(args []string, stdin string) {
			found = append(found, clientCredentials(args, stdin)...)
			found = append(found, namedCredentials(args)...)
		}),
		Assign: func(name, value string) {
			// A plain word goes only where it is assigned, as it does from any text.
			if takesCredential(name, value) && (gradeOf(value, password) > plain || shell.Quote([]string{value}) != value) {
				found = append(found, value)
			}
		},
	})
}

// clientCredentialsIn is credentialsIn for text that may be prose, where
// "--password" can be followed by any word.
func clientCredentialsIn(text string) []string {
	var found credentials
	return found.follow(text, shell.Start{Observer: shell.Trace(func(args []string, stdin string) {
		found = append(found, clientCredentials(args, stdin)...)
	})})
}

// credentials are values as the shell's reader gives them.
type credentials []string

// follow reads a text, with hooks that add to c, and returns what to look for in it.
func (c *credentials) follow(text string, start shell.Start) (parts []string) {
	start.Dir, start.Visit = argv.Unknown(), func(shell.Call) {}
	_ = start.Bash(text) // What cannot be followed is still searched as text.
	for _, value := range *c {
		parts = append(parts, literalParts(value)...)
	}
	slices.Sort(parts)
	return slices.Compact(parts)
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
	values := clientCredentialsIn(strings.TrimLeft(line.in(s.text), "+-$> \t"))
	if len(values) == 0 {
		values = clientCredentialsIn(quotedFrom(s.text[:line.end], at))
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
