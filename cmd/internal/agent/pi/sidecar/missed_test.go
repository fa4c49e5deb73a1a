package sidecar_test

import (
	"strings"
	"testing"

	"docket/cmd/internal/agent/pi/sidecar"
	"docket/cmd/internal/testkit"
)

func TestAHookThatCannotReachTheSidecarIsNotSilent(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	pi := w.Start()
	w.Model.Script(testkit.Say("Too long."))
	pi.Type(strings.Repeat("x", sidecar.MaxMessage))
	pi.AwaitNotify("Docket could not handle Pi's input hook")
	pi.Kill()
}
