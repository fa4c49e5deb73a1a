package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"docket/domain"
	"docket/domain/command/footprint"
	"docket/domain/journal"
)

// TooLarge describes the uncommitted work at the paths that is more than can be saved,
// or is "". It starts no process unless there is a lot to delete.
func TooLarge(deleted footprint.Patterns) string {
	var repos []string
	var stake Stake
	for _, pattern := range deleted {
		repo, found := around(filepath.Dir(pattern))
		if !found || slices.Contains(repos, repo.Top) {
			continue
		}
		repos = append(repos, repo.Top)
		if t := newTree(repo, nil); t.holdsMuch(deleted) {
			_ = t.addStake(context.Background(), &stake, footprint.Footprint{Removes: deleted}) // Git's failure shows when the call is recorded.
		}
	}
	return stake.Unsaved
}

// holdsMuch reports whether the paths may hold more than can be saved.
func (t *tree) holdsMuch(deleted footprint.Patterns) (much bool) {
	room := fullAllowance
	for _, p := range (&survey{tree: t}).expand(deleted) {
		_ = filepath.WalkDir(t.abs(p), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				much = much || !room.take(stampOf(name).Size)
			}
			if much {
				return fs.SkipAll
			}
			return nil
		})
	}
	return much
}

// Stake is the uncommitted work that a call is about to destroy.
type Stake struct {
	Edited, Untracked, Ignored int
	// Unsaved describes what of it the journal cannot save, or is "".
	Unsaved string
	// Folders lists the dependencies and build output that go, and are not saved whole.
	Folders []domain.Path
}

// AtStake looks that up without the store, which may be failing.
func AtStake(ctx context.Context, call Call) (stake Stake, err error) {
	_, repos := reached(call)
	for _, repo := range repos {
		err = errors.Join(err, newTree(repo, nil).addStake(ctx, &stake, call.Footprint))
	}
	return stake, err
}

func (t *tree) addStake(ctx context.Context, stake *Stake, call footprint.Footprint) error {
	s, err := t.glance(ctx, footprint.Anything)
	if err != nil {
		return err
	}
	wanted, err := t.survey(ctx, s, call, true)
	stake.Folders = append(stake.Folders, t.toolFolders(s, wanted, call)...)
	wanted = slices.DeleteFunc(wanted, func(c candidate) bool { return !c.atRisk || c.worth >= committed })
	t.stampAll(wanted, map[domain.Path]file{})
	sortByWorth(wanted)
	room, counts := fullAllowance, map[worth]int{}
	var left []candidate
	var bytes int64
	for _, c := range wanted {
		if c.stamp.Mode.IsDir() || c.stamp == (stamp{}) && c.worth != edited {
			continue
		}
		counts[c.worth]++
		if !room.take(c.stamp.Size) || c.stamp.Mode.IsRegular() && c.stamp.Size > 0 && unix.Access(t.abs(c.path), unix.R_OK) != nil {
			left, bytes = append(left, c), bytes+c.stamp.Size
		}
	}
	stake.Edited, stake.Untracked, stake.Ignored = stake.Edited+counts[edited], stake.Untracked+counts[untracked], stake.Ignored+counts[ignored]
	if len(left) > 0 {
		stake.Unsaved = fmt.Sprintf("%s (%s), such as %s", domain.Count(len(left), "uncommitted file"), humanize.IBytes(uint64(bytes)), left[len(left)-1].path)
	}
	return err
}

// toolFolders lists the installed folders that git clean would delete, and the output if it is too much.
func (t *tree) toolFolders(s *state, wanted []candidate, call footprint.Footprint) (folders []domain.Path) {
	room, fits := smallAllowance, true
	for _, c := range wanted {
		fits = fits && (c.worth != output || !c.atRisk || room.take(stampOf(t.abs(c.path)).Size))
	}
	for _, folder := range slices.Sorted(maps.Keys(s.tools)) {
		effect := footprint.CleansIgnored
		if slices.Contains(s.installed, folder) || !s.ignores(folder) {
			effect = footprint.Cleans
		}
		if (s.tools[folder] == journal.Installed || !fits) && call.GitIn(t.Top).DoTo(effect, t.abs(folder)) {
			folders = append(folders, folder)
		}
	}
	return folders
}
