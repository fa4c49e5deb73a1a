package summary_test

import (
	"strings"
	"testing"
)

func TestSummariesNarrowAndNameUntrackedFiles(t *testing.T) {
	w := newWorld(t)
	commit := func(name, date string) {
		w.Repo.Write(name, "text\n")
		w.Repo.Git("add", name)
		command := w.Command("git", "commit", "-m", "Add "+name)
		command.Env = append(command.Env, "GIT_COMMITTER_DATE="+date)
		w.Run(command)
	}
	w.Repo.Git("update-ref", "-d", "HEAD")
	commit("old/a", "2020-01-01T12:00:00")
	w.Repo.Git("tag", "v1")
	commit("new/b", "2020-03-01T00:00:30")
	w.Repo.Write("old/a", "text\nstaged\n")
	w.Repo.Git("add", "old/a")
	w.Repo.Write("old/a", "text\nstaged\nunstaged\n")
	w.Repo.Write("new/é notes", "text\n")
	pi := w.Start()
	for _, c := range []struct {
		kind      string
		arguments args
		want      string
	}{
		{"diff", args{}, "1 file changed, +2 -0 lines. 1 untracked file, not read.\n- old/a: +2 -0\n- new/é notes: untracked"},
		{"diff", args{"paths": []string{"new"}}, "No tracked file has changed. 1 untracked file, not read.\n- new/é notes: untracked"},
		{"diff", args{"paths": []string{"*.md"}}, "No changes."},
		{"diff", args{"staged": true}, "1 file changed, +1 -0 lines.\n"},
		{"diff", args{"ref": "v1..HEAD"}, "1 file changed, +1 -0 lines.\n- new/b"},
		{"diff", args{"since": "2020-03-01"}, "2 files changed, +3 -0"},
		{"diff", args{"since": "2019-03-01", "staged": true}, "3 files changed"},
		{"diff", args{"since": "yesterday", "staged": true}, "1 file changed"},
		{"log", args{"since": "2020-03-01"}, "1 commit by"},
		{"log", args{"since": "v1"}, "1 commit by"},
		{"log", args{"since": "today"}, "No commits"},
		{"log", args{"paths": []string{"old"}}, "1 commit by"},
		{"log", args{"since": "soon"}, `"soon" is neither a commit nor a time`},
		{"log", args{"since": "v1.2"}, `"v1.2" is neither`},
		{"log", args{"since": "--all"}, "options are not accepted"},
		{"diff", args{"paths": []string{"odl"}}, "There is no odl"},
		{"diff", args{"paths": []string{"../x"}}, "not in the working tree"},
		{"diff", args{"ref": "v1", "since": "today"}, "Give one of them"},
		{"diff", args{"ref": "v1..HEAD", "staged": true}, "is a range"},
	} {
		if got := w.call(pi, c.kind, c.arguments).Text; !strings.Contains(got, c.want) {
			t.Errorf("%s %v gave %q, want %q", c.kind, c.arguments, got, c.want)
		}
	}
}
