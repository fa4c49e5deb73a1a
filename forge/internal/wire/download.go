package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"docket/forge"
)

// downloadTimeout bounds a whole download.
const downloadTimeout = 2 * time.Minute

// Download copies the body at a path below the API's root, however long it is. Forges
// keep such files elsewhere, so it follows a redirect to another origin, without the login.
func (c *Conn) Download(ctx context.Context, path string, to io.Writer) error {
	bounded, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(bounded, http.MethodGet, c.API.JoinPath(path).String(), nil)
	if err != nil {
		return err
	}
	login := c.Login(ctx)
	if err := c.awaitTurn(req, login); err != nil {
		return err
	}
	resp, err := (&http.Client{Transport: downloading{c, login}, CheckRedirect: c.mayFollow}).Do(req)
	if err != nil {
		return c.cutShort(ctx, err, login)
	}
	defer resp.Body.Close()
	switch {
	case resp.StatusCode == http.StatusOK && strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html"):
		return c.Fail(forge.ErrNotFound, "it answered with a web page, such as that for logging in")
	case resp.StatusCode == http.StatusOK:
		_, err = io.Copy(to, resp.Body)
		return c.cutShort(ctx, err, login)
	case c.owns(resp.Request.URL):
		body, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<16)) // The status will do.
		return c.classify(req, resp, body, login)
	case resp.StatusCode == http.StatusNotFound:
		return c.Fail(forge.ErrNotFound, "its storage no longer has the file")
	}
	return c.Fail(forge.ErrTransient, fmt.Sprintf("its storage answered with HTTP %d", resp.StatusCode))
}

// downloading gives the login to the forge's own origin only.
type downloading struct {
	conn  *Conn
	login Login
}

func (d downloading) RoundTrip(req *http.Request) (*http.Response, error) {
	out := req.Clone(req.Context())
	out.Header = http.Header{"User-Agent": {"docket"}}
	if d.conn.owns(req.URL) && d.login.Authorization != "" {
		out.Header.Set("Authorization", d.login.Authorization)
	}
	return http.DefaultTransport.RoundTrip(out)
}

func (c *Conn) mayFollow(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= maxRedirects {
		return errors.New("it redirects in a circle")
	} else if c.API.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("it redirects to an address without TLS")
	}
	return nil
}

// cutShort leaves out the address, whose query is itself a credential.
func (c *Conn) cutShort(ctx context.Context, err error, login Login) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return c.Fail(forge.ErrTransient, login.scrub("the download failed: "+err.Error()))
}
