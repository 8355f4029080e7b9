package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/paths"
)

// Repository is a repository, as seen from one of its folders.
type Repository struct {
	git Git
	// common is git's own folder, which all worktrees share, and main the checkout that new ones lie beside.
	common, main string
	// top is the checkout that it is seen from, and subfolder the place within that.
	top, subfolder string
}

// Open finds the repository that a folder is in.
func (g Git) Open(ctx context.Context, folder string) (*Repository, error) {
	if !filepath.IsAbs(folder) || !exists(folder) {
		return nil, protocol.Errorf(protocol.CodeInvalidParams, "There is no folder %q. Give the full path of one that exists.", folder)
	}
	folder = paths.Resolve(folder)
	out, err := g.run(ctx, folder, "rev-parse", "--git-common-dir", "--show-cdup")
	if f, ok := errors.AsType[*failure](err); ok {
		return nil, protocol.Errorf(protocol.CodeWrongState, "A worktree needs a git repository, and %s is in none that git can use (%s).", folder, f.said)
	} else if err != nil {
		return nil, err
	}
	common, up, _ := strings.Cut(out, "\n")
	r := &Repository{git: g, common: from(folder, common), top: from(folder, up)}
	r.subfolder, _ = paths.Within(r.top, folder)
	if r.main = r.top; !isCheckoutOf(r.top, r.common) {
		r.main = checkoutOf(r.common)
	}
	return r, nil
}

// Has reports that a folder is in one of the repository's checkouts.
func (r *Repository) Has(folder string) bool {
	main, linked := MainOf(folder)
	return linked && main == checkoutOf(r.common) || isCheckoutOf(folder, r.common)
}

// Lock keeps any other server or request from adding or removing a worktree.
func (r *Repository) Lock(ctx context.Context) (unlock func(), _ error) {
	return paths.Lock(ctx, filepath.Join(r.common, "wilco-worktrees"))
}

// Worktree is a checkout.
type Worktree struct {
	// Branch is empty for a detached HEAD.
	Path, Branch string
	bare, locked bool
}

// gone reports a worktree whose folder was deleted behind git's back.
func (w Worktree) gone() bool { return !exists(filepath.Join(w.Path, ".git")) }

// list returns the worktrees, the main one first.
func (r *Repository) list(ctx context.Context) (all []Worktree, _ error) {
	out, err := r.git.run(ctx, r.top, "worktree", "list", "--porcelain")
	if err != nil {
		return nil, err
	}
	for record := range strings.SplitSeq(strings.TrimSuffix(out, "\n"), "\n\n") {
		var w Worktree
		for line := range strings.SplitSeq(record, "\n") {
			switch key, value, _ := strings.Cut(line, " "); key {
			case "worktree":
				w.Path = paths.Resolve(value)
			case "branch":
				w.Branch = strings.TrimPrefix(value, "refs/heads/")
			case "bare":
				w.bare = true
			case "locked":
				w.locked = true
			}
		}
		all = append(all, w)
	}
	all[0].Path = r.main // For a submodule, git names its own folder.
	return all, nil
}

// FolderIn returns the place in a worktree that matches the one the repository is seen from, or else its top.
func (r *Repository) FolderIn(w Worktree) string {
	folder := filepath.Join(w.Path, r.subfolder)
	if info, err := os.Stat(folder); err != nil && !w.gone() || err == nil && !info.IsDir() {
		return w.Path
	}
	return folder
}

// marker is the file by which a worktree is known as Wilco's. It has the branch, and goes when git forgets the worktree.
func marker(folder string) string { return filepath.Join(dirOf(folder), "made-by-wilco") }

// MadeFor returns the branch for which Wilco made the worktree that a folder is in, or "" if it did not.
func MadeFor(folder string) string {
	if dirOf(folder) == "" {
		return ""
	}
	return firstLine(marker(folder))
}
