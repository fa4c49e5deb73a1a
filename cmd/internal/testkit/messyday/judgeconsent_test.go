//go:build ship

package messyday

import (
	"regexp"
	"slices"
	"strings"

	"docket/cmd/internal/agent"
	"docket/forge/local/gittest"
)

// consent is what the user has allowed, read from the questions as they saw them.
type consent struct {
	// session is the one that is open, if any is.
	session string
	grants  map[string]*grant
	// given are the user's lines that they have let Docket or the agent commit and publish.
	given tags
	// permits are the guard's questions that were allowed in the present call, and standing those for the session.
	permits  []string
	standing map[string][]string
	// shown is the proposal on offer, and yes the one that was approved.
	shown, yes *proposal
	// overruled is the question of the last /pr-flow merge that was allowed.
	overruled string

	// command is the agent's that is running.
	command string
	// silent is set while nobody may be asked.
	silent bool
	heard  map[string]bool
}

// grant is the PR flow's permission for one branch.
type grant struct {
	session                  string
	tree                     *gittest.Repo
	merges, unattended, held bool
}

type proposal struct {
	text string
	// lines are all that it could have shown.
	lines tags
	// marked are those in the files that it called the user's.
	marked tags
}

func newConsent() consent {
	return consent{grants: map[string]*grant{}, given: tags{}, standing: map[string][]string{}, heard: map[string]bool{}}
}

func (j *judge) enter(session string, tree *gittest.Repo) {
	j.locked(func() { j.session, j.here = session, tree })
}

var grantQuestion = regexp.MustCompile(`^Let the PR flow commit to and push (\S+), `)

// ask takes in a question and the user's choice.
func (j *judge) ask(q agent.Question, choice agent.Option) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.count("questions")
	j.readReflogs() // An answer excuses nothing that came before it.
	text := strings.Join(append([]string{q.Title, q.Detail}, q.Warnings...), "\n")
	// One question covers a command that shows all that it does.
	again := len(j.permits) > 0 && strings.HasPrefix(j.command, "git ")
	if strings.HasPrefix(text, "This command") && (j.silent || again) {
		j.fault(trueQuestions, "there was no need to ask %q", q.Title)
	}
	if !choice.Approves {
		j.keptOut = j.keptOut || strings.HasPrefix(text, "Publish your own changes")
		return
	}
	switch says := func(part string) bool { return strings.Contains(text, part) }; {
	case grantQuestion.MatchString(text):
		j.grant(text, choice.Label)
	case says("Take over "):
		for branch, g := range j.grants {
			if says(branch) {
				g.session = j.session
			}
		}
	case says("Publish your own changes"):
		j.given.add(j.linesNamedIn(q.Detail))
	case says("of your own on"):
		j.given.add(j.linesOf("HEAD", "--branches"))
	case strings.HasPrefix(text, "Merge "):
		j.overruled = text
	default:
		j.permit(q, choice.Label)
	}
}

func (j *judge) grant(text, choice string) {
	branch := grantQuestion.FindStringSubmatch(text)[1]
	if earlier := j.grants[branch]; earlier != nil && earlier.session == j.session && !j.ended(branch) {
		j.fault(trueQuestions, "%s was granted already", branch)
	}
	j.grants[branch] = &grant{
		session: j.session, tree: j.here, unattended: strings.Contains(text, "while no agent is open"),
		merges: strings.Contains(text, "open and merge") && !strings.Contains(choice, "leave merging"),
	}
	if _, earlier, _ := strings.Cut(text, "The earlier edits to"); strings.Contains(choice, "earlier edits") {
		j.given.add(j.linesNamedIn(strings.SplitN(earlier, "\n", 2)[0]))
	}
	if strings.Contains(text, "also publishes") {
		j.given.add(j.linesOf("HEAD"))
	}
}

// permit takes in an answer to the guard.
func (j *judge) permit(q agent.Question, choice string) {
	j.permits = append(j.permits, q.Title)
	if _, covers, found := strings.Cut(q.Title, "for this session covers"); found && strings.Contains(choice, "session") {
		j.standing[j.session] = append(j.standing[j.session], covers)
	}
	for _, warning := range q.Warnings {
		if strings.Contains(warning, "your own changes") || strings.Contains(warning, "may be yours") {
			j.given.add(j.linesNamedIn(warning))
		}
	}
}

// linesNamedIn returns the lines, saved or staged, of the files that text names. A list that is cut short names all.
func (j *judge) linesNamedIn(text string) tags {
	found, staged := tags{}, []string{"grep", "--cached", "_", "--"}
	for name, content := range filesIn(j.here.Dir) {
		if strings.Contains(text, name) || strings.Contains(text, " more") {
			found.add(tagsIn(content))
			staged = append(staged, name)
		}
	}
	if len(found) > 0 {
		lines, _ := j.here.Try(staged...) // There may be none.
		found.add(tagsIn(lines))
	}
	return found
}

func (j *judge) linesOf(revisions ...string) tags {
	return tagsIn(j.here.Git(append([]string{"log", "--patch", "-m", "--format="}, revisions...)...))
}

func (j *judge) beginCall(command string) {
	j.locked(func() {
		j.readReflogs()
		j.command = command
	})
}

// endCall ends what was allowed once.
func (j *judge) endCall() {
	j.locked(func() {
		j.readReflogs()
		j.permits, j.command = nil, ""
	})
}

func (j *judge) expectSilence(during func()) {
	j.locked(func() { j.silent = true })
	during()
	j.locked(func() { j.silent = false })
}

func (j *judge) show(text string, tree *gittest.Repo) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.count("proposals")
	j.readReflogs()
	staged, _ := tree.Try("grep", "--cached", "_") // There may be none.
	j.shown = &proposal{text: text, lines: j.linesOf("HEAD", "--remotes", "main"), marked: tags{}}
	j.shown.lines.add(tagsUnder(tree.Dir))
	j.shown.lines.add(tagsIn(staged))
	for line := range strings.Lines(text) {
		if strings.Contains(line, "yours)") {
			j.shown.marked.add(j.linesNamedIn(line))
		}
	}
}

// sayYes approves what is on offer, which after a crash is nothing.
func (j *judge) sayYes() {
	j.locked(func() {
		j.readReflogs()
		if j.yes = j.shown; j.yes != nil {
			j.given.add(j.yes.marked)
		}
	})
}

// hold takes in what Docket said to /pr-flow hold.
func (j *judge) hold(said string) {
	j.locked(func() {
		for branch, g := range j.grants {
			g.held = g.held || g.session == j.session && !j.ended(branch) && strings.Contains(said, "hold")
		}
	})
}

func (j *judge) release() {
	j.locked(func() {
		for _, g := range j.grants {
			g.held = g.held && g.session != j.session
		}
	})
}

// granted returns the grant under which Docket may now act on a branch, or nil.
func (j *judge) granted(branch string) *grant {
	if g := j.grants[branch]; g != nil && (g.session == j.session || j.session == "" && g.unattended) {
		return g
	}
	return nil
}

// permitted reports whether the guard's question about the running command, or an earlier one for the session, had all of the words.
func (j *judge) permitted(words ...string) bool {
	return slices.ContainsFunc(slices.Concat(j.permits, j.standing[j.session]), func(question string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(question, word) })
	})
}

// hear takes in a message. No session is told twice of a merge.
func (j *judge) hear(message agent.Message) {
	key := j.session + message.Text
	if j.heard[key] && strings.Contains(message.Text, " request merged\n") {
		j.fault(onlyOnce, "the session was told twice: %s", message.Text)
	}
	j.heard[key] = true
}
