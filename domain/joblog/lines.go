package joblog

import (
	"bytes"
	"strings"
)

const (
	// longestRaw is how much of a line is looked at, and longestShown how much is kept.
	longestRaw   = 4096
	longestShown = 400
	// longestKey is how many lines a private key is taken to have if its end never comes.
	longestKey = 120
)

// Write takes the next part of the log. It never fails.
func (e *Excerpt) Write(p []byte) (int, error) {
	for rest, ended := p, true; ended; {
		var part []byte
		part, rest, ended = bytes.Cut(rest, []byte("\n"))
		e.partial = append(e.partial, part[:min(len(part), longestRaw-len(e.partial))]...)
		if ended {
			e.endLine()
		}
	}
	return len(p), nil
}

func (e *Excerpt) endLine() {
	ends := endsScript(e.partial)
	e.take(e.withoutKeys(withoutTime(asShown(withoutEscapes(e.partial)))), ends)
	e.partial = e.partial[:0]
}

// withoutEscapes drops colours and other control sequences, in place.
func withoutEscapes(line []byte) []byte {
	for at := bytes.Index(line, []byte("\x1b[")); at >= 0; at = bytes.Index(line, []byte("\x1b[")) {
		end := at + 2
		for end < len(line) && line[end] < '@' {
			end++
		}
		line = append(line[:at], line[min(end+1, len(line)):]...)
	}
	return line
}

// asShown keeps what a terminal would show of a line that is drawn over, as
// progress bars and GitLab's section marks are.
func asShown(line []byte) []byte {
	if bytes.HasPrefix(line, []byte("section_")) && bytes.HasSuffix(line, []byte("\r")) {
		return nil
	}
	line = bytes.TrimRight(line, "\r ")
	return line[bytes.LastIndexByte(line, '\r')+1:]
}

// withoutTime drops the stamp that a runner puts before each line.
func withoutTime(line []byte) []byte {
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	stamp, rest, _ := bytes.Cut(line, []byte(" "))
	if len(stamp) > 19 && stamp[4] == '-' && stamp[10] == 'T' && stamp[len(stamp)-1] == 'Z' {
		return rest
	}
	return line
}

// withoutKeys hides a private key here, since nobody could tell one from the part that an excerpt has.
func (e *Excerpt) withoutKeys(line []byte) []byte {
	if bytes.Contains(line, []byte("PRIVATE KEY")) && bytes.Contains(line, []byte("-----BEGIN")) {
		e.keyEnds = e.count + longestKey
	}
	if e.count >= e.keyEnds {
		return line
	} else if bytes.Contains(line, []byte("-----END")) {
		e.keyEnds = 0
	}
	return []byte("[redacted]")
}

// shortened cuts between words, so that no secret is left too short to be known for one.
func shortened(line []byte) string {
	if len(line) <= longestShown {
		return strings.ToValidUTF8(string(line), "?")
	}
	return strings.ToValidUTF8(string(line[:bytes.LastIndexAny(line[:longestShown], " \t,")+1]), "?") + "[…]"
}
