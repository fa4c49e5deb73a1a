package classify_test

import (
	"maps"
	"slices"
	"testing"

	"docket/domain/command/classify"
)

func TestAScriptCountsOnlyForWhatWouldPassAllGuardsBy(t *testing.T) {
	files := map[string]string{
		"/opt/bin/gh":        "#!/bin/sh\nexec /opt/lib/gh \"$@\"",
		"/repo/merge.sh":     "#!/bin/sh\r\n/opt/bin/gh pr merge 1\r\n",
		"/repo/lib.sh":       "publish() { /opt/bin/glab mr create; }",
		"/repo/release.py":   "import subprocess\nsubprocess.run(['/opt/bin/tea', 'pulls', 'merge', '1'])",
		"/repo/Makefile":     "GH ?= /opt/bin/gh\ntest:\n\tgo test\nrelease: test\n\t@true && \\\n\t$(GH) pr merge 1\n",
		"/repo/package.json": `{"scripts": {"test": "jest", "release": "npm run release", "postrelease": "./merge.sh"}}`,
	}
	for _, c := range []struct{ command, script, want string }{
		{"./merge.sh", "", "request-merge"},
		{"cd /; bash -x repo/merge.sh", "", "request-merge"},
		{`cd "$(some where)" && sh merge.sh`, "", "request-merge"},
		{"python3 release.py", "", "request-merge"},
		{"make release", "", "request-merge"},
		{"npm run release", "", "request-merge"},
		{"yarn release", "", "request-merge"},
		{"make; npm test; cat merge.sh; bash -n merge.sh; . ./lib.sh; /opt/bin/gh pr view", "", ""},
		{"/opt/bin/gh pr merge 1; ./run", "true", "request-merge"},
		{"./run", ". ./lib.sh; publish", "request-create"},
		{"./run", "PATH=/usr/bin:/bin; gh pr create", "request-create"},
		{"./run", "export PATH=/opt/bin:$PATH; gh pr create", "request-create"},
		{"./run", "sudo git push; env -i /usr/bin/git push -f", "push force-push"},
		{"./run", "curl -X POST https://api.github.com/repos/a/b/releases", "forge-write"},
		{"./run", "gh pr merge; PATH=$PATH:/opt/bin gh pr merge; PATH=/repo/bin:$PATH gh pr merge", ""},
		{"./run", `/usr/bin/git push; sudo git commit; env -i PATH="$PATH" git push; git $what`, ""},
		{"./run", `rm -rf .git; cd "$1"; rm -rf .git "$dir"/`, "discard"},
		{"./run", "./run; if git", ""},
	} {
		files["/repo/run"] = c.script
		classifier := classify.Classifier{Dir: "/repo", Disk: oneRepository{}, Lookup: &machine{files: slices.Collect(maps.Keys(files))}, ReadScript: func(path string) (string, bool) {
			content, ok := files[path]
			return content, ok
		}}
		if got := kinds(classifier.Bash(c.command)); got != c.want {
			t.Errorf("%s, where run is %q: got %q, want %q", c.command, c.script, got, c.want)
		}
	}
}
