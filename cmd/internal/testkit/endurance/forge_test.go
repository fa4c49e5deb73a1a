//go:build ship

package endurance

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/domain/change"
	"docket/forge/forgetest"
	"docket/forge/local/gittest"
)

// latency is each way's share of a write. Without it, no kill could land between
// an attempt and its result.
const latency = 4 * time.Millisecond

// witness stands before a fake forge, and notes every act that reaches it.
type witness struct {
	*forgetest.Repo
	server *httptest.Server
	// life is the sidecar that new connections are put down to. Git names its own,
	// because it outlives the sidecar that started it.
	life atomic.Pointer[string]
	// writes counts the API writes in progress.
	writes atomic.Int32

	mu    sync.Mutex
	deeds []deed
	// during, if set, runs when an act has arrived and before it takes effect.
	during func(act)
	// instead, if set, answers in the forge's place: all API calls, or only one act.
	instead http.HandlerFunc
	only    act
}

// deed is an act, and the sidecar that did it.
type deed struct {
	act  act
	life string
}

// caller is the key of the life that opened a connection.
type caller struct{}

func newWitness(t *testing.T, kind change.Kind) *witness {
	w := &witness{Repo: forgetest.New(t, kind)}
	w.server = httptest.NewUnstartedServer(w)
	// A call can be read after its sidecar has died, and the next has started.
	w.server.Config.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		return context.WithValue(ctx, caller{}, w.life.Load())
	}
	w.server.Start()
	t.Cleanup(w.server.Close)
	return w
}

// reroute replaces the forge's address in text with the witness's.
func (w *witness) reroute(text string) string {
	return strings.ReplaceAll(text, w.Host, w.server.Listener.Addr().String())
}

func (w *witness) clone(t *testing.T) *gittest.Repo {
	repo := gittest.At(t, w.Clone())
	repo.Write(".git/config", w.reroute(repo.Read(".git/config")))
	return repo
}

func (w *witness) ServeHTTP(reply http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return // The caller died before it had asked for anything.
	}
	req.Body = io.NopCloser(bytes.NewReader(body))
	fromGit := strings.Contains(req.URL.Path, ".git/")
	w.mu.Lock()
	instead, only := w.instead, w.only
	w.mu.Unlock()
	switch act := actOf(req, body); {
	case instead != nil && !fromGit && (only == "" || only == act):
		instead(reply, req)
		return
	case act == "":
	case fromGit:
		w.note(deed{act, req.UserAgent()})
	default:
		w.writes.Add(1)
		defer w.writes.Add(-1)
		w.note(deed{act, *req.Context().Value(caller{}).(*string)})
		time.Sleep(latency)
		defer time.Sleep(latency) // A short reply leaves only when the handler returns.
	}
	w.Repo.ServeHTTP(reply, req)
}

func actOf(req *http.Request, body []byte) act {
	switch last := path.Base(req.URL.Path); {
	case req.Method == http.MethodGet:
		return ""
	case last == "git-receive-pack" && bytes.Contains(body, []byte(" "+strings.Repeat("0", 40)+" refs/")):
		return deleting
	case last == "rerun-failed-jobs", last == "retry":
		return rerunning
	case req.Method != http.MethodPost && (bytes.Contains(body, []byte(`"base"`)) || bytes.Contains(body, []byte(`"target_branch"`))):
		return retargeting
	case last == "git-receive-pack":
		return pushing
	case last == "pulls", last == "merge_requests":
		return requesting
	case last == "comments", last == "replies", last == "notes":
		return answering
	case last == "merge":
		return merging
	case req.Method == http.MethodPut, bytes.Contains(body, []byte("mutation")):
		return readying
	}
	return ""
}

func (w *witness) note(d deed) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.deeds = append(w.deeds, d)
	if w.during != nil {
		w.during(d.act)
	}
}

func (w *witness) seen() []deed {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.deeds)
}

func (w *witness) onEach(during func(act)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.during = during
}

func (w *witness) misbehave(only act, instead http.HandlerFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.only, w.instead = only, instead
}
