package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	// pollPause is far below the time that a message waits for evidence.
	pollPause = 250 * time.Millisecond
	// retryPause is how often a watch that was refused is asked for again.
	retryPause = 5 * time.Second
)

// poller runs only while there is a folder to poll.
type poller struct {
	running bool
	retried time.Time
}

type polledFolder struct {
	// refusal is why the system would not watch it, if it was asked.
	refusal error
	entries map[string]fs.FileInfo
}

func (w *Watcher) startPolling(t target, refusal error) {
	w.polled[t] = &polledFolder{refusal, t.list()}
	if !w.poll.running {
		w.poll = poller{running: true, retried: time.Now()}
		time.AfterFunc(pollPause, w.pollAll)
	}
}

func (w *Watcher) pollAll() {
	w.changing.Lock()
	defer w.changing.Unlock()
	if w.closed {
		return
	}
	retry := time.Since(w.poll.retried) >= retryPause
	if retry {
		w.poll.retried = time.Now()
	}
	for t, folder := range w.polled {
		// The last look comes after the watch has begun, so that nothing falls between the two.
		if retry && folder.refusal != nil {
			if folder.refusal = w.add(t.dir); folder.refusal == nil {
				delete(w.polled, t)
			}
		}
		w.look(t, folder)
	}
	w.report()
	if w.poll.running = len(w.polled) > 0; w.poll.running {
		time.AfterFunc(pollPause, w.pollAll)
	}
}

func (w *Watcher) look(t target, folder *polledFolder) {
	if t.awaited == "" && !isFolder(t.dir) {
		w.route(t.dir, true)
	}
	before := folder.entries
	folder.entries = t.list()
	for name, now := range folder.entries {
		if old := before[name]; old == nil || !os.SameFile(old, now) || old.Size() != now.Size() || !old.ModTime().Equal(now.ModTime()) {
			w.route(filepath.Join(t.dir, name), false)
		}
		delete(before, name)
	}
	for name := range before {
		w.route(filepath.Join(t.dir, name), true)
	}
}

// list describes the entries that matter, and opens none of them.
func (t target) list() map[string]fs.FileInfo {
	entries := map[string]fs.FileInfo{}
	if t.awaited != "" {
		if info, err := os.Stat(filepath.Join(t.dir, t.awaited)); err == nil {
			entries[t.awaited] = info
		}
		return entries
	}
	all, _ := os.ReadDir(t.dir)
	for _, entry := range all {
		if info, err := entry.Info(); err == nil {
			entries[entry.Name()] = info
		}
	}
	return entries
}
