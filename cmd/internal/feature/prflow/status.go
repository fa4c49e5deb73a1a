package prflow

import (
	"fmt"
	"strings"

	"docket/domain"
	"docket/domain/prflow"
)

// status says where the session's flows stand. Quote sets off the text that has words from the forge in it.
func (k *Keeper) status(quote func(string) string) string {
	return k.statusOf(k.live(), quote)
}

// statusOf goes into the flows given. If the session has several it then draws them all, last
// so that the drawing stays on the screen.
func (k *Keeper) statusOf(flows []*Flow, quote func(string) string) string {
	live := k.live()
	if len(live) == 0 {
		return k.restingStatus()
	}
	var parts []string
	var settings string
	for _, f := range flows {
		if s := f.state(); f.running(s) {
			parts, settings = append(parts, f.standing(quote, settings)), s.Settings.String()
		}
	}
	if len(live) > 1 {
		parts = append(parts, quote(draw(live)))
	}
	return strings.Join(parts, "\n\n")
}

// draw shows each flow under the branch that it targets. Flows come oldest first.
func draw(flows []*Flow) string {
	type place struct{ top, branch string }
	on, own := map[place][]prflow.State{}, map[place]bool{}
	var roots []place
	for _, f := range flows {
		s := f.state()
		target := place{s.Grant.Top, s.Grant.Target}
		if !own[target] && on[target] == nil {
			roots = append(roots, target)
		}
		on[target], own[place{s.Grant.Top, s.Grant.Branch}] = append(on[target], s), true
	}
	var lines []string
	var branchOut func(from place, indent string)
	branchOut = func(from place, indent string) {
		upper := on[from]
		delete(on, from)
		for i, s := range upper {
			fork, trunk := "├ ", "│ "
			if i == len(upper)-1 {
				fork, trunk = "└ ", "  "
			}
			lines = append(lines, indent+fork+domain.OneLine(caption(s)))
			branchOut(place{from.top, s.Grant.Branch}, indent+trunk)
		}
	}
	for _, root := range roots {
		if on[root] != nil {
			lines = append(lines, domain.OneLine(root.branch))
			branchOut(root, "")
		}
	}
	return strings.Join(lines, "\n")
}

func caption(s prflow.State) string {
	if s.Request == nil {
		return s.Grant.Branch + ": " + phase(s)
	}
	return s.Request.Ref.Short() + " " + s.Grant.Branch + ": " + phase(s)
}

// standing leaves out the settings if they are those that were just shown.
func (f *Flow) standing(quote func(string) string, shown string) string {
	s := f.state()
	subject := "the branch " + domain.OneLine(s.Grant.Branch)
	if s.Request != nil {
		subject = s.Request.Ref.URL() + " from " + subject
	}
	if settings := s.Settings.String(); settings != shown {
		subject += " (" + settings + ")"
	}
	lines := []string{"PR flow: " + subject + "."}
	if s.Rounds > 0 {
		lines = append(lines, fmt.Sprintf("The agent has pushed %d of at most %d rounds of fixes.", s.Rounds, prflow.MaxRounds))
	}
	if s.Seen.Hidden != "" {
		lines = append(lines, domain.OneLine("Your token cannot read "+s.Seen.Hidden+"."))
	}
	var reasons []string
	for _, reason := range s.Reasons(f.now().Local()) {
		reasons = append(reasons, "- "+reason.Text)
	}
	if problem := f.chosen().problem; problem != nil {
		reasons = append(reasons, "- "+problem.Error())
	}
	if len(reasons) == 0 {
		return strings.Join(append(lines, "Nothing blocks it: it merges once the agent has stopped and no Herald run is active."), "\n")
	}
	return strings.Join(append(lines, "It has not merged because:", quote(strings.Join(reasons, "\n"))), "\n")
}

func (k *Keeper) restingStatus() (text string) {
	if last := newest(k.where(func(s prflow.State) bool { return s.Ended != nil })); last != nil {
		text = ending(last.state())
	}
	if k.own.State().Held != nil {
		text += "The next request is on hold. "
	}
	switch chosen := k.chosen(); {
	case !k.on():
		return text + "The PR flow is off. /pr-flow on turns it on."
	case chosen.problem != nil:
		return text + chosen.problem.Error()
	default:
		return fmt.Sprintf("%sThe PR flow is on, and starts with the next change (%s).", text, chosen.Settings)
	}
}

func ending(s prflow.State) string {
	switch {
	case s.Request == nil || s.Ended.Why == prflow.SwitchedOff:
		return ""
	case s.Ended.Why == prflow.Expired:
		return fmt.Sprintf("The grant for %s has expired. ", s.Request.Ref.URL())
	}
	return fmt.Sprintf("%s was %s. ", s.Request.Ref.URL(), s.Ended.Why)
}

// showStatus keeps the status line, which is about the oldest flow: in a stack, the next to merge.
func (k *Keeper) showStatus() {
	if k.served() {
		return
	}
	var text, shown string
	if live := k.live(); len(live) == 1 {
		text = "PR flow: " + phase(live[0].state())
	} else if len(live) > 1 {
		s := live[0].state()
		if text = phase(s); s.Request != nil {
			text = s.Request.Ref.Short() + " " + text
		}
		text = fmt.Sprintf("PR flow: %s, and %d more", text, len(live)-1)
	}
	k.locked(func() { shown, k.statusLine = k.statusLine, text })
	if text != shown {
		k.host.Status(name, text)
	}
}

func phase(s prflow.State) string {
	switch {
	case s.Request == nil:
		return "no request yet"
	case s.Owner != "":
		return "pushing only"
	case s.Held != nil:
		return "on hold"
	case s.HandedOver != nil:
		return "over to you"
	case s.Window == nil:
		return "in the works"
	case len(s.Grant.Below) > 0:
		return "waits for " + s.Grant.Below[0].Request.Short()
	}
	return "in review until " + s.Window.End.Local().Format("Mon 15:04")
}
