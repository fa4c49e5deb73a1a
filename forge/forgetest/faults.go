package forgetest

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Operation is a kind of API call.
type Operation int

// The calls that a Fault can be aimed at.
const (
	Any Operation = iota
	Reading
	Creating
	Answering
	// Editing is updating a request or marking it ready.
	Editing
	// Merging includes joining a merge queue.
	Merging
)

// Fault is a wrong answer to API calls. Git's own traffic is never touched.
type Fault struct {
	On Operation
	// Path, if set, must be part of the call's path and query. A $ stands for their end.
	Path string
	// After lets the call take effect before its reply is replaced.
	After bool
	// Times is how many calls it hits. Zero means all, until it is removed.
	Times int
	// Status, Header and Body are the reply. A Body alone comes with status
	// 200, and with neither the connection is cut.
	Status int
	Header http.Header
	Body   string

	hold *Hold
}

// Hold is a call that is kept waiting.
type Hold struct {
	// Reached is closed when the call has arrived and, with After, taken effect.
	Reached <-chan struct{}
	// Release lets the call end.
	Release func()

	reached, released chan struct{}
}

// front stands before a forge, counting calls and injecting faults.
type front struct {
	next http.Handler
	done <-chan struct{}

	// watcher, if set, is given every call, and a function that serves it.
	watcher atomic.Pointer[Watcher]

	mu     sync.Mutex
	faults []*Fault
	calls  []string
	spent  int
}

// Inject starts a fault and returns the function that ends it.
func (f *front) Inject(fault Fault) (remove func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = append(f.faults, &fault)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.remove(&fault)
	}
}

func (f *front) remove(fault *Fault) {
	f.faults = slices.DeleteFunc(f.faults, func(other *Fault) bool { return other == fault })
}

// Hold keeps the next matching call waiting until it is released. With After
// the caller then gets the true reply; without, the call never takes effect.
func (f *front) Hold(fault Fault) *Hold {
	h := &Hold{reached: make(chan struct{}), released: make(chan struct{})}
	h.Reached, h.Release = h.reached, sync.OnceFunc(func() { close(h.released) })
	fault.hold, fault.Times = h, 1
	f.Inject(fault)
	return h
}

// Calls returns the API calls so far, each as "METHOD /path?query".
func (f *front) Calls() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.calls)
}

// QuotaSpent counts the API calls that the forge answered with anything but 304.
func (f *front) QuotaSpent() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.spent
}

// Watcher sees a call, git's too, with its body. Serve lets it take effect.
type Watcher func(req *http.Request, body []byte, serve func())

// Watch has every later call go through a watcher.
func (f *front) Watch(watcher Watcher) { f.watcher.Store(&watcher) }

func (f *front) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body) // A caller that was killed sent what it sent.
	req.Body = io.NopCloser(bytes.NewReader(body))
	if watcher := f.watcher.Load(); watcher != nil {
		(*watcher)(req, body, func() { f.serve(w, req, body) })
	} else {
		f.serve(w, req, body)
	}
}

func (f *front) serve(w http.ResponseWriter, req *http.Request, body []byte) {
	if strings.Contains(req.URL.Path, ".git/") {
		f.next.ServeHTTP(w, req)
		return
	}
	fault := f.admit(req, operation(req, body))
	reply := httptest.NewRecorder()
	if fault == nil || fault.After {
		f.next.ServeHTTP(reply, req)
		f.charge(reply.Code)
	}
	if fault != nil && fault.hold != nil {
		close(fault.hold.reached)
		select {
		case <-fault.hold.released:
		case <-req.Context().Done():
		case <-f.done:
		}
	}
	switch {
	case fault != nil && (fault.Status != 0 || fault.Body != ""):
		answer(w, cmp.Or(fault.Status, http.StatusOK), fault.Header, []byte(fault.Body))
	case fault == nil, fault.hold != nil && fault.After:
		answer(w, reply.Code, reply.Header(), reply.Body.Bytes())
	default:
		panic(http.ErrAbortHandler)
	}
}

func answer(w http.ResponseWriter, status int, header http.Header, body []byte) {
	maps.Copy(w.Header(), header)
	w.WriteHeader(status)
	_, _ = w.Write(body) // The caller may be gone.
}

// admit records a call and returns the fault that hits it, if any.
func (f *front) admit(req *http.Request, op Operation) *Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls = append(f.calls, req.Method+" "+req.URL.RequestURI())
	for _, fault := range f.faults {
		if (fault.On == Any || fault.On == op) && strings.Contains(req.URL.RequestURI()+"$", fault.Path) {
			fault.Times--
			if fault.Times == 0 {
				f.remove(fault)
			}
			return fault
		}
	}
	return nil
}

func (f *front) charge(status int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if status != http.StatusNotModified {
		f.spent++
	}
}

func operation(req *http.Request, body []byte) Operation {
	switch last := path.Base(req.URL.Path); {
	case req.Method == http.MethodGet, last == "graphql" && !bytes.Contains(body, []byte("mutation")):
		return Reading
	case last == "pulls", last == "merge_requests":
		return Creating
	case last == "comments", last == "replies", last == "reviews", last == "notes":
		return Answering
	case last == "merge", strings.Contains(req.URL.Path, "/merge_trains/"), last == "graphql" && bytes.Contains(body, []byte("enqueuePullRequest")):
		return Merging
	}
	return Editing
}
