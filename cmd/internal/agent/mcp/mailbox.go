package mcp

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
)

const (
	// mostShown is what one hook can show the user, in bytes. Claude Code cuts at 10,000 characters.
	mostShown = 9000
	// mostWaiting bounds the notifications that wait for an agent which stays idle.
	mostWaiting = 100
)

// mailbox holds what is to be said until a hook can say it. Neither agent lets a server speak unasked.
type mailbox struct {
	letters []*letter
	// marked holds every letter that had a mark.
	marked map[agent.Mark]*letter
	// prompting is set while a prompt's hook runs, which will take the letters, and
	// woken from a wake until the prompt that it causes.
	prompting, woken bool
}

// letter has lost whatever of its text has been delivered.
type letter struct {
	forUser, forModel string
	// wakes says that it is worth a run of the agent.
	wakes bool
	// passing is set for a notification.
	passing bool
}

func (l *letter) delivered() bool { return l.forUser == "" && l.forModel == "" }

func (m *mailbox) post(l *letter, mark agent.Mark) {
	if m.marked == nil {
		m.marked = map[agent.Mark]*letter{}
	}
	if mark != (agent.Mark{}) {
		m.marked[mark] = l
	}
	if i := slices.IndexFunc(m.letters, func(l *letter) bool { return l.passing }); i >= 0 && len(m.letters) >= mostWaiting {
		m.letters = slices.Delete(m.letters, i, i+1)
	}
	m.letters = append(m.letters, l)
}

// brief puts words for the model before all others.
func (m *mailbox) brief(paragraphs []string) {
	m.letters = slices.Insert(m.letters, 0, &letter{forModel: strings.Join(paragraphs, "\n\n")})
}

func (m *mailbox) prompted() { m.prompting, m.woken = true, false }

// find counts a letter as saved once the agent has it, and a wake as nowhere until then.
func (m *mailbox) find(mark agent.Mark) agent.Presence {
	l := m.marked[mark]
	if l == nil || l.wakes && l.forModel != "" {
		return agent.Presence{}
	}
	return agent.Presence{Stored: true, OnBranch: true, OnDisk: l.delivered(), Unseen: l.forUser != ""}
}

func (m *mailbox) runDue() bool {
	return slices.ContainsFunc(m.letters, func(l *letter) bool { return l.wakes && l.forModel != "" })
}

// forUser takes as much as one hook can show, in whole lines where it can.
func (m *mailbox) forUser() string {
	var parts []string
	room := mostShown
	for _, l := range m.letters {
		if len(l.forUser) > room && len(parts) > 0 {
			break
		} else if l.forUser != "" {
			part := firstPart(l.forUser, room)
			parts, room, l.forUser = append(parts, part), max(0, room-len(part)-2), l.forUser[len(part):]
		}
		if l.forUser != "" {
			break
		}
	}
	m.letters = slices.DeleteFunc(m.letters, (*letter).delivered)
	return strings.Join(parts, "\n\n")
}

func firstPart(text string, size int) string {
	if len(text) <= size {
		return text
	} else if end := strings.LastIndexByte(text[:size], '\n'); end > 0 {
		return text[:end+1]
	}
	return strings.ToValidUTF8(text[:size], "")
}

func (m *mailbox) forModel() string {
	var parts []string
	for _, l := range m.letters {
		if l.forModel != "" {
			parts, l.forModel = append(parts, l.forModel), ""
		}
	}
	m.letters = slices.DeleteFunc(m.letters, (*letter).delivered)
	return strings.Join(parts, "\n\n")
}

func (s *session) Notify(_ agent.Level, text string) {
	s.locked(func() { s.mail.post(&letter{forUser: s.dialect.respell(text), passing: true}, agent.Mark{}) })
}

func (s *session) Send(_ context.Context, message agent.Message) (at agent.Presence, _ error) {
	l := &letter{forModel: message.Text, wakes: message.Wake}
	if !message.Hidden {
		l.forUser = s.dialect.plain(cmp.Or(message.Shown, message.Text))
	}
	s.changes(func() {
		if s.mail.marked[message.Mark] == nil && (!message.IfIdle || s.idle()) {
			s.mail.post(l, message.Mark)
		}
		at = s.mail.find(message.Mark)
	})
	return at, nil
}

func (s *session) Find(_ context.Context, mark agent.Mark) (at agent.Presence, _ error) {
	s.locked(func() { at = s.mail.find(mark) })
	return at, nil
}

func (s *session) runDue() (due bool) {
	s.locked(func() { due = s.mail.runDue() })
	return due
}

var (
	fenceLine = regexp.MustCompile("^`{3,}$")
	// boldOrCode finds code first, since asterisks in it are text.
	boldOrCode = regexp.MustCompile("(``+ .+? ``+|`.+?`)|\\*\\*(.+?)\\*\\*")
)

// plain draws Docket's Markdown for an agent that shows text as it is. What was fenced
// is indented, so that it cannot pass for Docket's own words.
func (d *dialect) plain(markdown string) string {
	var lines []string
	fence := ""
	for line := range strings.SplitSeq(markdown, "\n") {
		switch {
		case fence == "" && fenceLine.MatchString(line):
			fence = line
		case fence == "":
			lines = append(lines, d.respell(boldOrCode.ReplaceAllString(line, "$1$2")))
		case line == fence:
			fence = ""
		default:
			lines = append(lines, "  "+line)
		}
	}
	return strings.Join(lines, "\n")
}
