package git

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/domain/command/argv"
	"docket/domain/lineage"
	"docket/forge/local/locate"
)

// Move is one entry of HEAD's reflog.
type Move struct {
	// Commit is where HEAD went.
	Commit string
	// Action is git's account of it, such as "commit (amend): Fix the parser".
	Action string
	// Time is in UTC, so that moves can be compared.
	Time time.Time
}

// Moves returns HEAD's last moves, newest first. Without commits there are none.
func (r *Repo) Moves(ctx context.Context, limit int) []Move { return r.movesOf(ctx, "HEAD", limit) }

func (r *Repo) movesOf(ctx context.Context, ref string, limit int) []Move {
	out, _ := r.git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count="+strconv.Itoa(limit), "--date=unix", "--format=%H %gd %gs", ref, "--")
	var moves []Move
	for _, line := range lines(out) {
		fields := append(strings.SplitN(line, " ", 3), "", "")
		_, at, _ := strings.Cut(fields[1], "@{")
		seconds, _ := strconv.ParseInt(strings.TrimSuffix(at, "}"), 10, 64)
		moves = append(moves, Move{Commit: fields[0], Time: time.Unix(seconds, 0).UTC(), Action: fields[2]})
	}
	return moves
}

// makes reports whether the move made its commit, and if so whether git only replayed another.
func (m Move) makes() (made, replayed bool) {
	verb, detail, _ := strings.Cut(m.Action, ": ")
	program, _, _ := strings.Cut(verb, " ")
	_, step, _ := strings.Cut(verb, " (")
	switch {
	case program != "commit" && strings.EqualFold(detail, "fast-forward"):
		return false, false
	case program == "commit" || program == "revert" || program == "am" || strings.HasPrefix(detail, "Merge made by"):
		return true, false
	case program == "cherry-pick" || argv.In(step, "pick) reword)"):
		return true, true
	}
	return argv.In(step, "edit) squash) fixup) continue) merge)"), false
}

// Rewrote reports whether HEAD's reflog has the commit as one made from another.
func (r *Repo) Rewrote(ctx context.Context, commit string) bool {
	return slices.ContainsFunc(r.Moves(ctx, mostRecorded), func(m Move) bool {
		made, _ := m.makes()
		return m.Commit == commit && made && !strings.HasPrefix(m.Action, "commit: ")
	})
}

// Mark is a moment in HEAD's reflog.
type Mark struct {
	// Last holds enough of the newest moves to find the place again.
	Last []Move
	// Rebasing is the commit from which a rebase in progress began.
	Rebasing string
}

// Mark returns the present moment.
func (r *Repo) Mark(ctx context.Context) Mark {
	return Mark{r.Moves(ctx, 3), cmp.Or(locate.FirstLine(r.GitDir+"/rebase-merge/orig-head"), locate.FirstLine(r.GitDir+"/rebase-apply/orig-head"))}
}

// MadeSince lists the commits made here since the mark, oldest first, and their
// prints with what each replaces. The reflog tells them from those that were pulled.
func (r *Repo) MadeSince(ctx context.Context, mark Mark, counts func(Move) bool) (ids []string, prints []lineage.Print) {
	moves, replayed, left := r.movesSince(ctx, mark), map[string]bool{}, []string{mark.Rebasing}
	for i, move := range slices.Backward(moves[:max(len(moves)-1, 0)]) {
		made, replay := move.makes()
		if made && !counts(move) {
			continue
		} else if made && !slices.Contains(ids, move.Commit) {
			ids, replayed[move.Commit] = append(ids, move.Commit), replay
		}
		if strings.HasPrefix(move.Action, "commit (amend)") || strings.Contains(move.Action, " (start): ") || strings.HasPrefix(move.Action, "reset: ") {
			left = append(left, moves[i+1].Commit)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	prints = r.PrintsReplacing(ctx, ids, left, moves[0].Commit)
	for i, p := range prints {
		prints[i].Replayed = p.Replayed || replayed[p.Commit]
	}
	return ids, prints
}

// movesSince returns those after the mark, newest first, and then the one at it.
func (r *Repo) movesSince(ctx context.Context, mark Mark) []Move {
	for _, limit := range []int{16, mostRecorded} {
		moves := r.Moves(ctx, limit)
		for i, move := range moves {
			if len(mark.Last) > 0 && slices.Equal(moves[i:min(len(moves), i+len(mark.Last))], mark.Last) {
				return moves[:i+1]
			}
			// On a branch without commits git shows no reflog, although there may be one.
			if len(mark.Last) == 0 && (strings.HasPrefix(move.Action, "commit (initial)") || strings.HasPrefix(move.Action, "checkout") || i == len(moves)-1 && i < limit-1) {
				return append(moves[:i+1], Move{})
			}
		}
	}
	return nil
}

// PrintsReplacing returns the prints of new commits, each with what it replaces of
// the commits that the old tips have and head lacks. Without git's answer there are none.
func (r *Repo) PrintsReplacing(ctx context.Context, ids, tips []string, head string) []lineage.Print {
	var gone []string
	for _, tip := range slices.Backward(tips) {
		if tip != "" {
			gone = append(gone, r.Between(ctx, tip, append(gone, head)...)...)
		}
	}
	slices.Reverse(gone)
	made, _ := r.Prints(ctx, ids...)
	old, _ := r.Prints(ctx, gone...)
	return lineage.Pair(made, old)
}
