package watch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

const patience = 30 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// listener is a subscriber to one folder.
type listener struct {
	*Subscription
	t     *testing.T
	dir   string
	heard chan string
}

func listen(t *testing.T, s system, dir string) listener {
	w := newOn(s)
	t.Cleanup(w.Close)
	heard := make(chan string, 1000)
	l := listener{w.Subscribe(func(path string) { heard <- path }), t, dir, heard}
	l.Set(dir)
	return l
}

func (l listener) hears(want string) {
	l.t.Helper()
	for deadline := time.After(patience); ; {
		select {
		case path := <-l.heard:
			if path == Anything {
				l.Set(l.dir)
			}
			if path == want {
				return
			}
		case <-deadline:
			l.t.Fatalf("heard nothing of %q", want)
		}
	}
}

func refusing() (*fsnotify.Watcher, error) { return nil, syscall.EMFILE }

func TestAFolderIsFollowedFromBeforeItExistsUntilItIsMadeAnew(t *testing.T) {
	for name, s := range map[string]system{
		"events":  {start: fsnotify.NewWatcher},
		"kqueue":  {start: fsnotify.NewWatcher, opensEntries: true},
		"refused": {start: refusing},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			link := filepath.Join(t.TempDir(), "link")
			must(t, os.Symlink(t.TempDir(), link))
			dir := filepath.Join(link, "a", "b")
			l := listen(t, s, dir)
			for _, name := range []string{"first", "second"} {
				must(t, os.MkdirAll(dir, 0o700))
				for l.watcher.wanted[l.Subscription][dir].awaited != "" {
					l.hears(Anything)
				}
				file := filepath.Join(dir, name)
				for _, text := range []string{"", "longer"} {
					must(t, os.WriteFile(file, []byte(text), 0o600))
					l.hears(file)
				}
				must(t, os.RemoveAll(filepath.Dir(dir)))
				l.hears(Anything)
			}
			l.Set()
			if n := l.watcher.Watched(); n != 0 {
				t.Errorf("%d folders are still watched", n)
			}
		})
	}
}

func TestWhereAWatchOpensEveryEntryOnlyOurOwnFoldersGetOne(t *testing.T) {
	home := locate(t.TempDir()).dir
	own := filepath.Join(home, ".claude")
	must(t, os.Mkdir(own, 0o700))
	l := listen(t, system{opensEntries: true, home: home, start: fsnotify.NewWatcher}, own)
	l.Set(own, home, filepath.Join(home, ".config/wilco"), filepath.Join(own, "projects"), "/nowhere/at/all")
	if got := l.watcher.files.WatchList(); !slices.Equal(got, []string{own}) {
		t.Errorf("watching %q", got)
	}
	if trouble := l.watcher.Trouble(); trouble != "" {
		t.Errorf("got %q", trouble)
	}
}

func TestTroubleEndsWhenTheSystemGrantsAWatch(t *testing.T) {
	t.Parallel()
	var granted atomic.Bool
	dir := t.TempDir()
	l := listen(t, system{start: func() (*fsnotify.Watcher, error) {
		if granted.Load() {
			return fsnotify.NewWatcher()
		}
		return refusing()
	}}, dir)
	<-l.watcher.Troubled()
	if trouble := l.watcher.Trouble(); !strings.Contains(trouble, "max_user_instances") {
		t.Errorf("got %q", trouble)
	}

	granted.Store(true)
	select {
	case <-l.watcher.Troubled():
	case <-time.After(patience):
	}
	if trouble := l.watcher.Trouble(); trouble != "" {
		t.Errorf("got %q", trouble)
	}
	must(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
	l.hears(filepath.Join(dir, "file"))
}
