package prflow

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/step"
)

var (
	definition = pattern(`^(?:\s*(?:(?:export|default|pub|async|public|private|protected|static|final|abstract)\s+)*` +
		`(?:func|function|def|fn|fun|class|struct|enum|interface|trait)|(?:export\s+)?(?:type|const|let|var))\s+(?:\([^)]*\)\s*)?([A-Za-z_]\w{0,39})\b`)
	// Only plain words are quoted, since forges act on "#12", "@name" and "[skip ci]" in a message.
	heading    = pattern(`^#+ +([\pL\pN][\pL\pN ,'-]{0,39})\s*$`)
	quotable   = pattern(`^[\pL\pN][\pL\pN ._-]{0,23}$`)
	wordOrMark = pattern(`[\pL\pN_]+(?:[.-][\pL\pN_]+)*|.`)
)

// MainFile returns the file of a commit that has changed most.
func MainFile(files []step.File) step.File {
	return slices.MaxFunc(files, func(a, b step.File) int { return cmp.Compare(a.Added+a.Removed, b.Added+b.Removed) })
}

// SubjectOfDiff words a commit for which nobody has given a message. Patch is that of its
// MainFile. With none, the subject holds nothing of what is in the files.
func SubjectOfDiff(files []step.File, patch string) string {
	main, subject := MainFile(files), ""
	name := path.Base(main.Path.String())
	switch main.Status {
	case "A":
		subject = "Add " + main.Path.String()
	case "D":
		subject = "Remove " + main.Path.String()
	case "R":
		subject = either(path.Base(main.From.String()) == name, "Move ", "Rename ") + main.From.String() + " to " + main.Path.String()
	default:
		subject = cmp.Or(readPatch(name, patch).wording(), countOf(main)) + " " + name
	}
	if others := len(files) - 1; others > 0 {
		subject += ", and change " + domain.Count(others, "other file")
	}
	return withinSubject(subject)
}

func countOf(file step.File) string {
	switch {
	case file.Binary:
		return "Replace"
	case file.Added+file.Removed == 0:
		return "Change the mode of"
	case file.Removed == 0:
		return "Add " + domain.Count(file.Added, "line") + " to"
	case file.Added == 0:
		return "Remove " + domain.Count(file.Removed, "line") + " from"
	}
	return "Rewrite " + domain.Count(file.Removed, "line") + " of"
}

// edits is what a patch does to one file. Its parts are definitions or, in Markdown, sections.
type edits struct {
	added, removed              []string
	newParts, oldParts, touched []string
}

func readPatch(name, patch string) (e edits) {
	_, hunks, _ := strings.Cut(patch, "\n@@")
	within := ""
	for line := range strings.Lines("@@" + hunks) {
		sign, text := line[0], strings.TrimRight(line[1:], "\r\n")
		if sign == '@' {
			_, text, _ = strings.Cut(text, " @@ ")
			within = ""
		}
		part := partOn(name, text)
		within = cmp.Or(part, within)
		switch sign {
		case '+':
			e.added, e.newParts, e.touched = append(e.added, text), append(e.newParts, part), append(e.touched, within)
		case '-':
			e.removed, e.oldParts, e.touched = append(e.removed, text), append(e.oldParts, part), append(e.touched, within)
		}
	}
	return e
}

// partOn names the part that begins on a line, if any does.
func partOn(file, line string) string {
	switch strings.ToLower(path.Ext(file)) {
	case ".md", ".markdown", ".mdx":
		if found := heading().FindStringSubmatch(line); found != nil {
			return `"` + strings.TrimSpace(found[1]) + `"`
		}
	case ".txt", ".rst", ".adoc":
	default:
		if found := definition().FindStringSubmatch(line); found != nil {
			return found[1]
		}
	}
	return ""
}

// wording is the subject up to the file's name, or empty if the edits have no name.
func (e edits) wording() string {
	gained, lost, touched := onlyIn(e.newParts, e.oldParts), onlyIn(e.oldParts, e.newParts), onlyIn(e.touched, nil)
	before, after := e.changedWords()
	switch {
	case len(gained) > 0 && len(lost) > 0:
		return fmt.Sprintf("Replace %s with %s in", domain.Some(lost, 1), domain.Some(gained, 1))
	case len(gained) > 0:
		return "Add " + domain.Some(gained, 2) + " to"
	case len(lost) > 0:
		return "Remove " + domain.Some(lost, 2) + " from"
	case len(touched) > 0:
		return "Change " + domain.Some(touched, 2) + " in"
	case quotable().MatchString(before) && quotable().MatchString(after):
		return fmt.Sprintf("Change %q to %q in", before, after)
	}
	return ""
}

// onlyIn returns, once each, the names that are not among the others.
func onlyIn(names, others []string) []string {
	return slices.DeleteFunc(sorted(names), func(name string) bool { return name == "" || slices.Contains(others, name) })
}

// changedWords returns the part in which the two versions differ, if one line has changed.
func (e edits) changedWords() (before, after string) {
	if len(e.added) != 1 || len(e.removed) != 1 {
		return "", ""
	}
	a, b := wordOrMark().FindAllString(e.removed[0], -1), wordOrMark().FindAllString(e.added[0], -1)
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return strings.Join(a, ""), strings.Join(b, "")
}
