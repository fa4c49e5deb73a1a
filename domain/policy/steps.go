package policy

import (
	"slices"

	"docket/domain"
	"docket/domain/command/classify"
	"docket/domain/step"
)

// Terms are what bears on Docket's own steps in one working tree.
type Terms struct {
	// Top and Repo are as in Act.
	Top, Repo string
	// Branch is the one being worked on, and Default holds the remotes' default branches.
	Branch  string
	Default []string
	Rules   []Rule
}

// Act returns a step as the policy weighs it.
func (t Terms) Act(s step.Step) Act {
	act := Act{Top: t.Top, Repo: t.Repo, Step: &s, Branches: []string{t.Branch}}
	act.Effect, act.Dir, act.Plain = s.String(), t.Top, true
	subject := func(kind classify.Kind, subject step.Subject) {
		act.Kind, act.Request = kind, subject.Request.URL()
	}
	switch s.Kind() {
	case step.KindCommit:
		made, _ := s.Commit.Made("")
		act.Kind, act.Branches = classify.Commit, []string{made.Branch}
		if flagged(*s.Commit) {
			act.Names = []Name{CommitFlagged}
		}
	case step.KindRewrite:
		act.Kind, act.Branches, act.Names = classify.Rewrite, []string{s.Rewrite.Branch}, rewriteNames(*s.Rewrite)
	case step.KindPush:
		act.Kind, act.Branches, act.URLs, act.Names = classify.Push, []string{s.Push.Branch}, s.Push.URLs, []Name{Push}
		if slices.Contains(t.Default, s.Push.Branch) {
			act.Names = []Name{PushDefault}
		}
		if len(s.Push.Replaces) > 0 {
			act.Kind, act.Names = classify.ForcePush, append(act.Names, ForcePush)
		}
	case step.KindRequest:
		act.Kind, act.Branches, act.Forge = classify.CreateRequest, []string{s.Request.Source}, s.Request.Repo.Key()
	case step.KindUpdate:
		subject(classify.UpdateRequest, s.Update.Subject)
	case step.KindReady:
		subject(classify.UpdateRequest, s.Ready.Subject)
	case step.KindAnswer:
		subject(classify.UpdateRequest, s.Answer.Subject)
	case step.KindDequeue:
		subject(classify.UpdateRequest, s.Dequeue.Subject)
	case step.KindAskReview, step.KindLabel, step.KindRetarget, step.KindResolve, step.KindRerun:
		subject(classify.UpdateRequest, step.Subject{Request: s.Edit().On()})
	case step.KindCatchUp:
		act.Kind, act.Branches, act.URLs, act.Names = classify.Push, []string{s.CatchUp.Branch}, s.CatchUp.URLs, []Name{Push, Commit}
	case step.KindDelete:
		act.Kind, act.Branches, act.URLs, act.Names = classify.Push, []string{s.Delete.Branch}, s.Delete.URLs, []Name{Push}
	case step.KindPull:
		act.Kind, act.Branches = classify.Rewrite, []string{s.Pull.Branch}
	case step.KindReturn:
		act.Kind, act.Branches = classify.Discard, []string{s.Return.Branch}
	case step.KindMerge:
		subject(classify.MergeRequest, s.Merge.Subject)
		if s.Merge.Approver == "" {
			act.Names = []Name{MergeRequest, MergeUnapproved}
		}
	default:
		act.Kind = classify.Unknown
	}
	return act
}

func flagged(c step.Commit) bool {
	return slices.ContainsFunc(c.Files, func(f step.File) bool { return f.Flag() != "" })
}

// rewriteNames makes a rewrite that takes uncommitted changes a commit too.
func rewriteNames(w step.Rewrite) []Name {
	names := []Name{Rewrite}
	if len(w.Changes) > 0 {
		names = append(names, Commit)
	}
	if slices.ContainsFunc(w.Changes, flagged) {
		names = append(names, CommitFlagged)
	}
	return names
}

// Decide is the package's Decide for one step. Rules and Herald runs have no
// say over one that publishes nothing: taking up a request that is open, or
// keeping one from being merged.
func (t Terms) Decide(own step.Step, s Situation) Decision {
	s.Rules, s.HasUI = t.Rules, true
	if own.Dequeue != nil || own.Request != nil && own.Request.Existing != nil {
		s.Rules, s.Herald = nil, false
	} else if own.Pull != nil { // It only brings home what the rules have let be pushed.
		s.Rules = nil
	}
	return Decide([]Act{t.Act(own)}, s)
}

// Against returns the rule, if any, that asks about a step or blocks it.
func (t Terms) Against(own step.Step) []Rule {
	_, rules := consult(Tightening(t.Rules), t.Act(own))
	return rules
}

// Refusal says why one of Docket's own steps may not run, or is nil if it may.
func (d Decision) Refusal() error {
	switch {
	case d.Verdict == Allow:
		return nil
	case d.Verdict == Ask:
		return &Question{d}
	case d.Ground == ByRule:
		return domain.Refuse("blocked-by-rule", "A rule forbids this step: %s. The rule is: %s. Do not try it another way or change the rule; tell the user.",
			d.Act.Effect, domain.Some(d.Rules, 3))
	case d.Ground == InHerald:
		return domain.Refuse("herald-running", "The PR flow waits while a Herald run is active. Finish that run first.")
	}
	return domain.Refuse("not-granted", "Nothing that the user has allowed covers this step: %s.", d.Act.Effect)
}

// Question is the refusal of a step for which a rule wants the person's own word.
type Question struct{ Decision }

func (q *Question) Error() string {
	return "A rule wants the user's approval for this step: " + q.Act.Effect + ". The rule is: " + domain.Some(q.Rules, 3) + "."
}
