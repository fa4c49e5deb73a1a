package fake

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"docket/domain/change"
)

var gitEnv = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=Forge", "GIT_AUTHOR_EMAIL=forge@example.com", "GIT_COMMITTER_NAME=Forge", "GIT_COMMITTER_EMAIL=forge@example.com",
}

// Dir returns the folder of its bare repository.
func (p *Project) Dir() string { return p.dir }

func (p *Project) tryGit(input string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--git-dir=" + p.dir}, args...)...)
	cmd.Env, cmd.Stdin = append([]string{"PATH=" + os.Getenv("PATH")}, gitEnv...), strings.NewReader(input)
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func (f *Forge) git(p *Project, input string, args ...string) string {
	out, err := p.tryGit(input, args...)
	if err != nil {
		f.tb.Errorf("fake forge: git %s: %v", strings.Join(args, " "), err)
	}
	return out
}

func (f *Forge) addProject(name string, parent *Project) *Project {
	p := &Project{id: 100 + len(f.projects), name: name, parent: parent, checks: map[string][]change.Check{}, trees: map[string]string{}}
	p.rules, p.Workflows = map[string]Protection{}, map[string][]Workflow{}
	p.dir = filepath.Join(f.dir, strconv.Itoa(p.id))
	f.projects = append(f.projects, p)
	f.git(p, "", "init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	if parent != nil {
		f.git(p, "", "fetch", "--quiet", parent.dir, "refs/heads/*:refs/heads/*")
	} else {
		readme := f.git(p, "# Project\n", "hash-object", "-w", "--stdin")
		tree := f.git(p, "100644 blob "+readme+"\tREADME.md\n", "mktree")
		f.git(p, "", "update-ref", "refs/heads/main", f.git(p, "Initial commit", "commit-tree", tree))
	}
	f.readBranches(p)
	return p
}

// readBranches takes in what has changed in the bare repository.
func (f *Forge) readBranches(p *Project) {
	p.branches = map[string]string{}
	for line := range strings.Lines(f.git(p, "", "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads")) {
		branch, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		p.branches[branch] = commit
	}
	for _, target := range f.projects {
		for _, pull := range target.pulls {
			f.follow(pull)
		}
	}
}

// follow moves an open request to its branch's head.
func (f *Forge) follow(pull *Pull) {
	head := pull.source.branches[pull.sourceBranch]
	if pull.state != change.Open || head == "" || len(pull.versions) > 0 && head == pull.head() {
		return
	}
	pushed := version{commit: head, at: f.now()}
	if f.kind == change.GitLab && len(pull.versions) > 0 {
		pushed.subject = f.git(pull.source, "", "log", "-1", "--format=%s", head)
	}
	pull.versions, pull.queued = append(pull.versions, pushed), false
	if pull.source != pull.project {
		f.git(pull.project, "", "fetch", "--quiet", pull.source.dir, "refs/heads/"+pull.sourceBranch)
	}
}

// mergedTree returns the tree that merging would give, or false for a conflict.
func (p *Pull) mergedTree() (string, bool) {
	key := p.project.branches[p.targetBranch] + p.head()
	if _, tried := p.project.trees[key]; !tried {
		tree, err := p.project.tryGit("", "merge-tree", "--write-tree", p.project.branches[p.targetBranch], p.head())
		if err != nil {
			tree = ""
		}
		p.project.trees[key] = tree
	}
	return p.project.trees[key], p.project.trees[key] != "" && !p.Conflict
}

func (p *Pull) conflicts() bool {
	_, clean := p.mergedTree()
	return !clean
}

// holding returns the requests that hold the commit which the call names.
func (f *Forge) holding(c *call) []*Pull {
	return c.project.newestFirst(func(p *Pull) bool {
		return strings.Contains(f.git(c.project, "", "rev-list", "--ignore-missing", p.head(), "^"+p.targetBranch, "^HEAD"), c.PathValue("commit"))
	})
}

// merge lands a request that has no conflict. A rebase lands as one commit.
func (f *Forge) merge(pull *Pull, method change.MergeMethod) {
	p := pull.project
	tree, _ := pull.mergedTree()
	args := []string{"commit-tree", tree, "-p", p.branches[pull.targetBranch]}
	if method == change.MethodMerge {
		args = append(args, "-p", pull.head())
	}
	pull.method, pull.mergeCommit = method, f.git(p, pull.title, args...)
	f.end(pull, change.Merged)
	f.git(p, "", "update-ref", "refs/heads/"+pull.targetBranch, pull.mergeCommit)
	if pull.removeSource {
		f.git(pull.source, "", "update-ref", "-d", "refs/heads/"+pull.sourceBranch)
		delete(pull.source.branches, pull.sourceBranch)
		// GitLab, which alone removes the branch, moves the requests that stood on it.
		for _, above := range pull.source.newestFirst(func(other *Pull) bool { return other.state == change.Open && other.targetBranch == pull.sourceBranch }) {
			above.targetBranch = pull.targetBranch
		}
	}
	f.readBranches(p)
}

// serveGit speaks git's smart HTTP for the project.
func (f *Forge) serveGit(w http.ResponseWriter, req *http.Request, name, rest string) {
	who, p := f.account(req), f.project(name)
	pushing := strings.HasSuffix(req.URL.RequestURI(), "git-receive-pack")
	git, err := exec.LookPath("git")
	switch {
	case who == "":
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	case p == nil, err != nil:
		w.WriteHeader(http.StatusNotFound)
	case pushing && !canWrite(who):
		w.WriteHeader(http.StatusForbidden)
	default:
		req.URL.Path = "/" + strconv.Itoa(p.id) + "/" + rest
		env := append([]string{"GIT_PROJECT_ROOT=" + f.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + who}, gitEnv...)
		(&cgi.Handler{Path: git, Args: []string{"-c", "receive.autogc=false", "http-backend"}, Dir: f.dir, Env: env}).ServeHTTP(w, req)
		if pushing && req.Method == http.MethodPost {
			f.readBranches(p)
		}
	}
}

// buffer reads the body before the forge is locked, and gives it the length that CGI needs.
func buffer(req *http.Request) {
	body, _ := io.ReadAll(req.Body) // A caller that was killed sent what it sent.
	req.Body, req.ContentLength, req.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
}
