package demo_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"docket/cmd/internal/demo"
	"docket/cmd/internal/testkit"
	"docket/forge/local/gittest"
	"docket/projections/logtest"
)

func TestTheDemoServesItsPageUntilItIsInterrupted(t *testing.T) {
	gittest.Long(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	output, out := io.Pipe()
	showing := demo.Demo{Docket: testkit.NewWithoutPi(t).Command("docket").Path, In: strings.NewReader("yes\nY\n"), Out: out, Attended: true}
	go func() { out.CloseWithError(showing.Run(ctx)) }()

	var page, last string
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		if last = lines.Text(); strings.HasPrefix(last, "http://127.0.0.1:") {
			response, err := http.Get(last)
			logtest.Must(0, err)
			page = string(logtest.Must(io.ReadAll(response.Body)))
			response.Body.Close()
			interrupt()
		}
	}
	if lines.Err() != nil || !strings.Contains(page, "Fix a typo in the README") || !strings.Contains(last, "docket install") {
		t.Errorf("the demo ended with %q and %v, after the page:\n%s", last, lines.Err(), page)
	}
}
