package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"wilco/protocol"
)

// A Site is where a branch's worktree is, or would be.
type Site struct {
	Worktree
	// New reports that it has to be made.
	New bool
	// start is the commit at which the branch has to be made, and empty if it exists.
	start string
	// stale is the path of a worktree of the branch that is gone.
	stale string
}

// Locate finds the site of a branch's worktree, and changes nothing.
func (r *Repository) Locate(ctx context.Context, branch string) (site Site, err error) {
	site.Branch = strings.TrimSpace(branch)
	if err := r.checkName(ctx, site.Branch); err != nil {
		return site, err
	}
	all, err := r.list(ctx)
	if err != nil {
		return site, err
	}
	if at := slices.IndexFunc(all, func(w Worktree) bool { return w.Branch == site.Branch }); at >= 0 {
		if !all[at].gone() {
			return Site{Worktree: all[at]}, nil
		}
		site.stale = all[at].Path
		all = slices.Delete(all, at, at+1)
	}
	taken := func(path string) bool {
		return exists(path) || slices.ContainsFunc(all, func(w Worktree) bool { return w.Path == path })
	}
	site.New, site.Path = true, sibling(r.main, site.Branch, taken)
	site.start, err = r.startOf(ctx, site.Branch)
	return site, err
}

// checkName also refuses what git would read as an option, or as another branch, such as @{-1}.
func (r *Repository) checkName(ctx context.Context, branch string) error {
	invalid := protocol.Errorf(protocol.CodeInvalidParams, "%q cannot be a branch's name. Use one such as fix-login, with no spaces.", branch)
	if branch == "@" || strings.HasPrefix(branch, "-") || strings.ContainsRune(branch, 0) {
		return invalid
	}
	read, err := r.git.run(ctx, r.top, "check-ref-format", "--branch", branch)
	if _, refused := errors.AsType[*failure](err); refused || err == nil && read != branch {
		return invalid
	}
	return err
}

// sibling names a folder beside the main checkout.
func sibling(main, branch string, taken func(path string) bool) string {
	const longest = 40 // In letters, which have up to four of a name's 255 bytes each.
	word := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.N, unicode.M) || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, fmt.Sprintf("%.*s", longest, branch))
	first := strings.TrimSuffix(main, ".git") + "-" + word
	path := first
	for n := 2; taken(path); n++ {
		path = fmt.Sprintf("%s-%d", first, n)
	}
	return path
}

// startOf returns where a branch begins if it is new: at the remote branch of its name, or else at HEAD.
func (r *Repository) startOf(ctx context.Context, branch string) (string, error) {
	const local, remote = "refs/heads/", "refs/remotes/"
	out, err := r.git.run(ctx, r.top, "for-each-ref", "--format=%(refname)", local+branch, remote+branch, remote+"*/"+branch)
	// A pattern also matches the names below it.
	refs := slices.DeleteFunc(strings.Split(out, "\n"), func(ref string) bool {
		_, name, _ := strings.Cut(strings.TrimPrefix(ref, remote), "/")
		return ref != local+branch && ref != remote+branch && (name != branch || !strings.HasPrefix(ref, remote))
	})
	switch {
	case err != nil || slices.Contains(refs, local+branch):
		return "", err
	case slices.Contains(refs, remote+branch):
		return "", protocol.Errorf(protocol.CodeInvalidParams, "%s is a remote branch. Give its name without the remote's.", branch)
	case len(refs) > 1:
		return "", protocol.Errorf(protocol.CodeAmbiguous, "Several remotes have a branch %s. Choose one first, as with `git branch %[1]s %s`.", branch, strings.TrimPrefix(refs[0], remote))
	case len(refs) == 1:
		return refs[0], nil
	}
	head, err := orNone(r.git.run(ctx, r.top, "rev-parse", "--quiet", "--verify", "HEAD"))
	if head == "" && err == nil {
		err = protocol.Errorf(protocol.CodeWrongState, "%s has no commit yet for a branch to start from. Commit something first.", r.top)
	}
	return head, err
}

// Add returns a branch's worktree, which it makes if there is none. The caller holds the lock.
func (r *Repository) Add(ctx context.Context, branch string) (Site, error) {
	site, err := r.Locate(ctx, branch)
	if err != nil || !site.New {
		return site, err
	}
	if site.stale != "" {
		// `git worktree prune` would also forget those on a disk that is not mounted.
		if _, err := r.git.act(ctx, r.top, "worktree", "remove", "--", site.stale); err != nil {
			return site, err
		}
	}
	if site.start != "" {
		if _, err := r.git.act(ctx, r.top, "branch", "--", site.Branch, site.start); err != nil {
			return site, err
		}
	}
	if err = r.make(ctx, site.Worktree); err != nil {
		r.Undo(ctx, site)
	}
	return site, err
}

func (r *Repository) make(ctx context.Context, w Worktree) error {
	if err := r.checkOut(ctx, w); err != nil {
		return err
	}
	if err := r.include(ctx, w.Path); err != nil {
		return err
	}
	return os.WriteFile(marker(w.Path), []byte(w.Branch+"\n"), 0o600)
}

func (r *Repository) checkOut(ctx context.Context, w Worktree) error {
	if !r.git.Wary {
		_, err := r.git.act(ctx, r.top, "worktree", "add", "--quiet", "--", w.Path, w.Branch)
		return err
	}
	// Settings can depend on the branch, so its filters are known only once the worktree exists.
	_, err := r.git.act(ctx, r.top, "worktree", "add", "--quiet", "--no-checkout", "--", w.Path, w.Branch)
	if err == nil {
		_, err = r.git.act(ctx, w.Path, "reset", "--quiet", "--hard", "--no-recurse-submodules")
	}
	return err
}

// Undo takes back as much as it can of what Add has just made. The caller still holds the lock.
func (r *Repository) Undo(ctx context.Context, site Site) {
	ctx = context.WithoutCancel(ctx)
	if site.New {
		_, _ = r.git.act(ctx, r.top, "worktree", "remove", "--force", "--", site.Path)
	}
	if site.start != "" {
		_, _ = r.git.act(ctx, r.top, "branch", "--delete", "--force", "--", site.Branch)
	}
}
