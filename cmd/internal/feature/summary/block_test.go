package summary

import (
	"encoding/json"
	"strings"
	"testing"

	"docket/domain"
	"docket/domain/summary"
)

func TestRoutes(t *testing.T) {
	catalog := []summary.Model{{Name: "a/main", LoggedIn: true}, {Name: "a/cheap", LoggedIn: true}, {Name: "b/x/fast", LoggedIn: true}, {Name: "c/locked"}}
	for block, want := range map[string]string{
		`null`: "a/main",
		`{"diff": {"provider": null, "model": null}, "logModel": "cheap"}`:  "a/main",
		`{"diff": {"provider": "b", "model": "x/fast"}, "diffModel": "no"}`: "b/x/fast",
		`{"diff": {"model": " Cheap "}}`:                                    "a/cheap",
		`{"diff": null, "diffModel": "cheap"}`:                              "a/cheap",
		`{"diffModel": "b/x/fast"}`:                                         "b/x/fast",
		`{"diffModel": "x/fast"}`:                                           `unknown-model There is no model "a/x/fast". There is b/x/fast.`,
		`{"diff": {"provider": "c", "model": "locked"}}`:                    "no-login",
		`{"diff": "cheap"}`:                                                 "bad-setting The setting pi-git-delegate.diff must",
		`{"diffModel": 3}`:                                                  "bad-setting The setting pi-git-delegate.diffModel must",
		`"cheap"`:                                                           "bad-setting",
	} {
		var route summary.Route
		var model summary.Model
		parsed, err := ParseBlock(json.RawMessage(block))
		if err == nil {
			route, err = parsed.Route(summary.Diff)
		}
		if err == nil {
			model, err = route.Resolve("a/main", catalog)
		}
		got := model.Name
		if err != nil {
			got = domain.RefusalCode(err) + " " + err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", block, got, want)
		}
	}
}
