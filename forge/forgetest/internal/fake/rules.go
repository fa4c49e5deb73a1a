package fake

import (
	"slices"
	"time"

	"docket/domain/change"
)

// Protection is what a branch demands of a request.
type Protection struct {
	Checks    []string
	Approvals int
	// UpToDate demands that a head has all of the branch's commits.
	UpToDate bool
	// ResolvedThreads is for fakes only.
	ResolvedThreads bool
	// Ruleset makes GitHub keep it as a ruleset, not as a branch's protection.
	Ruleset bool
}

func (p *Pull) protection() Protection { return p.project.rules[p.targetBranch] }

func (p *Pull) approvals() []*note {
	verdicts := p.lastBy(func(n *note) bool { return n.verdict != "" })
	return slices.DeleteFunc(verdicts, func(n *note) bool { return n.verdict != change.Approved })
}

func (p *Pull) approvalsLeft() int {
	counted := slices.DeleteFunc(p.approvals(), func(n *note) bool { return !canWrite(n.who) })
	return max(p.protection().Approvals-len(counted), 0)
}

func (p *Pull) lacksCheck() bool {
	return slices.ContainsFunc(p.protection().Checks, func(name string) bool {
		return !slices.ContainsFunc(p.project.checks[p.head()], func(c change.Check) bool { return c.Name == name && c.State == change.Passed })
	})
}

func (p *Pull) mustResolve() bool {
	return p.protection().ResolvedThreads && slices.ContainsFunc(p.notes, func(n *note) bool { return n.thread == n.id && p.resolvable(n) && n.resolver == "" })
}

func (p *Pull) behind() bool {
	if !p.protection().UpToDate {
		return false
	}
	_, err := p.project.tryGit("", "merge-base", "--is-ancestor", p.targetBranch, p.head())
	return err != nil
}

// ask is a request for a review. Who is an account, or else a team.
type ask struct {
	by, who   string
	codeOwner bool
	at        time.Time
}

func (a ask) team() bool { return accountID(a.who) == 0 }

// unanswered returns the requests that no review has followed.
func (p *Pull) unanswered() []ask {
	return slices.DeleteFunc(slices.Clone(p.asked), func(a ask) bool {
		return slices.ContainsFunc(p.reviews(), func(n *note) bool { return n.who == a.who && n.at.After(a.at) })
	})
}

func (f *Forge) ask(p *Pull, a ask) {
	a.at = f.now()
	p.asked = append(slices.DeleteFunc(p.asked, func(earlier ask) bool { return earlier.who == a.who }), a)
}

// askCodeOwner does as GitHub does. GitLab makes nobody a reviewer for owning code.
func (f *Forge) askCodeOwner(p *Pull) {
	owner := p.project.CodeOwner
	if f.kind == change.GitHub && owner != "" && !p.draft && !slices.ContainsFunc(p.asked, func(a ask) bool { return a.who == owner }) {
		f.ask(p, ask{by: p.author, who: owner, codeOwner: true})
	}
}

func (f *Forge) setDraft(p *Pull, draft bool) {
	if p.draft && !draft {
		p.readied = f.now()
	}
	p.draft = draft
	f.askCodeOwner(p)
}
