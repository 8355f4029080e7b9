package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/paths"
)

// Here returns the worktree that the repository is seen from.
func (r *Repository) Here(ctx context.Context) (Worktree, error) {
	return r.find(ctx, "at "+r.top, func(w Worktree) bool { return w.Path == r.top })
}

// OnBranch returns the worktree that has a branch checked out.
func (r *Repository) OnBranch(ctx context.Context, branch string) (Worktree, error) {
	branch = strings.TrimSpace(branch)
	return r.find(ctx, "of a branch "+branch, func(w Worktree) bool { return w.Branch == branch && branch != "" && !w.gone() })
}

func (r *Repository) find(ctx context.Context, which string, fits func(Worktree) bool) (Worktree, error) {
	all, err := r.list(ctx)
	if err != nil {
		return Worktree{}, err
	}
	if at := slices.IndexFunc(all, fits); at >= 0 {
		return all[at], nil
	}
	return Worktree{}, protocol.Errorf(protocol.CodeNotFound, "There is no worktree %s. `git worktree list` shows those of %s.", which, r.main)
}

// Spare refuses a worktree that is not Wilco's, or whose removal would lose more than ignored files.
func (r *Repository) Spare(ctx context.Context, w Worktree) error {
	all, err := r.list(ctx)
	if err != nil {
		return err
	}
	inner := slices.IndexFunc(all, func(other Worktree) bool {
		below, inside := paths.Within(w.Path, other.Path)
		return inside && below != "." && !other.gone()
	})
	switch {
	case MadeFor(w.Path) == "":
		return w.Stays("Wilco did not make it")
	case w.locked:
		return w.Stays("it is locked")
	case w.Branch == "":
		return w.Stays("it is on no branch, so its commits could be lost")
	case inner >= 0:
		return w.Stays("it has another worktree in it, " + all[inner].Path)
	case exists(filepath.Join(dirOf(w.Path), "modules")):
		return w.Stays("it has submodules, whose commits could be lost")
	}
	changes, err := r.git.act(ctx, w.Path, "--no-optional-locks", "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty")
	if changes != "" {
		return w.Stays("it has uncommitted changes or untracked files")
	}
	return err
}

// Stays is the refusal to remove a worktree.
func (w Worktree) Stays(because string) error {
	return protocol.Errorf(protocol.CodeWrongState, "The worktree %s stays, because %s.", w.Path, because)
}

// Remove removes a worktree that is spare, and leaves its branch. The caller holds the lock.
func (r *Repository) Remove(ctx context.Context, w Worktree) error {
	_, err := r.git.act(context.WithoutCancel(ctx), w.Path, "worktree", "remove", "--", w.Path)
	return err
}
