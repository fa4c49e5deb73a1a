package classify

import (
	"sync"

	"docket/domain/command/argv"
)

// gitRule says when a git subcommand is an act.
type gitRule struct {
	// options must list those that take a value and those that matter below.
	options argv.Spec
	// harmless names the options that make the command a mere report.
	harmless string
	// act returns what the command does, or nil if it is harmless.
	act func(*gitCall) *Act
	// hingesOnOptions is set if an unknown option could make it an act.
	hingesOnOptions bool
}

// harmlessGit lists the subcommands that neither lose work nor move a ref.
const harmlessGit = "status diff log show rev-parse ls-files blame annotate describe shortlog " +
	"archive backfill bugreport bundle cat-file check-attr check-ignore check-mailmap check-ref-format cherry column " +
	"commit-graph commit-tree count-objects credential credential-cache credential-store diagnose diff-files diff-index " +
	"diff-pairs diff-tree fast-export fetch-pack fmt-merge-msg for-each-ref format-patch format-rev fsck fsck-objects " +
	"fsmonitor--daemon get-tar-commit-id hash-object help hook index-pack init init-db instaweb daemon " +
	"interpret-trailers last-modified ls-tree mailinfo mailsplit maintenance merge-base merge-tree mergetool mktag " +
	"mktree multi-pack-index name-rev pack-objects pack-redundant pack-refs patch-id pickaxe prune-packed range-diff " +
	"repo request-pull rerere rev-list show-branch show-index show-ref stripspace unpack-file unpack-objects " +
	"update-index update-server-info upload-archive upload-pack url-parse var verify-commit verify-pack verify-tag " +
	"version web--browse whatchanged write-tree"

const (
	mergeOptions = "m|message= F|file= s|strategy= X|strategy-option= S|gpg-sign? cleanup= no-verify-signatures no-verify "
	addOptions   = "n|dry-run u|update f|force chmod= pathspec-from-file="
	listOptions  = "l|list contains= no-contains= merged= no-merged= points-at= sort= format= color? column? "
)

func gitRuleFor(name string) (gitRule, bool) {
	if argv.In(name, harmlessGit) {
		return gitRule{}, true
	}
	rule, ok := gitRules()[name]
	return rule, ok
}

var gitRules = sync.OnceValue(func() map[string]gitRule {
	return map[string]gitRule{
		"add":   {options: addOptions, harmless: "dry-run", act: stage},
		"stage": {options: addOptions, harmless: "dry-run", act: stage},
		"commit": {
			options: "m|message= F|file= C|reuse-message= c|reedit-message= t|template= author= date= fixup= squash= " +
				"cleanup= trailer= pathspec-from-file= S|gpg-sign? u|untracked-files? a|all i|include no-verify amend dry-run short porcelain long z|null",
			harmless: "dry-run short porcelain long null", act: commit,
		},
		"push": {
			options: "f|force force-with-lease? force-if-includes d|delete n|dry-run mirror prune all|branches tags follow-tags " +
				"repo= o|push-option= receive-pack|exec= recurse-submodules= u|set-upstream q|quiet v|verbose no-verify no-follow-tags",
			harmless: "dry-run", act: push,
		},
		"send-pack": {options: "n|dry-run f|force mirror receive-pack|exec=", harmless: "dry-run", act: push},
		"http-push": {options: "dry-run force", harmless: "dry-run", act: push},
		"pull":      {options: mergeOptions + "dry-run depth= r|rebase?", harmless: "dry-run", act: always(Rewrite, Edits|Refs, "pulls changes into the current branch")},
		"fetch": {
			options:  "f|force p|prune P|prune-tags t|tags dry-run depth= deepen= j|jobs= o|server-option= upload-pack= refmap= u|update-head-ok",
			harmless: "dry-run", act: fetch,
		},

		"merge":       {options: mergeOptions + "abort", act: merge},
		"cherry-pick": {options: mergeOptions + "abort skip", act: sequencer("cherry-pick", "copies %s onto the current branch")},
		"revert":      {options: mergeOptions + "abort skip", act: sequencer("revert", "reverts %s on the current branch")},
		"am":          {options: "abort skip n|no-verify show-current-patch?", harmless: "show-current-patch", act: sequencer("patch series", "commits the patches %s")},
		"rebase":      {options: "x|exec= onto= s|strategy= X|strategy-option= abort skip no-verify r|rebase-merges? root show-current-patch", harmless: "show-current-patch", act: rebase},
		"apply":       {options: "check stat numstat summary apply p= C= directory= exclude= include= whitespace=", act: applyPatch},

		"reset":   {options: "hard keep merge soft mixed p|patch pathspec-from-file=", act: reset, hingesOnOptions: true},
		"restore": {options: "S|staged W|worktree s|source= conflict= pathspec-from-file=", act: restore, hingesOnOptions: true},
		"clean":   {options: "f|force n|dry-run i|interactive e|exclude=", harmless: "dry-run", act: clean, hingesOnOptions: true},
		"checkout": {
			options: "f|force b= B= orphan= p|patch 2|ours 3|theirs m|merge conflict= t|track? d|detach pathspec-from-file=",
			act:     checkout, hingesOnOptions: true,
		},
		"switch": {options: "f|force discard-changes c|create= C|force-create= orphan= t|track?", act: switchBranch, hingesOnOptions: true},
		"rm":     {options: "f|force cached n|dry-run", harmless: "cached dry-run", act: with("force", Discard, Edits, "deletes files along with their uncommitted edits")},
		"mv":     {options: "f|force n|dry-run", harmless: "dry-run", act: with("force", Discard, Edits|Untracked, "moves a file over another")},
		"stash":  {options: "m|message=", act: stash},

		"checkout-index":  {options: "f|force prefix= temp", harmless: "prefix temp", act: with("force", Discard, Edits, "overwrites files from the index")},
		"read-tree":       {options: "n|dry-run reset", harmless: "dry-run", act: with("u", Discard, Edits|Untracked, "overwrites files from a tree")},
		"merge-file":      {options: "p|stdout object-id L=", harmless: "stdout object-id", act: always(Discard, Edits|Untracked, "overwrites a file with a merge result")},
		"sparse-checkout": {options: "n|dry-run", harmless: "dry-run", act: verbs("clean", Discard, Untracked|Ignored, "deletes files outside the sparse checkout")},
		"worktree":        {options: "f|force b= B= n|dry-run reason= expire=", harmless: "dry-run", act: worktree},
		"submodule":       {options: "f|force b|branch= reference= depth= j|jobs=", act: submodule},

		"branch": {
			options: listOptions + "d|delete m|move c|copy f|force r|remotes u|set-upstream-to= t|track? show-current abbrev?",
			act:     branch, hingesOnOptions: true,
		},
		"tag":          {options: listOptions + "d|delete f|force m|message= F|file= u|local-user= n?", act: tag, hingesOnOptions: true},
		"update-ref":   {options: "m=", act: always(Rewrite, Refs, "moves or deletes a ref directly")},
		"symbolic-ref": {options: "d|delete m=", act: symbolicRef},
		"refs":         {options: "dry-run", harmless: "dry-run", act: verbs("delete update rename migrate", Rewrite, Refs, "moves or deletes a ref directly")},
		"replace":      {options: "l|list format= d|delete", harmless: "list", act: replace},
		"notes":        {options: "m|message= F|file= C= c= ref= f|force n|dry-run", harmless: "dry-run", act: notes},
		"remote":       {options: "t= m=", act: verbs("remove rm", Rewrite, Refs, "removes a remote and its tracking branches")},
		"reflog":       {options: "n|dry-run", harmless: "dry-run", act: reflog},
		"prune":        {options: "n|dry-run", harmless: "dry-run", act: always(Discard, Outside, "deletes unreachable commits for good")},
		"gc":           {options: "prune?", act: collectGarbage},
		"repack":       {options: "k|keep-unreachable cruft", harmless: "keep-unreachable cruft A", act: repack},

		"filter-branch": {
			options: "setup= env-filter= tree-filter= index-filter= parent-filter= msg-filter= commit-filter= tag-name-filter=",
			act:     runs("setup env-filter tree-filter index-filter parent-filter msg-filter commit-filter", always(Rewrite, Refs, "rewrites history")),
		},
		"filter-repo":  {options: "analyze dry-run version", harmless: "analyze dry-run version", act: always(Rewrite, Edits|Refs|Reflogs, "rewrites history")},
		"history":      {options: "dry-run", harmless: "dry-run", act: verbs("drop fixup reword split", Rewrite, Refs, "rewrites history")},
		"replay":       {options: "ref-action= onto= advance= revert=", act: replay},
		"fast-import":  {act: always(Rewrite, Refs, "imports commits and moves branches")},
		"quiltimport":  {options: "n|dry-run", harmless: "dry-run", act: always(Rewrite, Refs, "commits a patch series")},
		"receive-pack": {act: always(Rewrite, Refs, "receives a push")},
		"send-email":   {options: "dry-run", harmless: "dry-run", act: always(ForgeWrite, Published, "sends patches by email")},
		"imap-send":    {act: always(ForgeWrite, Published, "uploads patches to a mailbox")},

		"subtree": {options: "P|prefix= m|message= b|branch=", act: suite("split", "push")},
		"svn":     {options: "n|dry-run", harmless: "dry-run", act: suite("init clone fetch log blame info find-rev show-ignore propget proplist", "dcommit set-tree")},
		"p4":      {options: "n|dry-run", harmless: "dry-run", act: suite("clone sync branches", "submit")},
		"lfs":     {options: "d|dry-run", harmless: "dry-run", act: largeFiles},

		"config":        {options: "f|file= type= default= comment= e|edit", act: configure},
		"bisect":        {act: bisect},
		"for-each-repo": {options: "config=", act: forEachRepository},
		"difftool":      {options: "x|extcmd= t|tool=", act: runs("extcmd", nil)},
		"grep":          {options: "O|open-files-in-pager? e= f= A= B= C= m=", act: runs("open-files-in-pager", nil)},
		"clone":         {options: "u|upload-pack= b|branch= o|origin= c|config=", act: runs("upload-pack", nil)},
		"ls-remote":     {options: "upload-pack=", act: runs("upload-pack", nil)},
	}
})
