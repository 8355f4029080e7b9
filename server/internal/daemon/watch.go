package daemon

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"wilco/server/internal/paths"
	"wilco/server/internal/wake"
	"wilco/server/internal/watch"
)

// saveTime lets an editor finish. Halfway through a save a file is empty or missing, and both are valid.
const saveTime = 100 * time.Millisecond

// watchedFiles are config.toml, the profiles and the join file, as they were last read.
type watchedFiles struct {
	home paths.Home
	Configuration

	watcher *watch.Watcher
	folders *watch.Subscription
	touched chan struct{}
	// names are the paths and, for those that are links, their targets.
	names atomic.Pointer[[]string]
}

// watchFiles, like each reload, watches before it reads, so that no save falls between the two.
func watchFiles(home paths.Home, watcher *watch.Watcher) *watchedFiles {
	f := &watchedFiles{home: home, watcher: watcher, touched: make(chan struct{}, 1)}
	f.folders = watcher.Subscribe(func(path string) {
		if f.concern(path) {
			wake.Signal(f.touched)
		}
	})
	f.watch()
	f.Configuration = ReadConfiguration(home)
	return f
}

// watch follows the files' folders, because a save by rename replaces the file.
func (f *watchedFiles) watch() {
	// The second name stands for the profiles that are not there yet.
	names := []string{f.home.Settings(), filepath.Join(f.home.Profiles(), "new"), f.home.Join()}
	profiles, _ := os.ReadDir(f.home.Profiles())
	for _, profile := range profiles {
		if profile.Type()&fs.ModeSymlink != 0 {
			names = append(names, filepath.Join(f.home.Profiles(), profile.Name()))
		}
	}
	for _, name := range names {
		if target, absent := filepath.EvalSymlinks(name); absent == nil && target != name {
			names = append(names, target)
		}
	}
	f.names.Store(&names)
	var dirs []string
	for _, name := range names {
		dirs = append(dirs, filepath.Dir(name))
	}
	f.folders.Set(dirs...)
}

func (f *watchedFiles) concern(changed string) bool {
	return changed == watch.Anything || strings.EqualFold(filepath.Ext(changed), ".toml") ||
		slices.ContainsFunc(*f.names.Load(), func(name string) bool { return strings.HasPrefix(name+"/", changed+"/") })
}

// follow calls changed after each save, and when the watcher's trouble changes, until ctx ends.
func (f *watchedFiles) follow(ctx context.Context, changed func(Configuration)) {
	var saved <-chan time.Time
	for {
		select {
		case <-f.touched:
			saved = time.After(saveTime)
		case <-saved:
			f.watch()
			f.Configuration = f.reread(f.home)
			changed(f.Configuration)
		case <-f.watcher.Troubled():
			changed(f.Configuration)
		case <-ctx.Done():
			return
		}
	}
}
