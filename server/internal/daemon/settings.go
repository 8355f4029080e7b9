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
	"wilco/server/internal/config"
)

// saveTime lets an editor finish. Halfway through a save the file is empty or missing, and both are valid.
const saveTime = 100 * time.Millisecond

// A settingsFile is config.toml as it was last read.
type settingsFile struct {
	path string
	// settings are the last good ones, and problems are those of the file as it is.
	settings config.Settings
	problems []protocol.Problem

	watcher *fsnotify.Watcher
	// names are the path and, where that is a link, its target.
	names []string
}

func openSettings(path string) *settingsFile {
	f := &settingsFile{path: path, settings: config.Default()}
	f.reload()
	return f
}

func (f *settingsFile) close() {
	if f.watcher != nil {
		f.watcher.Close()
	}
}

// reload watches before it reads, so that no save falls between the two.
func (f *settingsFile) reload() {
	watchErr := f.watch()
	data, err := os.ReadFile(f.path)
	settings, problems := config.Parse(data)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		problems = []protocol.Problem{{Message: fmt.Sprintf("cannot read the settings: %v", err)}}
	}
	if len(problems) == 0 {
		f.settings = settings
	}
	if watchErr != nil {
		problems = append(problems, protocol.Problem{Message: fmt.Sprintf(
			"cannot watch the settings (%v); changes take effect after `wilco server restart`", watchErr)})
	}
	for i := range problems {
		problems[i].File = f.path
	}
	f.problems = problems
}

// watch follows folders, because a save by rename replaces the file. For a
// folder that is not there yet, it follows the nearest one above.
func (f *settingsFile) watch() (err error) {
	if f.watcher == nil {
		if f.watcher, err = fsnotify.NewWatcher(); err != nil {
			return err
		}
	}
	for _, dir := range f.watcher.WatchList() {
		_ = f.watcher.Remove(dir)
	}
	f.names = []string{f.path}
	if target, err := filepath.EvalSymlinks(f.path); err == nil {
		f.names = append(f.names, target)
	}
	for _, name := range f.names {
		if err := f.watchAbove(name); err != nil {
			return err
		}
	}
	return nil
}

func (f *settingsFile) watchAbove(name string) error {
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

// follow calls changed after each save, until ctx ends.
func (f *settingsFile) follow(ctx context.Context, changed func(config.Settings, []protocol.Problem)) {
	if f.watcher == nil {
		return
	}
	var saved <-chan time.Time
	for {
		select {
		case event := <-f.watcher.Events:
			if slices.ContainsFunc(f.names, func(name string) bool { return strings.HasPrefix(name+"/", event.Name+"/") }) {
				saved = time.After(saveTime)
			}
		case <-f.watcher.Errors: // Events were lost.
			saved = time.After(saveTime)
		case <-saved:
			f.reload()
			changed(f.settings, f.problems)
		case <-ctx.Done():
			return
		}
	}
}
