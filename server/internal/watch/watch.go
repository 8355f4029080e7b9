// Package watch tells of changes in folders, whether or not they exist yet. It asks the
// system for events, and polls the folders for which it cannot or should not have any.
//
// It must not know what the files hold.
package watch

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// Anything stands in for a path when events were lost, or a folder has come or gone.
// The subscriber must then call Set again, and read everything.
const Anything = ""

// Watcher serves a whole server from one fsnotify watcher, of which the system grants few.
type Watcher struct {
	system   system
	troubled chan struct{}
	work     sync.WaitGroup

	// changing orders calls to files. They may wait for an event to be routed, so they are never made under mu.
	changing sync.Mutex
	files    *fsnotify.Watcher // nil until the system has granted one
	polled   map[target]*polledFolder
	poll     poller
	trouble  string
	closed   bool

	mu sync.Mutex
	// wanted has what each subscriber needs watched, by its own names for the folders.
	wanted map[*Subscription]map[string]target
	// added has each watched folder as it was found, until its subscribers are told that it has gone.
	added map[string]fs.FileInfo
}

// New returns a Watcher with no folders.
func New() *Watcher {
	home, _ := os.UserHomeDir()
	return newOn(system{opensEntries: runtime.GOOS != "linux", home: locate(home).dir, start: fsnotify.NewWatcher})
}

func newOn(s system) *Watcher {
	return &Watcher{
		system: s, troubled: make(chan struct{}, 1),
		polled: map[target]*polledFolder{}, wanted: map[*Subscription]map[string]target{}, added: map[string]fs.FileInfo{},
	}
}

// Close ends the Watcher. No subscriber is called once it has returned.
func (w *Watcher) Close() {
	w.changing.Lock()
	w.closed = true
	if w.files != nil {
		_ = w.files.Close()
	}
	w.changing.Unlock()
	w.work.Wait()
}

// Subscription is one user's set of folders.
type Subscription struct {
	watcher *Watcher
	changed func(path string)
}

// Subscribe has changed called with each entry that changes in a folder, or with [Anything]. It must not block.
func (w *Watcher) Subscribe(changed func(path string)) *Subscription {
	return &Subscription{w, changed}
}

// Set makes dirs the folders to hear about. No change after it returns is missed. With none, it frees them all.
func (s *Subscription) Set(dirs ...string) {
	w := s.watcher
	w.changing.Lock()
	defer w.changing.Unlock()
	// A folder may come or go before its watch has begun.
	for settled := w.closed; !settled; {
		targets := map[string]target{}
		for _, dir := range dirs {
			targets[dir] = locate(dir)
		}
		w.want(s, targets)
		for _, t := range targets {
			w.cover(t)
		}
		settled = !slices.ContainsFunc(dirs, func(dir string) bool { return locate(dir) != targets[dir] })
	}
	w.routeDropped()
	w.report()
}

// want replaces what s needs, and frees what nobody needs any more.
func (w *Watcher) want(s *Subscription, targets map[string]target) {
	w.mu.Lock()
	old := w.wanted[s]
	if w.wanted[s] = targets; len(targets) == 0 {
		delete(w.wanted, s)
	}
	needed, neededDirs := map[target]bool{}, map[string]bool{}
	for _, targets := range w.wanted {
		for _, t := range targets {
			needed[t], neededDirs[t.dir] = true, true
		}
	}
	maps.DeleteFunc(w.added, func(dir string, _ fs.FileInfo) bool { return !neededDirs[dir] })
	w.mu.Unlock()

	for _, t := range old {
		if !needed[t] {
			delete(w.polled, t)
		}
		if !neededDirs[t.dir] && w.files != nil {
			_ = w.files.Remove(t.dir) // fails for one that was polled, or has gone
		}
	}
}

// cover has a target watched or else polled.
func (w *Watcher) cover(t target) {
	if w.polled[t] != nil {
		return
	}
	if w.system.shuns(t) {
		w.startPolling(t, nil)
	} else if err := w.add(t.dir); err != nil {
		w.startPolling(t, err)
	}
}

// add leaves a watch alone until all have heard that its folder has gone: renewing it drops the events that are on their way.
func (w *Watcher) add(dir string) error {
	if w.files == nil {
		files, err := w.system.start()
		if err != nil {
			return err
		}
		w.files = files
		w.work.Go(func() { w.listen(files) })
	}
	folder, err := os.Stat(dir)
	if err != nil {
		return err
	}
	w.mu.Lock()
	before := w.added[dir]
	w.mu.Unlock()
	if before != nil {
		if os.SameFile(before, folder) {
			return nil
		}
		w.route(dir, true)
	}
	w.mu.Lock()
	w.added[dir] = folder
	w.mu.Unlock()
	if err = w.files.Add(dir); err != nil {
		_ = w.files.Remove(dir) // kqueue may have opened some of its entries
		w.mu.Lock()
		delete(w.added, dir)
		w.mu.Unlock()
	}
	return err
}

// routeDropped tells of folders that went with no event. Fsnotify leaves that to the parent's watch, which may have come late or gone.
func (w *Watcher) routeDropped() {
	if w.files == nil || w.closed {
		return
	}
	w.mu.Lock()
	dropped := maps.Clone(w.added)
	w.mu.Unlock()
	var listed []fs.FileInfo
	for _, dir := range w.files.WatchList() {
		listed = append(listed, dropped[dir])
		delete(dropped, dir)
	}
	for dir := range dropped {
		// A folder that is mounted in two places is listed under one.
		folder, _ := os.Stat(dir)
		if !slices.ContainsFunc(listed, func(other fs.FileInfo) bool { return os.SameFile(folder, other) }) {
			w.route(dir, true)
		}
	}
}

// Watched counts the folders that are watched or polled.
func (w *Watcher) Watched() int {
	w.changing.Lock()
	defer w.changing.Unlock()
	if w.files == nil {
		return len(w.polled)
	}
	return len(w.polled) + len(w.files.WatchList())
}

func (w *Watcher) listen(files *fsnotify.Watcher) {
	for {
		select {
		case event, open := <-files.Events:
			if !open {
				return
			}
			w.route(event.Name, event.Has(fsnotify.Remove|fsnotify.Rename))
		case _, open := <-files.Errors:
			if !open {
				return
			}
			w.routeLoss()
		}
	}
}

// route takes a real path, and gives it to each subscriber under that one's name for the folder.
func (w *Watcher) route(path string, gone bool) {
	dir, entry := filepath.Dir(path), filepath.Base(path)
	w.mu.Lock()
	defer w.mu.Unlock()
	if gone {
		delete(w.added, path)
	}
	for s, targets := range w.wanted {
		for name, t := range targets {
			switch {
			case t.dir == path && gone, t == target{dir, entry}:
				s.changed(Anything)
			case t == target{dir: dir}:
				s.changed(filepath.Join(name, entry))
			}
		}
	}
}

func (w *Watcher) routeLoss() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.added)
	for s := range w.wanted {
		s.changed(Anything)
	}
}
