package prflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain"
	"docket/domain/change"
)

// mostAnnotations is how many of a job's findings the agent is shown.
const mostAnnotations = 10

// Detail words what is known of a failed job. It is untrusted.
func Detail(failure change.Failure, log string) string {
	var lines sentences
	lines.say(len(failure.Steps) > 0, "Failed in: %s", clipTo(strings.Join(failure.Steps, "; "), 300, "…"))
	// Warnings, such as of deprecated actions, come on every run.
	found := slices.Clone(failure.Annotations)
	slices.SortStableFunc(found, func(a, b change.Annotation) int {
		return strings.Compare(either(a.Level == "failure", "", "later"), either(b.Level == "failure", "", "later"))
	})
	for _, a := range found[:min(len(found), mostAnnotations)] {
		lines.say(true, "%s", clipTo(fmt.Sprintf("%s:%d: %s: %s", a.Path, a.Line, cmp.Or(a.Level, "note"), strings.Join(strings.Fields(a.Message), " ")), 400, "…"))
	}
	lines.say(len(found) > mostAnnotations, "and %d more annotations", len(found)-mostAnnotations)
	return strings.TrimSpace(strings.Join(append(lines, log), "\n"))
}

func failureText(e CheckFailed, detail string) string {
	var next sentences
	next.say(e.Job != "" && e.Run != "", "pr_flow logs shows more of its log.")
	next.say(e.Run != "", "If your change is not the cause, pr_flow rerun runs it again, once.")
	facts := slices.DeleteFunc([]string{e.Name, e.URL, e.Summary, detail}, func(fact string) bool { return fact == "" })
	return strings.TrimSpace("A check failed:\n" + domain.Fence(strings.Join(facts, "\n")) + "\n" + strings.Join(next, " "))
}

// LogText presents an excerpt of a check's log to the agent.
func LogText(check change.Check, excerpt string) string {
	if excerpt == "" {
		return "The log has no such lines."
	}
	return dataWarning + " For more, give line or search.\n" + domain.Fence(check.Name+"\n"+excerpt)
}
