package prflow

import (
	"fmt"
	"slices"

	"docket/domain"
	"docket/domain/change"
	"docket/domain/step"
)

// RerunWanted says that a run's failed jobs are to be started again once its others have ended.
type RerunWanted struct {
	Head  string `json:"head" log:"name"`
	Run   string `json:"run" log:"name"`
	Check string `json:"check" log:"name"`
}

// Type implements domain.Event.
func (RerunWanted) Type() string { return "prflow.rerun_wanted" }

func (e RerunWanted) String() string {
	return fmt.Sprintf("check %s is to run again on %s", e.Check, domain.ShortID(e.Head))
}

// Rerun starts a failed check again, once for each head.
type Rerun struct {
	// Check is its name, which may be left out if only one has failed.
	Check string
	// Read is fresh, and has been observed.
	Read change.Snapshot
}

func (c Rerun) decide(d *decision) error {
	if err := d.needRequest(); err != nil {
		return err
	}
	check, err := FindCheck(c.Read.Checks, c.Check)
	name := domain.Quote(check.Name)
	switch {
	case err != nil:
		return err
	case d.Owner != "":
		return domain.Refuse("not-granted", "The request is somebody else's, so the grant does not cover running its checks.")
	case c.Read.Head != d.Head.ID:
		return domain.Refuse("head-moved", "The head has just moved, so its checks run anyway.")
	case slices.ContainsFunc(d.Head.Retried, func(r change.Check) bool { return r.Name == check.Name }):
		return domain.Refuse("rerun-spent", "The check %s has had its one re-run on this head. Fix the cause, or tell the user that you cannot.", name)
	case check.State != change.Failed:
		return domain.Refuse("not-failed", "The check %s has not failed, so there is nothing to run again.", name)
	case check.Run == "":
		return domain.Refuse("not-rerunnable", "The check %s comes from outside the forge's own CI, so Docket cannot run it. Tell the user.", name)
	}
	if rerun, ended := d.rerun(check.Run, c.Read.Checks); ended {
		d.plan(rerun)
	} else if !d.Head.wants(check.Run) {
		d.emit(RerunWanted{Head: d.Head.ID, Run: check.Run, Check: check.Name})
	}
	return nil
}

// FindCheck returns the check with a name in any letter case, or with none the only one that has failed.
func FindCheck(checks []change.Check, name string) (change.Check, error) {
	named := slices.DeleteFunc(slices.Clone(checks), func(c change.Check) bool { return name != "" && plain(c.Name) != plain(name) })
	failed := slices.DeleteFunc(slices.Clone(named), func(c change.Check) bool { return c.State != change.Failed })
	switch {
	case len(failed) == 1, len(failed) > 1 && name != "":
		return failed[0], nil
	case len(named) > 0 && name != "":
		return named[0], nil
	case len(checks) == 0:
		return change.Check{}, domain.Refuse("no-such-check", "No check has reported on this head.")
	}
	all := list(checks, "\n", func(c change.Check) string { return fmt.Sprintf("%s (%s)", domain.OneLine(c.Name), c.State) })
	return change.Check{}, domain.Refuse("no-such-check", "Name one of these in check:\n%s", domain.Fence(clip(all)))
}

// rerun returns the step for a run, and whether that has failed and ended.
func (f Flow) rerun(run string, checks []change.Check) (s step.Step, ended bool) {
	s.Rerun = &step.Rerun{Subject: f.subject(), Head: f.Head.ID}
	for _, check := range checks {
		if check.Run == run && check.State == change.Pending {
			return s, false
		} else if check.Run == run && check.State == change.Failed {
			check.Summary = ""
			s.Rerun.Checks = append(s.Rerun.Checks, check)
		}
	}
	return s, len(s.Rerun.Checks) > 0
}

func (f Flow) reruns(checks []change.Check) (steps []step.Step) {
	for _, run := range f.Head.Wanted {
		if rerun, ended := f.rerun(run, checks); ended {
			steps = append(steps, rerun)
		}
	}
	return steps
}

func (h Head) wants(run string) bool { return slices.Contains(h.Wanted, run) }

// retried lets the checks' next failure be reported.
func (h *Head) retried(r step.Rerun) {
	h.Retried = slices.Concat(h.Retried, r.Checks)
	h.Wanted = slices.DeleteFunc(slices.Clone(h.Wanted), func(run string) bool { return run == r.Checks[0].Run })
	h.Failed = slices.DeleteFunc(slices.Clone(h.Failed), func(name string) bool { return slices.Contains(r.Names(), name) })
}

// current counts as pending a failure that has been run again, which a forge may show for a while yet.
func (h Head) current(read change.Snapshot) []change.Check {
	checks := slices.Clone(read.Checks)
	for i, check := range checks {
		if read.Head == h.ID && slices.ContainsFunc(h.Retried, check.Same) {
			checks[i].State = change.Pending
		}
	}
	return checks
}
