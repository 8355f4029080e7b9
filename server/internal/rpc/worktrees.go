package rpc

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/git"
	"wilco/server/internal/paths"
)

// offerWithin bounds how long a close waits for git. Past it, no removal is offered.
const offerWithin = 5 * time.Second

// waryGit runs nothing that an agent could have chosen, since the server is outside every sandbox.
func waryGit() git.Git { return git.Git{Env: os.Environ(), Wary: true} }

// spawn puts a worktree under the engine's spawn, and leaves none behind for one that is refused.
func spawn(ctx context.Context, c *call, params protocol.SpawnParams) (protocol.Pane, error) {
	if params.Worktree == "" {
		return forward(ctx, c, protocol.PaneSpawn, params)
	}
	wanted := protocol.WorktreeParams{Branch: params.Worktree, Cwd: params.Cwd, Env: params.Env}
	return withWorktree(ctx, c, wanted, func(repository *git.Repository, site git.Site) (protocol.Pane, error) {
		params.Cwd, params.Worktree = repository.FolderIn(site.Worktree), ""
		pane, err := forward(ctx, c, protocol.PaneSpawn, params)
		// A request that was cut short may have started its agent.
		if err != nil && site.New && c.vacant(c.alive, site.Worktree) == nil {
			repository.Undo(ctx, site)
		}
		return pane, err
	})
}

func addWorktree(ctx context.Context, c *call, params protocol.WorktreeParams) (protocol.Worktree, error) {
	return withWorktree(ctx, c, params, func(_ *git.Repository, site git.Site) (protocol.Worktree, error) {
		return describe(site.Worktree), nil
	})
}

// withWorktree finds or makes a branch's worktree, and keeps its repository locked until use returns.
func withWorktree[R any](ctx context.Context, c *call, wanted protocol.WorktreeParams, use func(*git.Repository, git.Site) (R, error)) (none R, _ error) {
	repository, err := c.repository(ctx, wanted.Cwd, wanted.Env)
	if err != nil {
		return none, err
	}
	unlock, err := repository.Lock(ctx)
	if err != nil {
		return none, err
	}
	defer unlock()
	site, err := repository.Add(ctx, wanted.Branch)
	if err != nil {
		return none, err
	}
	return use(repository, site)
}

// repository opens that of a folder, with as much trust as the caller has.
func (c *call) repository(ctx context.Context, folder string, env []string) (*git.Repository, error) {
	if c.caller == "" {
		if len(env) == 0 {
			return nil, core.Invalid("The request has no env. Git and its hooks get their client's environment, never the server's.")
		}
		return git.Git{Env: env}.Open(ctx, cmp.Or(folder, c.Workspace))
	}
	panes, err := forward(ctx, c, protocol.PaneList, protocol.Empty{})
	at := slices.IndexFunc(panes, func(p protocol.Pane) bool { return p.ID == string(c.caller) })
	if at < 0 {
		return nil, cmp.Or(err, core.Forbidden("This pane has been closed."))
	}
	own := panes[at].Cwd
	repository, err := waryGit().Open(ctx, cmp.Or(folder, own))
	if err == nil && !repository.Has(own) {
		return nil, core.Forbidden("A pane may have a worktree only of the repository that it was started in, at %s. Ask the person to do it.", own)
	}
	return repository, err
}

// closePane tells the person of a worktree that the pane has left spare.
func closePane(ctx context.Context, c *call, params protocol.CloseParams) (protocol.CloseResult, error) {
	result, err := forward(ctx, c, protocol.PaneClose, params)
	if err == nil && result.Closed && c.caller == "" {
		result.Worktree = c.leftBy(ctx, result.Pane)
	}
	return result, err
}

func (c *call) leftBy(ctx context.Context, pane string) *protocol.Worktree {
	ctx, cancel := context.WithTimeout(ctx, offerWithin)
	defer cancel()
	window, _ := forward(ctx, c, protocol.WindowGet, protocol.Empty{})
	at := slices.IndexFunc(window.Closed, func(p protocol.ClosedPane) bool { return p.Name == pane })
	if at < 0 || git.MadeFor(window.Closed[at].Cwd) == "" {
		return nil
	}
	repository, worktree, err := c.find(ctx, window.Closed[at].Cwd)
	if err != nil || c.vacant(ctx, worktree) != nil || repository.Spare(ctx, worktree) != nil {
		return nil
	}
	return new(describe(worktree))
}

func removeWorktree(ctx context.Context, c *call, params protocol.RemoveWorktreeParams) (none protocol.Worktree, _ error) {
	repository, worktree, err := c.find(ctx, params.Worktree)
	if err != nil {
		return none, err
	}
	unlock, err := repository.Lock(ctx)
	if err != nil {
		return none, err
	}
	defer unlock()
	if err := cmp.Or(repository.Spare(ctx, worktree), c.vacant(ctx, worktree)); err != nil {
		return none, err
	}
	return describe(worktree), repository.Remove(ctx, worktree)
}

// find takes a path in a worktree, or a branch of the workspace's repository.
func (c *call) find(ctx context.Context, ref string) (_ *git.Repository, worktree git.Worktree, _ error) {
	folder := c.Workspace
	if filepath.IsAbs(ref) {
		folder = ref
	}
	repository, err := waryGit().Open(ctx, folder)
	switch {
	case err != nil:
	case filepath.IsAbs(ref):
		worktree, err = repository.Here(ctx)
	default:
		worktree, err = repository.OnBranch(ctx, ref)
	}
	return repository, worktree, err
}

// vacant refuses a worktree that has a window in it, or a pane of any window.
func (c *call) vacant(ctx context.Context, worktree git.Worktree) error {
	window, err := getWindow(ctx, c, protocol.Empty{})
	if err != nil {
		return err
	}
	panes, err := forward(ctx, c, protocol.PaneList, protocol.Empty{})
	if err != nil {
		return err
	}
	inside := func(folder string) bool {
		_, ok := paths.Within(worktree.Path, paths.Resolve(folder))
		return ok
	}
	for _, w := range append(window.Peers, protocol.Peer{Workspace: c.Workspace, Panes: panes}) {
		if w.Machine != "" {
			continue
		}
		if inside(w.Workspace) {
			return worktree.Stays("a window has its server there")
		}
		if at := slices.IndexFunc(w.Panes, func(p protocol.Pane) bool { return inside(p.Cwd) || inside(p.Folder) }); at >= 0 {
			return worktree.Stays("the pane " + filepath.Join(w.Address, w.Panes[at].Name) + " is in it")
		}
	}
	return nil
}

func describe(w git.Worktree) protocol.Worktree {
	return protocol.Worktree{Path: w.Path, Branch: w.Branch}
}
