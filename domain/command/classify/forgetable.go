package classify

import (
	"cmp"
	"strings"
	"sync"

	"docket/domain/command/argv"
)

// forgeTool describes gh, glab or tea. Within a group, every command that is not
// listed as a read is a write, so a newer release errs towards asking.
type forgeTool struct {
	program, site string
	// noun is what the site calls a request, and requests their group.
	noun, requests string
	// local lists the commands that, with all below them, leave the forge alone.
	local string
	// groups holds each group's reads, besides readVerbs.
	groups map[string]string
	// shows, if set, tells an operand of a group from a command in it.
	shows func(group, word string) bool
	// synonyms holds other names. A key that starts with a group, or with the
	// program, holds only there.
	synonyms map[string]string
	// switches take no value, and redirects send a command to another forge.
	switches, redirects string
	// options lists the common options that take a value.
	options argv.Spec
	rules   map[string]forgeRule
}

// forgeRule is for a command that its name alone does not settle.
type forgeRule struct {
	options  argv.Spec
	harmless string
	act      func(*forgeCall) *Act
}

const readVerbs = "list view get status download help"

// named returns the usual name of a word that follows parent.
func (t forgeTool) named(parent, word string) string {
	return cmp.Or(t.synonyms[parent+" "+word], t.synonyms[word], word)
}

func (t forgeTool) isGroup(path string) bool {
	_, ok := t.groups[path]
	return ok
}

func (t forgeTool) isRead(path string) bool {
	first, _, _ := strings.Cut(path, " ")
	i := strings.LastIndexByte(path, ' ')
	return argv.In(first, t.local) || i > 0 && argv.In(path[i+1:], readVerbs+" "+t.groups[path[:i]])
}

// knows reports whether the program has the command built in, for certain.
func (t forgeTool) knows(path string) bool {
	_, hasRule := t.rules[path]
	return hasRule || t.isGroup(path) || t.isRead(path) || t.synonyms[path] != ""
}

var forgeTools = sync.OnceValue(func() map[string]forgeTool {
	return map[string]forgeTool{"gh": gh(), "glab": glab(), "tea": tea()}
})

func gh() forgeTool {
	return forgeTool{
		program: "gh", site: "GitHub", noun: "pull request", requests: "pr",
		local: "alias attestation auth browse completion config help licenses preview search status version " +
			"accessibility a11y actions environment exit-codes formatting mintty reference telemetry credits __complete",
		groups: map[string]string{
			"agent-task": "", "alias": "", "cache": "", "codespace": "logs code jupyter", "codespace ports": "forward",
			"discussion": "", "extension": "browse create install remove uninstall search upgrade", "gist": "clone",
			"gpg-key": "", "issue": "", "label": "", "org": "", "pr": "checks diff", "project": "field-list item-list",
			"release": "verify verify-asset", "repo": "clone read-dir read-file set-default credits",
			"repo autolink": "", "repo deploy-key": "", "repo gitignore": "", "repo license": "", "ruleset": "check",
			"run": "watch", "secret": "", "skill": "install add preview show search update", "ssh-key": "", "variable": "", "workflow": "",
		},
		synonyms: map[string]string{
			"new": "create", "ls": "list", "co": "checkout", "cs": "codespace", "ext": "extension", "extensions": "extension",
			"rs": "ruleset", "at": "attestation", "agent": "agent-task", "agents": "agent-task", "agent-tasks": "agent-task", "skills": "skill",
		},
		options: "R|repo= t|title= b|body= F|body-file= B|base= l|label= n|notes= comment= subject= description= reason=",
		rules: map[string]forgeRule{
			"api": {options: apiOptions, act: api},
			"pr create": {
				options:  "H|head|source-branch= a|assignee= m|milestone= p|project= r|reviewer= T|template= attach= recover= dry-run",
				harmless: "dry-run", act: request(CreateRequest, "opens", "recover"),
			},
			"pr edit": {
				options: "m|milestone= add-label= remove-label= add-assignee= remove-assignee= add-reviewer= remove-reviewer= add-project= remove-project= attach=",
				act:     request(UpdateRequest, "edits", "base"),
			},
			"pr ready":       {act: request(UpdateRequest, "changes the draft state of", "")},
			"pr merge":       {options: "A|author-email= match-head-commit=", act: request(MergeRequest, "merges", "")},
			"pr close":       {options: "c|comment=", act: request(ForgeWrite, "closes", "")},
			"pr review":      {options: "c|comment", act: request(ForgeWrite, "reviews", "")},
			"pr comment":     {act: request(ForgeWrite, "comments on", "")},
			"pr checkout":    {options: "f|force", act: checkoutRequest},
			"issue develop":  {options: "l|list", harmless: "list"},
			"repo create":    {options: "h|homepage= d|description="},
			"repo edit":      {options: "h|homepage= d|description="},
			"repo sync":      {options: "force", act: syncRepository},
			"skill publish":  {harmless: "dry-run"},
			"alias set":      {options: "s|shell", act: setAlias},
			"codespace ssh":  {options: "c|codespace= profile=", act: remoteShell},
			"extension exec": {act: runsAnything},
		},
	}
}

func syncRepository(f *forgeCall) *Act {
	if len(f.Words()) > 0 {
		return &Act{Kind: ForgeWrite, Risk: Published, Effect: "updates a branch of " + list(f.Words()) + " on GitHub"}
	}
	return &Act{Kind: Rewrite, Risk: Edits | Refs, Effect: "updates a local branch from its parent repository"}
}

func glab() forgeTool {
	const people = "a|assignee= reviewer= m|milestone= "
	return forgeTool{
		program: "glab", site: "GitLab", noun: "merge request", requests: "mr",
		local: "alias attestation auth changelog check-update update completion config help iteration user version v __complete",
		groups: map[string]string{
			"alias": "", "ci": "lint trace artifact stats", "ci ci": "lint trace", "ci config": "compile", "cluster": "graph",
			"cluster agent": "check_manifest_usage", "cluster agent token": "", "cluster agent token-cache": "clear",
			"deploy-key": "", "duo": "ask", "gpg-key": "", "incident": "", "issue": "", "issue board": "", "job": "artifact",
			"label": "", "milestone": "", "mr": "approvers diff issues issue", "opentofu": "init", "opentofu state": "",
			"release": "", "repo": "archive clone contributors users search find lookup", "repo members": "", "repo publish": "",
			"runner": "jobs managers", "runner-controller": "", "runner-controller scope": "", "runner-controller token": "",
			"schedule": "", "securefile": "", "snippet": "", "ssh-key": "", "stack": "create first last move next prev switch",
			"token": "", "variable": "export", "work-items": "",
		},
		synonyms: map[string]string{
			"new": "create", "ls": "list", "show": "view", "accept": "merge", "comment": "note", "project": "repo",
			"pipe": "ci", "pipeline": "ci", "var": "variable", "sched": "schedule", "skd": "schedule", "stacks": "stack",
			"terraform": "opentofu", "tf": "opentofu", "conf": "config", "del": "delete",
		},
		options: "R|repo= t|title= d|description= m|message= l|label= notes= name=",
		rules: map[string]forgeRule{
			"api": {options: apiOptions, act: api},
			"mr create": {
				options: people + "s|source-branch= b|target-branch= H|head= i|related-issue=",
				act:     request(CreateRequest, "opens", "head auto-merge related-issue create-source-branch recover"),
			},
			"mr for":      {act: request(CreateRequest, "opens", "")},
			"mr update":   {options: people + "target-branch= u|unlabel=", act: request(UpdateRequest, "edits", "target-branch")},
			"mr merge":    {options: "d|remove-source-branch sha= squash-message=", act: request(MergeRequest, "merges", "")},
			"mr close":    {act: request(ForgeWrite, "closes", "")},
			"mr approve":  {options: "s|sha=", act: request(ForgeWrite, "approves", "")},
			"mr note":     {act: note},
			"mr checkout": {options: "f|force", act: checkoutRequest},
			"ci delete":   {harmless: "dry-run"},
			"ci cancel":   {harmless: "dry-run"},
			"stack save":  {act: stack(Commit, "makes a commit")},
			"stack amend": {act: stack(Commit, "replaces the last commit")},
			"stack sync":  {act: stack(ForcePush, "pushes a stack of branches and opens their merge requests")},
			"alias set":   {options: "s|shell", act: setAlias},
		},
	}
}

func note(f *forgeCall) *Act {
	if argv.At(f.Words(), 0) == "list" {
		return nil
	}
	return &Act{Kind: ForgeWrite, Effect: "comments on a merge request"}
}

func stack(kind Kind, effect string) func(*forgeCall) *Act {
	return func(*forgeCall) *Act {
		return &Act{Kind: kind, Risk: Refs, Effect: effect, Operands: Operands{Vague: true}}
	}
}
