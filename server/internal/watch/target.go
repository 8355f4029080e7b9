package watch

import (
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
)

// A target is what has to be watched to hear of a folder.
type target struct {
	// dir is a real path, since the system knows a folder once, by whichever link it was first reached.
	dir string
	// awaited is set if the folder is not there yet. It is the entry of dir that will lead to it.
	awaited string
}

func locate(folder string) target {
	for t := (target{dir: folder}); ; t = (target{filepath.Dir(t.dir), filepath.Base(t.dir)}) {
		if resolved, err := filepath.EvalSymlinks(t.dir); err == nil && isFolder(resolved) {
			return target{resolved, t.awaited}
		}
		if t.dir == filepath.Dir(t.dir) {
			return t
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// system is how this machine gives events.
type system struct {
	// opensEntries is true of kqueue, which needs a descriptor for each entry of a watched folder.
	opensEntries bool
	home         string
	start        func() (*fsnotify.Watcher, error)
}

// shuns reports that a target is full of files that are not ours to open. On macOS,
// opening Desktop or Documents asks the person for access, and opening a volume keeps it mounted.
func (s system) shuns(t target) bool {
	return s.opensEntries && (t.awaited != "" || t.dir == s.home || t.dir == "/")
}
