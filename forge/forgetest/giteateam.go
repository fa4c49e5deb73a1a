package forgetest

import (
	"fmt"

	api "code.gitea.io/sdk/gitea"
)

func (g *gitea) createInOrganization() string {
	admin, org := g.as(owner), fmt.Sprintf("organization-%d", giteaRepos.Add(1))
	g.check(admin.CreateOrg(api.CreateOrgOption{Name: org}))
	g.check(admin.CreateOrgRepo(org, api.CreateRepoOption{Name: "project", Private: true, AutoInit: true, Readme: "Default", DefaultBranch: "main"}))
	for who, mode := range giteaAccess {
		team, _, err := admin.CreateTeam(org, api.CreateTeamOption{
			Name: who + "s", Permission: mode, IncludesAllRepositories: true, Units: []api.RepoUnitType{api.RepoUnitCode, api.RepoUnitPulls, api.RepoUnitIssues},
		})
		g.check(err)
		g.check(admin.AddTeamMember(team.ID, who))
	}
	return org + "/project"
}

func (g *gitea) SetLabels(project string, number int, labels []string) {
	account, name := split(project)
	ids := []int64{}
	for _, text := range labels {
		label, _, err := g.as(owner).CreateLabel(account, name, api.CreateLabelOption{Name: text, Color: "#cc0000"})
		g.check(err)
		ids = append(ids, label.ID)
	}
	g.check(g.as(owner).ReplaceIssueLabels(account, name, int64(number), api.IssueLabelsOption{Labels: ids}))
}

func (g *gitea) RequestReview(project string, number int, by, who Account) {
	account, name := split(project)
	g.check(g.as(by).CreateReviewRequests(account, name, int64(number), api.PullReviewRequestOptions{Reviewers: []string{who}}))
}

func (g *gitea) Protect(project, branch string, rules Protection) {
	account, name := split(project)
	g.check(g.as(owner).CreateBranchProtection(account, name, api.CreateBranchProtectionOption{
		RuleName: branch, EnablePush: true, RequiredApprovals: int64(rules.Approvals),
		EnableStatusCheck: len(rules.Checks) > 0, StatusCheckContexts: rules.Checks, BlockOnOutdatedBranch: rules.UpToDate,
	}))
}
