package forward

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/cmd/internal/engine"
	"docket/cmd/internal/settings"
	"docket/domain"
	"docket/domain/guard"
	"docket/domain/policy"
	"docket/eventstore"
	"docket/forge/local/gittest"
	"docket/projections/logtest"
)

func configured(t *testing.T, config string) *engine.Engine {
	dir := t.TempDir()
	eng := engine.New(settings.Paths{Data: dir, Config: filepath.Join(dir, "config.toml")})
	t.Cleanup(func() { _ = eng.Close() })
	logtest.Must(0, os.WriteFile(eng.Paths.Config, []byte(config), 0o600))
	return eng
}

func TestWhatForwardReposMatches(t *testing.T) {
	t.Parallel()
	repo, linked := gittest.New(t), filepath.Join(t.TempDir(), "linked")
	repo.Git("commit", "--allow-empty", "-m", "First")
	repo.Git("remote", "add", "acme", "git@github.com:Acme/old.git")
	repo.Git("worktree", "add", "--detach", linked)
	in := func(folder, remotes string, tops ...string) eventstore.Record {
		var passed guard.Passed
		for _, top := range tops {
			passed.Acts = append(passed.Acts, policy.Act{Top: top})
		}
		return eventstore.Record{Stream: "guard/a", Type: passed.Type(), Data: logtest.Must(eventstore.Marshal(passed)),
			Scope: eventstore.Scope{Repo: folder, Identity: eventstore.Identity{Remotes: remotes}}}
	}
	app := in("/job/app", "github.com/me/app github.com/acme/app")
	for _, c := range []struct {
		pattern string
		event   eventstore.Record
		matches bool
	}{
		{"github.com/acme/*", app, true}, {" GitHub.com/Acme/App ", app, true}, {"https://github.com/acme/app.git", app, true},
		{"ssh://git@github.com:22/acme/app", app, true}, {"git@github.com:acme/app.git", app, true}, {"/job/*", app, true}, {"/job/app/", app, true},
		{"github.com/acme/ap", app, false}, {"github.com/acme/*", in("/job/app", "github.com/acme-fans/app"), false}, {"/job", app, false},
		{"github.com/acme/*", in("", ""), false}, {"*", in("", ""), true},
		{"github.com/acme/old", in(repo.Dir, ""), true}, {"github.com/acme/old", in(repo.Dir, "github.com/me/diary"), false},
		{repo.Dir, in(linked, "github.com/acme/old"), true},
		{"/job/*", in("/job/app", "", "/job/app", "/job/lib"), true}, {"/job/*", in("/job/app", "", "/job/app", "/diary"), false},
	} {
		eng := configured(t, fmt.Sprintf("forward_repos = [%q]", c.pattern))
		if got := logtest.Must(newChooser(eng, logtest.Must(eng.Config()).ForwardRepos).matches(t.Context(), c.event)); got != c.matches {
			t.Errorf("%q gives %v for %+v", c.pattern, got, c.event.Scope)
		}
	}
	for _, pattern := range []string{"", "app", "./app", "acme/app"} {
		if _, err := configured(t, fmt.Sprintf("forward_repos = [%q]", pattern)).Config(); err == nil || !strings.Contains(err.Error(), "with its host") {
			t.Errorf("%q gives %v", pattern, err)
		}
	}
}

func TestStatusCountsWhatWaits(t *testing.T) {
	t.Parallel()
	eng := configured(t, "forward_to = 'postgres://db.invalid/docket'\nforward_repos = ['*']")
	logtest.Must(logtest.Must(eng.Store(t.Context())).Append(t.Context(),
		eventstore.Batch{Stream: "guard/a", Time: time.Now(), Events: []domain.Event{guard.Passed{}, guard.Finished{}}}))
	if _, err := Status(t.Context(), eng); err == nil || !strings.Contains(err.Error(), "not running, and 2 events behind") {
		t.Errorf("the status is %v", err)
	}
}
