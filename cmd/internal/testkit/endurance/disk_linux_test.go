//go:build ship

package endurance

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"docket/domain/change"
	"docket/forge/local/gittest"
)

const diskAdvice = "free space"

// limitFiles sets how far the sidecar, and the git that it starts from now on,
// may write into any file.
func (s *seat) limitFiles(size uint64) {
	if err := unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil); err != nil {
		s.t.Error(err)
	}
}

// spareGit makes a write past the limit fail, as on a full disk, instead of killing git.
func (s *seat) spareGit() {
	bin := gittest.At(s.t, s.t.TempDir())
	bin.Script("git", `trap '' XFSZ; exec "`+gittest.Need(s.t, "git")+`" "$@"`)
	s.Env = append(s.Env, "PATH="+bin.Dir+":"+os.Getenv("PATH"))
}

// filling says when the disk fills up: before a beat, or else in the middle of an act.
type filling struct {
	story  story
	beat   int
	during act
}

func TestAFullDisk(t *testing.T) {
	cases := map[string]func(*testing.T){}
	for name, at := range map[string]filling{
		"before the log exists": {story: watchStory},
		"before the notice":     {story: watchStory, beat: 1},
		"before ready":          {story: flowStory, beat: 1},
		"before the review":     {story: flowStory, beat: 2},
		"before the answer":     {story: flowStory, beat: 4},
		"before the merge":      {story: flowStory, beat: 5},
		"in Herald's commit":    {story: heraldStory, during: committing},
		"in Herald's push":      {story: heraldStory, during: pushing},
		"in Herald's request":   {story: heraldStory, during: requesting},
		"in the flow's commit":  {story: flowStory, during: committing},
		"in the flow's push":    {story: flowStory, during: pushing},
		"in the flow's request": {story: flowStory, during: requesting},
		"in the answer":         {story: flowStory, during: answering},
		"in the merge":          {story: flowStory, during: merging},
	} {
		cases[name] = at.test
	}
	together(t, cases)
}

func (at filling) test(t *testing.T) {
	s := cast(t, at.story, change.GitHub)
	defer s.showLogOnFailure()
	s.spareGit()
	s.connect()
	fill := sync.OnceFunc(func() { s.limitFiles(0) })
	switch at.during {
	case "":
		for _, beat := range at.story.beats[:at.beat] {
			s.must(beat(s))
		}
		fill()
	case committing:
		s.afterFirstCommit(fill)
	default:
		s.forge.onEach(func(a act) {
			if a == at.during {
				fill()
			}
		})
	}

	s.heed = diskAdvice
	beats, err := s.tell(at.story.beats[at.beat:])
	if err == nil || !strings.Contains(err.Error()+strings.Join(s.session.Notes(), "\n"), diskAdvice) {
		t.Fatalf("the user is not told about the disk: %v", err)
	}
	s.judgeAttempted()

	s.heed = ""
	s.limitFiles(unix.RLIM_INFINITY)
	s.finish(beats)
	s.judge(at.story)
}

// afterFirstCommit has a post-commit hook wait while do runs.
func (s *seat) afterFirstCommit(do func()) {
	pipe := filepath.Join(s.t.TempDir(), "pipe")
	s.must(unix.Mkfifo(pipe, 0o600))
	s.repo.Hook("post-commit", `rm "$0"; cat "`+pipe+`"`)
	go func() {
		if file, err := os.OpenFile(pipe, os.O_WRONLY, 0); err == nil {
			do()
			_ = file.Close()
		}
	}()
}

// judgeAttempted checks that the log has an attempt for every act so far.
func (s *seat) judgeAttempted() {
	unrecorded := map[act]int{}
	for _, d := range s.deeds() {
		unrecorded[d.act]++
	}
	for _, a := range attemptsIn(s.Events()) {
		unrecorded[a.act]--
	}
	for a, times := range unrecorded {
		if times > 0 {
			s.t.Errorf("a %s was done with no record", a)
		}
	}
}
