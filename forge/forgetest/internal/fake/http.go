package fake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	"docket/domain/change"
)

// object is a JSON object.
type object = map[string]any

// call is one API call by someone who has logged in.
type call struct {
	*http.Request
	header http.Header
	who    string
	// root is the forge's address as the caller knows it.
	root    string
	project *Project
	pull    *Pull
}

// handler returns the status and the body of a reply.
type handler func(*call) (int, any)

func (f *Forge) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	buffer(req)
	// The reply is sent only when the call has had all of its effect.
	reply := httptest.NewRecorder()
	f.serve(reply, req)
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w) // The caller may be gone.
}

func (f *Forge) serve(w http.ResponseWriter, req *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if name, rest, ok := strings.Cut(strings.TrimPrefix(req.URL.Path, Root(f.kind)+"/"), ".git/"); ok {
		f.serveGit(w, req, name, rest)
	} else {
		f.mux.ServeHTTP(w, req)
	}
}

// account returns who made the request, or "".
func (f *Forge) account(req *http.Request) string {
	_, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	if _, password, ok := req.BasicAuth(); ok {
		token = password
	}
	who, _, _ := strings.Cut(cmp.Or(token, req.Header.Get("Private-Token")), "-")
	if cmp.Or(token, req.Header.Get("Private-Token")) != f.Token(who) {
		return ""
	}
	return who
}

// route serves a pattern below the relative root.
func (f *Forge) route(pattern string, handle handler) {
	method, path, _ := strings.Cut(pattern, " ")
	f.mux.HandleFunc(method+" "+Root(f.kind)+path, func(w http.ResponseWriter, req *http.Request) {
		c := &call{Request: req, header: w.Header(), who: f.account(req), root: "http://" + req.Host + Root(f.kind)}
		status, body := handle(c)
		text, plain := body.(string)
		if !plain {
			c.header.Set("Content-Type", "application/json")
			text = encode(body)
		}
		if f.kind == change.GitHub && f.unchanged(c, status, text) {
			status, text = http.StatusNotModified, ""
		}
		w.WriteHeader(status)
		fmt.Fprint(w, text)
	})
}

func encode(value any) string {
	data, _ := json.Marshal(value) // Replies hold only maps, lists and scalars.
	return string(data)
}

// stranger reports whether the call came with no credential, as opposed to a wrong one.
func (c *call) stranger() bool {
	return c.Header.Get("Authorization")+c.Header.Get("Private-Token") == ""
}

// input decodes the call's body. What is missing or malformed stays zero.
func input[T any](c *call) (value T) {
	_ = json.NewDecoder(c.Body).Decode(&value)
	return value
}

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// paged returns the page of items that the call asks for, and links to the next.
func paged[T any](c *call, defaultSize int, items []T) []T {
	size, page := min(cmp.Or(number(c.query("per_page")), defaultSize), 100), max(number(c.query("page")), 1)
	if page*size < len(items) {
		query := c.URL.Query()
		query.Set("page", strconv.Itoa(page+1))
		c.header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.Host, c.URL.EscapedPath(), query.Encode()))
		c.header.Set("X-Next-Page", strconv.Itoa(page+1))
	}
	return items[min((page-1)*size, len(items)):min(page*size, len(items))]
}

// each converts a list, and never returns nil, which JSON would show as null.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func message(text any) object { return object{"message": text} }

// when returns value if the condition holds, and otherwise null.
func when(condition bool, value any) any {
	if condition {
		return value
	}
	return nil
}

func stamp(t time.Time, layout string) any { return when(!t.IsZero(), t.Format(layout)) }

// loggedIn turns away callers without a good token.
func (f *Forge) loggedIn(next handler) handler {
	words := map[change.Kind]string{change.GitHub: "Bad credentials", change.GitLab: "401 Unauthorized"}
	return func(c *call) (int, any) {
		if c.who == "" {
			return http.StatusUnauthorized, message(words[f.kind])
		}
		return next(c)
	}
}
