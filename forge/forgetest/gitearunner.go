package forgetest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	api "code.gitea.io/sdk/gitea"

	"docket/forge"
	"docket/forge/hosts"
)

// FailWorkflow has a job of Gitea Actions fail, by pushing a workflow to a branch and
// playing its runner. It returns the commit.
func (r *Repo) FailWorkflow(branch string, job Job) string {
	r.tb.Helper()
	g := r.backend.(*gitea)
	account, name := split(r.present)
	g.check(g.as(owner).EditRepo(account, name, api.EditRepoOption{HasActions: new(true)}))
	runner := g.registerRunner(r.present)
	head := r.Push(Author, branch, ".gitea/workflows/ci.yml",
		fmt.Sprintf("name: CI\non: push\njobs:\n  %s:\n    runs-on: here\n    steps:\n      - {name: Prepare, run: prepare}\n      - {name: %q, run: test}\n", job.Name, job.Step))
	var fetched struct{ Task struct{ ID string } }
	g.check(eventually(func() error {
		g.post(runnerPath+"FetchTask", runner, object{}, &fetched)
		if fetched.Task.ID == "" {
			return errors.New("no job is waiting")
		}
		return nil
	}))
	var log strings.Builder
	var rows []object
	job.Log(&log)
	for line := range strings.Lines(log.String()) {
		rows = append(rows, object{"time": time.Now(), "content": strings.TrimSuffix(line, "\n")})
	}
	g.post(runnerPath+"UpdateLog", runner, object{"taskId": fetched.Task.ID, "rows": rows, "noMore": true}, &object{})
	steps := []object{{"id": 0, "result": "RESULT_SUCCESS"}, {"id": 1, "result": "RESULT_FAILURE"}}
	g.post(runnerPath+"UpdateTask", runner, object{"state": object{"id": fetched.Task.ID, "result": "RESULT_FAILURE", "stoppedAt": time.Now(), "steps": steps}}, &object{})
	return head
}

// OwnersClient returns a new client that acts as the owner of a repository on Gitea.
func (r *Repo) OwnersClient() forge.Forge {
	return must(must(hosts.New(r.Hosts(), r.EnvAs(owner)))(r.tb).Forge(r.tb.Context(), r.Repo))(r.tb)
}

// MakePublic lets everyone read a repository on Gitea.
func (r *Repo) MakePublic() {
	g := r.backend.(*gitea)
	account, name := split(r.present)
	g.check(g.as(owner).EditRepo(account, name, api.EditRepoOption{Private: new(false)}))
}

// Warn gives a commit a status of the kind "warning", which only Gitea has.
func (r *Repo) Warn(commit, check string) {
	g := r.backend.(*gitea)
	account, name := split(r.present)
	g.check(g.as(owner).CreateStatus(account, name, commit, api.CreateStatusOption{Context: check, State: api.StatusWarning}))
}

const runnerPath = "/api/actions/runner.v1.RunnerService/"

type object = map[string]any

// registerRunner returns the headers with which a new runner of the project logs in.
func (g *gitea) registerRunner(project string) http.Header {
	var leave struct{ Token string }
	g.post("/api/v1/repos/"+project+"/actions/runners/registration-token", http.Header{"Authorization": {"token " + g.tokens[owner]}}, nil, &leave)
	var made struct{ Runner struct{ UUID, Token string } }
	g.post(runnerPath+"Register", nil, object{"name": "runner", "token": leave.Token, "labels": []string{"here"}}, &made)
	return http.Header{"X-Runner-Uuid": {made.Runner.UUID}, "X-Runner-Token": {made.Runner.Token}}
}

func (g *gitea) post(path string, login http.Header, body, reply any) {
	g.tb.Helper()
	req := must(http.NewRequest(http.MethodPost, g.url.String()+path, bytes.NewReader(must(json.Marshal(body))(g.tb))))(g.tb)
	maps.Copy(req.Header, login)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	g.check(err)
	defer resp.Body.Close()
	if text := must(io.ReadAll(resp.Body))(g.tb); resp.StatusCode != http.StatusOK || json.Unmarshal(text, reply) != nil {
		g.tb.Fatalf("Gitea answered %s with %s: %s", path, resp.Status, text)
	}
}
