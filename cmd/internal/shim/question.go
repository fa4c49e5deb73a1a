package shim

import (
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"

	"docket/cmd/internal/inspect"
	"docket/domain/command/classify"
)

func newQuestion(folder, dir string, args []string) Question {
	classifier := inspect.Classifier(dir)
	classifier.Env = append(classifier.Env, scriptsVariables(folder)...)
	return Question{Args: args, Dir: dir, Acts: classifier.Args(args)}
}

// scriptsVariables returns, as NAME=value, those that change how a command is read
// and that a script has set.
func scriptsVariables(folder string) (set []string) {
	session := sync.OnceValues(func() (Session, error) { return ownSession(folder) })
	for _, name := range classify.Variables() {
		if value := os.Getenv(name); value != "" {
			if s, _ := session(); value != s.Env[name] {
				set = append(set, name+"="+value)
			}
		}
	}
	return set
}

// permission lets a program run.
type permission struct {
	// within is for what it starts, and nil if that is of no concern.
	within *within
	// report is open if the sidecar wants to hear how it ends.
	report *os.File
}

// seekPermission asks the sidecar about the acts that go beyond the outer command,
// if there is one. An error is a refusal.
func seekPermission(folder, program string, outer *within, q Question) (p permission, _ error) {
	acts, top := q.Acts, ""
	s, err := ownSession(folder)
	q.Acts = slices.DeleteFunc(slices.Clone(acts), func(act classify.Act) bool { return !outer.mayConcern(act) })
	if err == nil && q.Args[0] == "git" && (len(q.Acts) > 0 || slices.ContainsFunc(acts, classify.Act.Publishes)) {
		top = q.place(program, s.Dir)
	}
	q.Acts = slices.DeleteFunc(q.Acts, func(act classify.Act) bool { return outer.lists(top, act) })
	if len(q.Acts) == 0 {
		return permission{within: outer.narrowed(inside(top, acts))}, nil
	}
	p.within = new(inside(top, acts))
	q.Anonymous = outer == nil && !startedByAgent()
	conn, answer, err := ask(s, q)
	switch {
	case err != nil && (s.Lenient || q.Elsewhere):
		p.within = nil
	case errors.Is(err, syscall.EPERM):
		return p, errors.New(Confined + " " + classify.Summary(q.Acts) + " Run the same command again outside the sandbox.")
	case err != nil:
		return p, errors.New("refused, because the session that could approve it is out of reach. " +
			classify.Summary(q.Acts) + " Run it again from a live session, or from your own terminal.")
	case answer.Refusal != "":
		return p, errors.New(answer.Refusal)
	case answer.Ignored:
		p.within = nil
	case answer.Report:
		p.report = conn
	}
	return p, nil
}
