//go:build ship

package endurance

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"os"
	"slices"
	"testing"
	"time"

	"docket/cmd/internal/cli"
	_ "docket/cmd/internal/shim/early" // the hurried sidecar's shims are this binary too
)

// TestMain lets the test binary serve as a sidecar that does not wait out a forge's timeout.
func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{"sidecar"}) {
		http.DefaultTransport = hurried{http.DefaultTransport}
		os.Exit(cli.Main(os.Args))
	}
	os.Exit(m.Run())
}

// stall says that the rest of this reply will never come.
func stall(do http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		w.WriteHeader(http.StatusProcessing)
		do(w, req)
	}
}

// hurried brings the deadline of a stalled call forward. Other calls keep their
// time on however slow a machine, and one that Docket gave no deadline still hangs.
type hurried struct{ next http.RoundTripper }

func (h hurried) RoundTrip(req *http.Request) (*http.Response, error) {
	if deadline, limited := req.Context().Deadline(); !limited || time.Until(deadline) > time.Minute {
		return h.next.RoundTrip(req)
	}
	ctx, expire := context.WithCancelCause(req.Context())
	return h.next.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		Got1xxResponse: func(int, textproto.MIMEHeader) error {
			time.AfterFunc(100*time.Millisecond, func() { expire(context.DeadlineExceeded) })
			return nil
		},
	})))
}
