package wire

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"docket/domain/change"
	"docket/forge"
)

func connTo(address string) *Conn {
	api, _ := url.Parse(address + "/")
	return &Conn{Host: api.Host, API: api}
}

func serve(t *testing.T, handle http.HandlerFunc) *Conn {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return connTo(server.URL)
}

func post(c *Conn, address string) error {
	resp, err := c.Client().Post(address, "text/plain", strings.NewReader("body"))
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func want(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(fmt.Sprint(err), text) {
		t.Errorf("got %v, want %v saying %q", err, kind, text)
	}
}

func TestHowLongALimitLasts(t *testing.T) {
	const date, soon = "Sat, 02 Jan 2027 00:00:00 GMT", "1798848300"
	for name, c := range map[string]struct {
		status int
		header http.Header
		body   string
		want   time.Duration
	}{
		"Retry-After first":   {429, http.Header{"Retry-After": {"7"}, "Ratelimit-Remaining": {"0"}, "Ratelimit-Reset": {soon}}, "", 7 * time.Second},
		"Retry-After as date": {429, http.Header{"Retry-After": {"Sat, 02 Jan 2027 00:02:00 GMT"}}, "", 2 * time.Minute},
		"quota spent":         {403, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {soon}}, "", 5 * time.Minute},
		"secondary limit":     {403, http.Header{"X-Ratelimit-Remaining": {"9"}, "X-Ratelimit-Reset": {soon}}, `{"message":"secondary rate limit"}`, time.Minute},
		"absurd":              {429, http.Header{"Retry-After": {"99999999"}}, "", time.Hour},
	} {
		_, err := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			maps.Copy(w.Header(), c.header)
			w.Header().Set("Date", date)
			http.Error(w, c.body, c.status)
		}).Get(t.Context(), "")
		if !errors.Is(err, forge.ErrRateLimited) || forge.RetryAfter(err) != c.want {
			t.Errorf("%s: got %v, want a wait of %v", name, err, c.want)
		}
	}
}

func TestANewLoginIsPickedUp(t *testing.T) {
	for status, before := range map[int]Login{401: Bearer("expired", "glab"), 404: {}, 429: {}} {
		c := serve(t, func(w http.ResponseWriter, req *http.Request) {
			if req.Header.Get("Authorization") != "Bearer fresh" {
				w.WriteHeader(status)
			}
		})
		login := before
		c.FindLogin = func(context.Context) Login { return login }
		if _, err := c.Get(t.Context(), ""); Status(err) != status {
			t.Errorf("got %v, want status %d", err, status)
		}
		login = Bearer("fresh\r\n", "glab")
		if _, err := c.Get(t.Context(), ""); err != nil {
			t.Errorf("after status %d and a new login: %v", status, err)
		}
	}
}

func TestWritesAreSpaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := &Conn{WriteGap: time.Second}, time.Now()
		for _, method := range []string{"POST", "GET", "PUT", "GET", "POST"} {
			want(t, c.awaitTurn(httptest.NewRequest(method, "/", nil), Login{}), nil, "")
		}
		if took := time.Since(start); took != 2*time.Second {
			t.Errorf("three writes took %v", took)
		}
	})
}

func TestRedirects(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, req *http.Request) {
		targets := map[string]string{"/moved": "/here", "/loop": "/loop", "/scheme": "https://" + req.Host + "/here"}
		if target, ok := targets[req.URL.Path]; ok {
			http.Redirect(w, req, target, http.StatusTemporaryRedirect)
		} else if body, _ := io.ReadAll(req.Body); string(body) != "body" {
			t.Errorf("the write arrived as %q", body)
		}
	})
	want(t, post(c, c.API.String()+"moved"), nil, "")
	want(t, post(c, c.API.String()+"loop"), forge.ErrTransient, "circle")
	want(t, post(c, c.API.String()+"scheme"), forge.ErrRefused, "does not follow")
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("another origin was called") })
	want(t, post(c, other.API.String()), forge.ErrRefused, "not sent")
}

func TestRepliesAreBoundedInSizeAndTime(t *testing.T) {
	_, err := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, maxReply+1)) }).Get(t.Context(), "")
	want(t, err, forge.ErrTransient, "32 MiB")
	stalled := serve(t, func(w http.ResponseWriter, req *http.Request) {
		w.(http.Flusher).Flush()
		<-req.Context().Done()
	})
	stalled.Timeout = 50 * time.Millisecond
	_, err = stalled.Get(t.Context(), "")
	want(t, err, forge.ErrTransient, "no whole reply within")
	_, err = All(stalled, func(int) ([]int, bool, error) { return nil, true, nil })
	want(t, err, forge.ErrRefused, "200 pages")
}

func TestReasonsAreOneInertLine(t *testing.T) {
	for body, reason := range map[string]string{
		`{"message":"Validation Failed","errors":[{"code":"custom","message":"No commits."}]}`: "Validation Failed; No commits",
		`{"message":{"title":["is too long","is odd"]}}`:                                       "title is too long; is odd",
		"plain\n\x1b[2Jtext": `plain \x1b[2Jtext`,
		"<html>page</html>":  "Bad Request (HTTP 400)",
	} {
		c := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusBadRequest) })
		want(t, post(c, c.API.String()), forge.ErrRefused, "refused: "+reason)
	}
}

// Go reads these variables once, so a child process makes the calls.
func TestProxyAndCertificateVariables(t *testing.T) {
	if addresses := os.Getenv("WIRE_TEST_CALL"); addresses != "" {
		for address := range strings.FieldsSeq(addresses) {
			_, err := connTo(address).Get(t.Context(), "")
			want(t, err, nil, "")
		}
		return
	}
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE is for Linux")
	}
	proxy := serve(t, func(http.ResponseWriter, *http.Request) {})
	private := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer private.Close()
	// A write that never left has a known outcome.
	want(t, post(connTo(private.URL), private.URL), forge.ErrTransient, "certificate")
	authority := filepath.Join(t.TempDir(), "ca.pem")
	want(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw}), 0o600), nil, "")
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = []string{"WIRE_TEST_CALL=http://forge.invalid " + private.URL, "HTTP_PROXY=" + proxy.API.String(), "SSL_CERT_FILE=" + authority}
	if out, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestPollFindsAllAtNoMoreThanTwiceTheLeastCost(t *testing.T) {
	const perPage = 5
	rapid.Check(t, func(t *rapid.T) {
		open := rapid.SliceOfDistinct(rapid.IntRange(1, 60), rapid.ID).Draw(t, "open")
		watched := rapid.SliceOfNDistinct(rapid.IntRange(1, 60), 1, -1, rapid.ID).Draw(t, "watched")
		calls, closed := 0, 0
		get := func(n int) (change.Request, error) { return change.Request{Ref: change.Ref{Number: n}}, nil }
		found, err := Poll(watched, func(page int) (requests []change.Request, more bool, _ error) {
			calls++
			for _, n := range open[(page-1)*perPage : min(page*perPage, len(open))] {
				request, _ := get(n)
				requests = append(requests, request)
			}
			return requests, page*perPage < len(open), nil
		}, func(n int) (change.Request, error) {
			calls++
			return get(n)
		})
		for _, n := range watched {
			if found[n].Ref.Number != n {
				t.Fatalf("%d is missing: %v", n, err)
			}
			if !slices.Contains(open, n) {
				closed++
			}
		}
		if least := min(len(watched), len(open)/perPage+1+closed); calls > 2*least || len(found) != len(watched) {
			t.Fatalf("%d calls found %d; %d would do", calls, len(found), least)
		}
	})
}
