package prflow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"docket/cmd/internal/agent"
	"docket/domain"
	"docket/domain/prflow"
	"docket/forge/local/git"
)

// statusTimeout bounds the fresh read for /pr-flow status.
const statusTimeout = 10 * time.Second

func (f *Flow) command(ctx context.Context, s agent.Session, args string) error {
	word, rest, _ := strings.Cut(args, " ")
	rest = strings.TrimSpace(rest)
	switch strings.ToLower(word) {
	case "hold":
		return f.hold(ctx, s, rest)
	case "include":
		return f.include(ctx, s, rest)
	}
	switch strings.ToLower(args) {
	case "release":
		return f.release(ctx, s)
	case "merge":
		return f.merge(ctx, s)
	case "on":
		return f.turnOn(ctx, s)
	case "off":
		return f.turnOff(ctx, s)
	case "", "status":
		return f.showReasons(ctx, s)
	}
	return domain.Refuse("usage", "There is no /pr-flow %s. Use /pr-flow on, off, status, hold, release, merge or include.", domain.OneLine(args))
}

func (f *Flow) turnOn(ctx context.Context, s agent.Session) error {
	chosen := readChoice(f.engine.Paths, s, prflow.Defaults())
	if chosen.problem != nil {
		return chosen.problem
	}
	f.locked(func() { f.choice = chosen })
	// A running flow keeps what neither the settings nor the flags name.
	running := readChoice(f.engine.Paths, s, f.state().Settings)
	if err := errors.Join(f.switchTo(ctx, s, true), f.reconfigure(ctx, running.Settings)); err != nil {
		return err
	}
	f.pollSoon()
	f.host.Notify(agent.Info, f.status(f.state(), domain.Visible))
	return nil
}

// turnOff does not wait for an act that is under way, but none follows it.
func (f *Flow) turnOff(ctx context.Context, s agent.Session) error {
	before := f.state()
	if err := f.switchTo(ctx, s, false); err != nil {
		return err
	}
	f.locked(func() { f.withdraw() })
	text := "The PR flow is off."
	if before.Live() && before.Request != nil {
		text += " Its grant has ended, and " + before.Request.Ref.URL() + " stays as it is."
		if before.Seen.Queued {
			text += " It is still in the merge queue."
		}
	}
	f.host.Notify(agent.Info, text)
	return nil
}

func (f *Flow) switchTo(ctx context.Context, s agent.Session, on bool) error {
	defer f.offerTool(s)
	if !f.state().Live() {
		if _, err := f.enter(ctx, s.Dir); err != nil && !errors.Is(err, git.ErrNotRepository) && on {
			return err
		}
	}
	_, err := f.do(ctx, prflow.Switch{On: on})
	return err
}

func (f *Flow) showReasons(ctx context.Context, s agent.Session) error {
	var lines []string
	if f.state().Live() {
		ctx, cancel := context.WithTimeout(ctx, statusTimeout)
		defer cancel()
		if err := f.syncAlone(ctx, s, agentBusy); err != nil {
			lines = append(lines, "This is as of the last read, because a fresh one failed: "+domain.OneLine(err.Error()))
		} else if f.lastTrouble() != nil {
			f.pollSoon()
		}
	}
	state := f.state()
	lines = append(lines, f.status(state, domain.Visible))
	for _, comment := range state.Comments {
		if !comment.Role.Heard() && state.Live() {
			lines = append(lines, "Kept from the agent: "+outsiderLine(comment.Commented))
		}
	}
	f.host.Notify(agent.Info, strings.Join(lines, "\n"))
	return nil
}

// status says where the flow stands. Quote sets off the text that has words from the forge in it.
func (f *Flow) status(s prflow.State, quote func(string) string) string {
	if !s.Live() {
		return f.restingStatus(s)
	}
	subject := "the branch " + domain.OneLine(s.Grant.Branch)
	if s.Request != nil {
		subject = s.Request.Ref.URL() + " from " + subject
	}
	lines := []string{fmt.Sprintf("PR flow: %s (%s).", subject, s.Settings)}
	if s.Window != nil {
		lines = append(lines, fmt.Sprintf("The review window's end: %s. Fix rounds: %d of %d.", prflow.Clock(s.Window.End), s.Rounds, prflow.MaxRounds))
	}
	if s.Seen.Hidden != "" {
		lines = append(lines, domain.OneLine("Your token cannot read "+s.Seen.Hidden+"."))
	}
	var reasons []string
	for _, reason := range s.Reasons(f.now()) {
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

func (f *Flow) restingStatus(s prflow.State) (text string) {
	if s.Request != nil && s.Ended.Why == prflow.Expired {
		text = fmt.Sprintf("The grant for %s has expired. ", s.Request.Ref.URL())
	} else if s.Request != nil && s.Ended.Why != prflow.SwitchedOff {
		text = fmt.Sprintf("%s was %s. ", s.Request.Ref.URL(), s.Ended.Why)
	}
	if s.Held != nil {
		text += "The next request is on hold. "
	}
	switch chosen := f.chosen(); {
	case !f.on():
		return text + "The PR flow is off. /pr-flow on turns it on."
	case chosen.problem != nil:
		return text + chosen.problem.Error()
	default:
		return fmt.Sprintf("%sThe PR flow is on, and starts with the next change (%s).", text, chosen.Settings)
	}
}

// showStatus keeps the status line.
func (f *Flow) showStatus(s prflow.State) {
	var text string
	switch {
	case !s.Live():
	case s.Request == nil:
		text = "PR flow: no request yet"
	case s.Owner != "":
		text = "PR flow: pushing only"
	case s.Held != nil:
		text = "PR flow: on hold"
	case s.HandedOver != nil:
		text = "PR flow: over to you"
	case s.Window == nil:
		text = "PR flow: in the works"
	default:
		text = "PR flow: in review until " + s.Window.End.Local().Format("Mon 15:04")
	}
	var shown string
	f.locked(func() { shown, f.statusLine = f.statusLine, text })
	if text != shown {
		f.host.Status(name, text)
	}
}
