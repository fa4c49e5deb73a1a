package watch

import (
	"os"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"

	"docket/cmd/internal/engine"
	"docket/domain/change"
	"docket/domain/watch"
)

// repository is what a poller keeps between the checks of one repository.
type repository struct {
	change.Repo
	// calls is shared by the repositories of its host.
	calls *semaphore.Weighted
	// presence tells `docket serve` that the owner is following its own watches here.
	presence *flock.Flock

	// busy is held during a check, and guards the rest.
	busy     *semaphore.Weighted
	schedule watch.Schedule
	// failure is why the last check could not be made or recorded.
	failure error
}

func presenceLock(eng *engine.Engine, session string, repo change.Repo, options ...flock.Option) (*flock.Flock, error) {
	return eng.LockFor("watcher", session+"\n"+repo.Key(), options...)
}

// attend keeps `docket serve` away, whose login may not be as good as the session's.
func (r *repository) attend(eng *engine.Engine, session string) (err error) {
	if r.presence, err = presenceLock(eng, session, r.Repo); err != nil {
		return err
	}
	return r.presence.RLock()
}

func (r *repository) leave() {
	if r.presence == nil {
		return
	}
	if last, _ := r.presence.TryLock(); last {
		_ = os.Remove(r.presence.Path()) // only tidying
	}
	_ = r.presence.Close() // it was never written
}

func (r *repository) attended(eng *engine.Engine, session string) bool {
	lock, _ := presenceLock(eng, session, r.Repo, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}

// job is a repository's live watches at one moment.
type job struct {
	*repository
	watches []owned
	// since is the latest request for a check. A start is one.
	since time.Time
	// running says that not every watch is paused.
	running bool
}

type owned struct {
	owner owner
	*watch.Watch
}

func (j *job) add(o owner, w *watch.Watch) {
	j.watches = append(j.watches, owned{o, w})
	j.running = j.running || w.Status != watch.IsPaused
	if w.Since.After(j.since) {
		j.since = w.Since
	}
}

func (j *job) due(pace watch.Pace) bool {
	return j.schedule.Asked(j.since) || j.running && j.schedule.Due(pace)
}
