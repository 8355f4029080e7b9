package protocol

// Worktree is a checkout of a branch.
type Worktree struct {
	Path   string `json:"path"`
	Branch string `json:"branch"`
}

// WorktreeParams asks for a branch's worktree.
type WorktreeParams struct {
	Branch string `json:"branch"`
	// Cwd is an absolute path in the repository; the workspace if absent.
	Cwd string `json:"cwd,omitempty"`
	// Env is the whole environment for git and its hooks, as NAME=value.
	Env []string `json:"env"`
}

// RemoveWorktreeParams names a worktree.
type RemoveWorktreeParams struct {
	// Worktree is its absolute path, or its branch in the workspace's repository.
	Worktree string `json:"worktree"`
}
