package classify

import (
	"strings"

	"docket/domain/command/argv"
)

func tea() forgeTool {
	return forgeTool{
		program: "tea", site: "Gitea", noun: "pull request", requests: "pulls",
		local: "clone completion autocomplete help logins logout man open whoami",
		groups: map[string]string{
			"actions": "", "actions runs": "logs", "actions secrets": "", "actions variables": "", "actions workflows": "",
			"admin": "", "admin users": "", "branches": "", "issues": "", "labels": "", "milestones": "", "milestones issues": "",
			"notifications": "", "organizations": "", "pulls": "", "releases": "", "releases assets": "", "repos": "search",
			"times": "", "webhooks": "",
		},
		shows: showsItem,
		synonyms: synonyms(`tea:issues=issue,i tea:pulls=pull,pr tea:labels=label tea:milestones=milestone,ms tea:releases=release,r
			tea:times=time,t tea:organizations=organization,org tea:repos=repo tea:branches=branch,b tea:actions=action
			tea:webhooks=webhook,hooks,hook tea:comment=c tea:open=o tea:notifications=notification,n tea:clone=C tea:admin=a tea:logins=login
			list=ls create=c edit=e delete=rm help=h view=show logs=log secrets=secret variables=variable,vars,var runs=run workflows=workflow
			issues:reopen=open pulls:reopen=open pulls:checkout=co pulls:approve=lgtm,a pulls:merge=m milestones:reopen=open milestones:issues=i
			releases:assets=asset,a times:add=a repos:search=s repos:create-from-template=ct repos:fork=f repos:migrate=m
			branches:protect=P branches:unprotect=U webhooks:update=edit,u admin:users=u
			notifications:read=r notifications:unread=u notifications:pin=p`),
		switches: "--debug --vvv --comments --mine -m", redirects: "login remote",
		options: "r|repo= R|remote= l|login= o|output= t|title= d|description= m|message=",
		rules: map[string]forgeRule{
			"api":     {options: "Field|field= d|data|input= " + apiOptions, act: api},
			"comment": {act: comment},
			"pulls create": {
				options: "head|source-branch= b|base= topic= a|assignees= L|labels= v|referenced-version= m|milestone= D|deadline=",
				act:     request(CreateRequest, "opens", "agit"),
			},
			"pulls merge":    {options: "s|style=", act: request(MergeRequest, "merges", "")},
			"pulls close":    {act: request(ForgeWrite, "closes", "")},
			"pulls approve":  {act: request(ForgeWrite, "approves", "")},
			"pulls checkout": {act: checkoutRequest},
			"pulls clean":    {act: cleanRequest},
		},
	}
}

// synonyms reads entries such as "group:name=one,another". Those with no group hold in every one.
func synonyms(entries string) map[string]string {
	all := map[string]string{}
	for entry := range strings.FieldsSeq(entries) {
		left, others, _ := strings.Cut(entry, "=")
		group := left[:strings.IndexByte(left, ':')+1]
		for other := range strings.SplitSeq(others, ",") {
			all[strings.Replace(group, ":", " ", 1)+other] = left[len(group):]
		}
	}
	return all
}

// showsItem reports whether the word after a group names something to show, as in
// "tea pulls 7". Where that is a name, only the verbs that are known count as such.
func showsItem(group, word string) bool {
	const verbs = "add a assets close create create-from-template delete edit fork issues migrate protect r remove rename reopen reset " +
		"transfer unprotect update"
	if argv.In(group, "branches milestones organizations repos times") || group == "milestones issues" || group == "admin users" {
		return argv.Known(word) && !argv.In(word, verbs)
	}
	return strings.Trim(word, "#0123456789") == ""
}

func comment(*forgeCall) *Act {
	return &Act{Kind: ForgeWrite, Effect: "comments on an issue or a pull request"}
}

func cleanRequest(f *forgeCall) *Act {
	return &Act{Kind: ForcePush, Risk: Refs | Published, Operands: Operands{Vague: true},
		Effect: phrase("deletes the branch of pull request", list(f.Words()), "here and on its remote")}
}
