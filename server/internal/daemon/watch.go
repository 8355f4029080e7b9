package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"wilco/protocol"
	"wilco/server/internal/paths"
)

// saveTime lets an editor finish. Halfway through a save a file is empty or missing, and both are valid.
const saveTime = 100 * time.Millisecond

// watchedFiles are config.toml and the profiles, as they were last read.
type watchedFiles struct {
	home paths.Home
	Configuration

	watcher *fsnotify.Watcher
	// names are the paths and, for those that are links, their targets.
	names []string
}

// watchFiles, like each reload, watches before it reads, so that no save falls between the two.
func watchFiles(home paths.Home) *watchedFiles {
	f := &watchedFiles{home: home}
	f.read(ReadConfiguration)
	return f
}

func (f *watchedFiles) close() {
	if f.watcher != nil {
		f.watcher.Close()
	}
}

func (f *watchedFiles) read(from func(paths.Home) Configuration) {
	err := f.watch()
	f.Configuration = from(f.home)
	if err != nil {
		f.Problems = append(f.Problems, protocol.Problem{Message: fmt.Sprintf(
			"cannot watch %s (%v); changes take effect after `wilco server restart`", f.home.Config, err)})
	}
}

func (f *watchedFiles) watch() (err error) {
	if f.watcher == nil {
		if f.watcher, err = fsnotify.NewWatcher(); err != nil {
			return err
		}
	}
	for _, dir := range f.watcher.WatchList() {
		_ = f.watcher.Remove(dir)
	}
	f.names = nil
	// The second name stands for the profiles that are not there yet.
	err = errors.Join(f.add(f.home.Settings()), f.add(filepath.Join(f.home.Profiles(), "new")))
	profiles, _ := os.ReadDir(f.home.Profiles())
	for _, profile := range profiles {
		if profile.Type()&fs.ModeSymlink != 0 {
			err = errors.Join(err, f.add(filepath.Join(f.home.Profiles(), profile.Name())))
		}
	}
	return err
}

func (f *watchedFiles) add(path string) error {
	f.names = append(f.names, path)
	err := f.watchAbove(path)
	if target, absent := filepath.EvalSymlinks(path); absent == nil && target != path {
		f.names = append(f.names, target)
		err = errors.Join(err, f.watchAbove(target))
	}
	return err
}

// watchAbove follows a folder, because a save by rename replaces the file. For a
// folder that is not there yet, it follows the nearest one above.
func (f *watchedFiles) watchAbove(name string) error {
	dir := filepath.Dir(name)
	err := f.watcher.Add(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := f.watchAbove(dir); err != nil {
		return err
	}
	_ = f.watcher.Add(dir) // It may have been made meanwhile.
	return nil
}

func (f *watchedFiles) concern(changed string) bool {
	return strings.EqualFold(filepath.Ext(changed), ".toml") ||
		slices.ContainsFunc(f.names, func(name string) bool { return strings.HasPrefix(name+"/", changed+"/") })
}

// follow calls changed after each save, until ctx ends.
func (f *watchedFiles) follow(ctx context.Context, changed func(Configuration)) {
	if f.watcher == nil {
		return
	}
	var saved <-chan time.Time
	for {
		select {
		case event := <-f.watcher.Events:
			if f.concern(event.Name) {
				saved = time.After(saveTime)
			}
		case <-f.watcher.Errors: // Events were lost.
			saved = time.After(saveTime)
		case <-saved:
			f.read(f.reread)
			changed(f.Configuration)
		case <-ctx.Done():
			return
		}
	}
}
