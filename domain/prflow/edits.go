package prflow

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"docket/domain"
	"docket/domain/step"
)

// Update plans to replace the title and the description, each unless it is empty.
// Like Ready, it leaves somebody else's request as it is.
type Update struct{ Title, Description string }

func (c Update) decide(d *decision) error {
	if err := d.needRequest(); err != nil {
		return err
	}
	title := strings.TrimSpace(c.Title)
	if strings.ContainsAny(title, "\r\n") {
		return domain.Refuse("bad-title", "A request needs a title of one line. Write one.")
	}
	if d.Owner == "" && (title != "" || strings.TrimSpace(c.Description) != "") {
		d.plan(step.Step{Update: &step.Update{Subject: d.subject(), Title: title, Description: c.Description}})
	}
	return nil
}

// Ready says that the change is done. For a draft it plans to tell the forge.
type Ready struct{ Now time.Time }

func (c Ready) decide(d *decision) error {
	if err := d.needRequest(); err != nil || d.Owner != "" {
		return err
	}
	if d.Seen.Draft {
		d.plan(step.Step{Ready: &step.Ready{Subject: d.subject()}})
	} else {
		d.ready("agent", c.Now)
	}
	return nil
}

func (d *decision) ready(by string, now time.Time) {
	if d.Window == nil {
		d.emit(Readied{By: by, Time: now})
		d.startWindow("ready", now)
	}
}

func (d *decision) startWindow(cause string, now time.Time) {
	d.emit(WindowStarted{Start: now, End: now.Add(d.Settings.Window()), Cause: cause})
}

// Answer plans to answer a comment.
type Answer struct{ Comment, Reply, Outcome string }

func (c Answer) decide(d *decision) error {
	if err := d.needRequest(); err != nil {
		return err
	}
	comment, known := d.Comment(strings.TrimSpace(c.Comment))
	outcome := step.Resolution(cmp.Or(plain(c.Outcome), string(step.Unstated)))
	switch {
	case !known || !comment.Role.Heard():
		return domain.Refuse("no-such-point", "There is no comment %q. The action status lists those that await an answer.", c.Comment)
	case !comment.Open:
		return domain.Refuse("point-settled", "Comment %s is settled and needs no more answer. The action status lists those that do.", comment.ID)
	case strings.TrimSpace(c.Reply) == "":
		return domain.Refuse("no-reply", "An answer needs a reply. Say what you changed, or why you changed nothing.")
	case !slices.Contains([]step.Resolution{step.Fixed, step.Declined, step.Noted, step.Wait, step.Unstated}, outcome):
		return domain.Refuse("bad-outcome", "There is no outcome %q. Use fixed, declined, noted or wait.", c.Outcome)
	}
	comment.Body = ""
	d.plan(step.Step{Answer: &step.Answer{Subject: d.subject(), Comment: comment.Comment, Text: strings.TrimSpace(c.Reply), Outcome: outcome}})
	return nil
}

func (f Flow) subject() step.Subject { return step.Subject{Request: f.Request.Ref} }

func (d *decision) plan(edit step.Step) { d.emit(planAfter(d.Sequence, edit)) }

// planAfter derives the plan's id from that of the one before, which goes back
// to the random id of the plan that opened the request.
func planAfter(before step.Sequence, edit step.Step) Planned {
	return Planned{Proposal: "plan-" + digest(before.ID)[:10], Steps: []step.Step{edit}}
}

// followUp draws the consequences of a step's result.
func (d *decision) followUp(s step.Step, result step.Finished, now time.Time) {
	if result.Outcome != step.Done {
		if result.Settled && (s.Answer != nil || s.Ready != nil) {
			d.tell("PR flow: your last pr_flow "+string(s.Kind())+" was interrupted before it took effect. Call it again.", d.mayWake(), now)
		}
		d.giveUp(s, result, now)
		return
	}
	switch s.Kind() {
	case step.KindReady:
		d.ready("agent", now)
	case step.KindAnswer:
		d.answered(s.Answer.Comment.ID, s.Answer.Outcome)
	case step.KindRetarget:
		d.tell("PR flow: "+d.Request.Ref.URL()+" now targets "+domain.OneLine(s.Retarget.Target)+", since the request beneath it has merged.", false, now)
	case step.KindMerge:
		if !result.Queued {
			d.emit(Ended{Why: Merged, Commit: result.Commit})
		}
	default:
	}
}
