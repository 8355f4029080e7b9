package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/fsnotify/fsnotify"
	"go.uber.org/zap"
)

// Watcher serves every Follower from one fsnotify watcher, of which the system grants few.
type Watcher struct {
	log       *zap.Logger
	files     *fsnotify.Watcher
	done      chan struct{}
	following sync.WaitGroup

	// changing orders calls to files. They may wait for an event to be routed, so they are never made under mu.
	changing sync.Mutex

	mu sync.Mutex
	// folders has the real paths of the folders that each follower needs, with its own names for them.
	folders map[*Follower]map[string]string
}

// NewWatcher starts a Watcher.
func NewWatcher(log *zap.Logger) (*Watcher, error) {
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watch transcripts: %w", err)
	}
	w := &Watcher{log: log, files: files, done: make(chan struct{}), folders: map[*Follower]map[string]string{}}
	go w.run()
	return w, nil
}

// Close ends the Watcher and its followers. Nothing is emitted once it has returned.
func (w *Watcher) Close() {
	for _, f := range w.followers() {
		f.Close()
	}
	w.following.Wait()
	_ = w.files.Close()
	<-w.done
}

func (w *Watcher) followers() []*Follower {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.folders))
}

func (w *Watcher) run() {
	defer close(w.done)
	for {
		select {
		case event, open := <-w.files.Events:
			if !open {
				return
			}
			w.route(event)
		case err, open := <-w.files.Errors:
			if !open {
				return
			}
			w.log.Warn("file events may have been lost", zap.Error(err))
			for _, f := range w.followers() {
				f.post(func(in *inbox) { in.search = true })
			}
		}
	}
}

func (w *Watcher) route(event fsnotify.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for f, folders := range w.folders {
		if _, gone := folders[event.Name]; gone && event.Has(fsnotify.Remove|fsnotify.Rename) {
			f.post(func(in *inbox) { in.search = true })
		} else if name, ok := folders[filepath.Dir(event.Name)]; ok {
			f.post(func(in *inbox) { in.changed[filepath.Join(name, filepath.Base(event.Name))] = true })
		}
	}
}

// watch makes dirs the folders that f hears about.
func (w *Watcher) watch(f *Follower, dirs []string) {
	// The system knows a folder once, by whichever link it was first reached.
	folders := map[string]string{}
	for _, dir := range dirs {
		folders[realDir(dir)] = dir
	}
	w.changing.Lock()
	defer w.changing.Unlock()
	w.release(w.assign(f, folders))
	for dir := range folders {
		// Adding again is cheap, and renews the watch on a folder that was made anew.
		if err := w.files.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			w.log.Warn("cannot watch a folder of transcripts", zap.String("folder", dir), zap.Error(err))
		}
	}
}

func (w *Watcher) forget(f *Follower) {
	w.changing.Lock()
	defer w.changing.Unlock()
	w.release(w.assign(f, nil))
}

func (w *Watcher) release(dirs []string) {
	for _, dir := range dirs {
		_ = w.files.Remove(dir)
	}
}

// assign drops f if folders is nil. It returns the folders that nobody needs any more.
func (w *Watcher) assign(f *Follower, folders map[string]string) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	old := slices.Collect(maps.Keys(w.folders[f]))
	if w.folders[f] = folders; folders == nil {
		delete(w.folders, f)
	}
	return slices.DeleteFunc(old, w.needed)
}

func (w *Watcher) needed(dir string) bool {
	for _, folders := range w.folders {
		if _, ok := folders[dir]; ok {
			return true
		}
	}
	return false
}
