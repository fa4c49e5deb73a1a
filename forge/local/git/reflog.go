package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Move is one entry of HEAD's reflog.
type Move struct {
	// Commit is where HEAD went.
	Commit string
	// Action is git's account of it, such as "commit (amend): Fix the parser".
	Action string
}

// Moves returns HEAD's last moves, newest first. Without commits there are none.
func (r *Repo) Moves(ctx context.Context, limit int) []Move {
	out, _ := r.git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count="+strconv.Itoa(limit), "--format=%H %gs", "HEAD", "--")
	var moves []Move
	for _, line := range lines(out) {
		id, action, _ := strings.Cut(line, " ")
		moves = append(moves, Move{Commit: id, Action: action})
	}
	return moves
}

// CommitsSince lists the commits made here since HEAD was at oldHead, oldest
// first. The reflog tells them from those that were pulled.
func (r *Repo) CommitsSince(ctx context.Context, oldHead string) []string {
	var made []string
	for _, move := range r.Moves(ctx, 100) {
		if move.Commit == oldHead {
			break
		}
		if strings.HasPrefix(move.Action, "commit") {
			made = append(made, move.Commit)
		}
	}
	slices.Reverse(made)
	return made
}
