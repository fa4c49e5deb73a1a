// Package wire is the one HTTP layer beneath every forge client. The client
// libraries never hold a token, follow a redirect or see a failed reply: a
// Conn does all of that, the same way for every forge.
package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"docket/domain/change"
	"docket/forge"
)

const (
	maxReply       = 32 << 20
	maxRedirects   = 5
	defaultTimeout = time.Minute
)

// Conn makes calls to one origin. It is safe for concurrent use; its exported
// fields must not change after the first call.
type Conn struct {
	// Host names the forge in errors.
	Host string
	// API is the root of the API. No call goes outside its origin.
	API *url.URL
	// FindLogin looks up the credential. If it is nil, calls are anonymous.
	FindLogin func(context.Context) Login
	// LoginHint tells a user how to log in.
	LoginHint string
	// WriteGap is the least time between two writes.
	WriteGap time.Duration
	// Timeout bounds one exchange. Zero means a minute.
	Timeout time.Duration
	// Now is the clock for rate limits. Nil means the real one.
	Now func() time.Time

	loginMu sync.Mutex
	login   *Login

	limitMu    sync.Mutex
	quietUntil time.Time
	// quietFor is the login that was limited. Another has a quota of its own.
	quietFor  Login
	nextWrite time.Time

	// denials says, by denial, when to try again.
	denials sync.Map
}

// Client returns an HTTP client that sends everything through c.
func (c *Conn) Client() *http.Client { return &http.Client{Transport: c} }

type readingKey struct{}

// Reading marks the calls made with the returned context as changing nothing,
// whatever their method.
func Reading(ctx context.Context) context.Context {
	return context.WithValue(ctx, readingKey{}, true)
}

func writes(req *http.Request) bool {
	return req.Method != http.MethodGet && req.Context().Value(readingKey{}) == nil
}

// RoundTrip returns a reply of status 2xx or 304, or else an error.
func (c *Conn) RoundTrip(req *http.Request) (*http.Response, error) {
	if !c.owns(req.URL) {
		return nil, c.Fail(forge.ErrRefused, "a call was addressed to another host, and was not sent")
	}
	req, err := replayable(req)
	if err != nil {
		return nil, err
	}
	login := c.Login(req.Context())
	resp, err := c.follow(req, login)
	if loginMayHelp(err, login) {
		// The forge did nothing, and the user or glab may have renewed the login.
		if fresh := c.renewLogin(req.Context()); fresh != login && fresh != (Login{}) {
			return c.follow(req, fresh)
		}
	}
	return resp, err
}

// replayable returns a copy of req whose body can be sent to a redirect's target.
func replayable(req *http.Request) (*http.Request, error) {
	var body []byte
	if req.Body != nil {
		defer req.Body.Close()
		var err error
		if body, err = io.ReadAll(req.Body); err != nil {
			return nil, err
		}
	}
	copied, err := http.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), bytes.NewReader(body))
	if err == nil {
		copied.Header = req.Header
	}
	return copied, err
}

func (c *Conn) owns(u *url.URL) bool {
	return u.Scheme == c.API.Scheme && change.Host(u) == change.Host(c.API)
}

// follow sends req and obeys the redirects that keep its origin and method.
func (c *Conn) follow(req *http.Request, login Login) (*http.Response, error) {
	if err := c.awaitTurn(req, login); err != nil {
		return nil, err
	}
	target := req.URL
	for range maxRedirects {
		resp, body, err := c.exchange(req, target, login)
		if err != nil {
			return nil, err
		}
		if resp.StatusCode/100 == 2 || resp.StatusCode == http.StatusNotModified {
			return resp, nil
		}
		if target, err = resp.Location(); err != nil || resp.StatusCode/100 != 3 {
			return nil, c.classify(req, resp, body, login)
		}
		if !c.owns(target) {
			return nil, c.Fail(forge.ErrRefused, login.scrub("it redirects to "+target.Scheme+"://"+target.Host+
				", which Docket does not follow. If the forge has moved, update the remote or config.toml"))
		}
		if req.Method != http.MethodGet && resp.StatusCode < http.StatusTemporaryRedirect {
			return nil, c.Fail(forge.ErrRefused, "it answered a write with a redirect. If the repository has moved, update the remote")
		}
	}
	return nil, c.Fail(forge.ErrTransient, "it redirects in a circle")
}

// exchange sends req to target once and reads the whole reply.
func (c *Conn) exchange(req *http.Request, target *url.URL, login Login) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(req.Context(), cmp.Or(c.Timeout, defaultTimeout))
	defer cancel()
	var connected atomic.Bool
	out := req.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	out.URL, out.Host = target, ""
	out.Body, _ = req.GetBody() // A reader over bytes cannot fail.
	out.Header.Set("User-Agent", "docket")
	if login.Authorization != "" {
		out.Header.Set("Authorization", login.Authorization)
	}
	resp, body, err := send(out)
	if errors.Is(err, context.DeadlineExceeded) && req.Context().Err() == nil {
		err = fmt.Errorf("it gave no whole reply within %g seconds", cmp.Or(c.Timeout, defaultTimeout).Seconds())
	}
	if err != nil {
		return nil, nil, c.Fail(lost(writes(req) && connected.Load()), login.scrub(err.Error()))
	}
	return resp, body, nil
}

func send(req *http.Request) (*http.Response, []byte, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	if len(body) > maxReply {
		err = errors.New("the reply is over the limit of 32 MiB")
	} else if err == nil {
		err = checkList(body)
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, body, err
}

// Get returns the body at a path below the API's root.
func (c *Conn) Get(ctx context.Context, path string) ([]byte, error) {
	return c.Do(ctx, http.MethodGet, path)
}

// Do makes a call that has no body, and returns that of the reply.
func (c *Conn) Do(ctx context.Context, method, path string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.API.String()+path, nil)
	if err != nil {
		return nil, err
	}
	resp, err := c.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}
