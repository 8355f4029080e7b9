package agent

import (
	"maps"
	"slices"
	"sync"

	"go.uber.org/zap"

	"wilco/server/internal/watch"
)

// Watcher tells every Follower of the changes in its folders.
type Watcher struct {
	log       *zap.Logger
	files     *watch.Watcher
	following sync.WaitGroup

	mu      sync.Mutex
	folders map[*Follower]*watch.Subscription
}

// NewWatcher returns a Watcher, which must be closed before files is.
func NewWatcher(files *watch.Watcher, log *zap.Logger) *Watcher {
	return &Watcher{log: log, files: files, folders: map[*Follower]*watch.Subscription{}}
}

// Close ends the Watcher and its followers. Nothing is emitted once it has returned.
func (w *Watcher) Close() {
	for _, f := range w.followers() {
		f.Close()
	}
	w.following.Wait()
}

func (w *Watcher) followers() []*Follower {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.folders))
}

// assign takes on a follower, which has no folders yet.
func (w *Watcher) assign(f *Follower) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders[f] = w.files.Subscribe(func(path string) {
		f.post(func(in *pending) {
			if path == watch.Anything {
				in.search = true
			} else {
				in.changed[path] = true
			}
		})
	})
}

// watch makes dirs the folders that f hears about. They need not exist yet.
func (w *Watcher) watch(f *Follower, dirs []string) {
	w.mu.Lock()
	folders := w.folders[f]
	w.mu.Unlock()
	folders.Set(dirs...)
}

func (w *Watcher) forget(f *Follower) {
	w.watch(f, nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.folders, f)
}
