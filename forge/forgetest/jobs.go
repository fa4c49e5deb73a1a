package forgetest

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"docket/domain/change"
	"docket/forge/forgetest/internal/fake"
)

// Job is a failed job of the forge's own CI.
type Job struct {
	Name, Step  string
	Annotations []change.Annotation
	// Log writes its log.
	Log func(io.Writer)
}

// FailJob reports a job's failure on a commit. Its log is on another origin, which
// fails the test if it is sent a credential. Fakes only.
func (r *Repo) FailJob(commit string, job Job) {
	r.tb.Helper()
	storage := serve(r.tb, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if strings.Contains(fmt.Sprint(req.Header, req.URL), r.Token()) {
			r.tb.Error("the token was sent to the logs' storage")
		}
		job.Log(w)
	}))
	r.fake().SetJob(r.present, commit, fake.Job{
		Check: change.Check{Name: job.Name, State: change.Failed, Summary: "Failing after 42s"},
		Step:  job.Step, Annotations: job.Annotations, LogURL: storage + "/log?signature=signed",
	})
}
