package session

import (
	"path/filepath"

	"wilco/server/internal/git"
	"wilco/server/internal/wake"
	"wilco/server/internal/watch"
)

// branches follows what is checked out in the panes' folders.
type branches struct {
	folders *watch.Subscription
	changed chan struct{}
}

func newBranches(files *watch.Watcher) branches {
	changed := make(chan struct{}, 1)
	return branches{changed: changed, folders: files.Subscribe(func(path string) {
		if name := filepath.Base(path); path == watch.Anything || name == "HEAD" || name == "tables.list" {
			wake.Signal(changed)
		}
	})}
}

// follow returns the branch of each folder. It watches before it reads, so that no checkout falls between the two.
func (b branches) follow(folders []string) map[string]string {
	var gitDirs []string
	for _, folder := range folders {
		if dir := git.HeadDir(folder); dir != "" {
			gitDirs = append(gitDirs, dir)
		}
	}
	b.folders.Set(gitDirs...)
	found := map[string]string{}
	for _, folder := range folders {
		found[folder] = git.Head(folder)
	}
	return found
}

// CheckedOut is signalled when the answer to the last [engine.Branches] may have changed.
func (set *Set) CheckedOut() <-chan struct{} { return set.branches.changed }
