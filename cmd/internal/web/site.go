// Package web is a read-only site of the local log, rendered on the server. It
// has no scripts and loads nothing from elsewhere.
package web

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"docket/cmd/internal/engine"
	"docket/domain"
	"docket/projections/query"
)

//go:embed templates style.css
var files embed.FS

type site struct {
	engine    *engine.Engine
	log       *query.Log
	templates *template.Template
	// The token is the first part of every path. A cookie would go to every
	// other server on this machine too.
	token string
	hosts []string
}

// Serve serves the site on a loopback port, or any free one for 0, until ctx
// ends. It calls ready with the link, which holds a new token.
func Serve(ctx context.Context, eng *engine.Engine, port uint16, ready func(link string)) error {
	store, err := eng.Store(ctx)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return fmt.Errorf("serve the page: %w; choose another --port, or leave it out", err)
	}
	address := listener.Addr().String()
	s := &site{
		engine: eng, log: query.Local(store), token: strings.ToLower(rand.Text()),
		hosts:     []string{address, strings.Replace(address, "127.0.0.1", "localhost", 1)},
		templates: template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/*.html")),
	}
	server := &http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	ready("http://" + address + "/" + s.token + "/")
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *site) routes() http.Handler {
	mux, root := http.NewServeMux(), "GET /"+s.token+"/"
	mux.Handle(root+"{$}", s.page("inbox", s.inbox))
	mux.Handle(root+"search", s.page("search", s.search))
	mux.Handle(root+"steps", s.page("steps", s.steps))
	mux.Handle(root+"report", s.page("report", s.report))
	mux.Handle(root+"show", s.page("show", s.show))
	mux.Handle(root+"why", s.page("why", s.why))
	mux.HandleFunc(root+"style.css", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "style.css") })
	return mux
}

// guard admits only requests that were meant for this server and have its token.
func (s *site) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if !slices.Contains(s.hosts, strings.ToLower(r.Host)) || subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1 {
			http.Error(w, "Open the link that `docket serve` printed. Each start makes a new one.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// frame is what a template gets: its page's data, and what stands around every page.
type frame struct {
	Name, Title, Zone string
	// Repo is the repository that the links in the header keep.
	Repo string
	// Problem says why the page has nothing but its form to show.
	Problem string
	Page    any
}

// Titled returns the frame for a page of that title.
func (f frame) Titled(title string) frame {
	f.Title = title
	return f
}

// page renders what load returns with the named template. An error that comes without data gets a page of its own.
func (s *site) page(name string, load func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		data, err := load(r)
		shown, status := frame{Name: name, Zone: zoneAt(s.engine.Now()), Repo: r.FormValue("repo"), Page: data}, http.StatusOK
		if link, ok := errors.AsType[redirect](err); ok {
			http.Redirect(w, r, string(link), http.StatusSeeOther)
			return
		} else if err != nil {
			shown.Problem, status = err.Error(), statusOf(err)
		}
		if data == nil {
			shown.Name = "problem"
		}
		var body bytes.Buffer
		if err := s.templates.ExecuteTemplate(&body, shown.Name+".html", shown); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = body.WriteTo(w) // the browser has gone
	}
}

// redirect is an error that sends the browser to another page.
type redirect string

func (r redirect) Error() string { return "see " + string(r) }

func statusOf(err error) int {
	switch domain.RefusalCode(err) {
	case "":
		return http.StatusInternalServerError
	case "no-record":
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}
