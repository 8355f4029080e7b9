package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"wilco/server/internal/wake"
)

// Trouble tells a person why some folders are not watched. It is empty while nothing is wrong.
func (w *Watcher) Trouble() string {
	w.changing.Lock()
	defer w.changing.Unlock()
	return w.trouble
}

// Troubled is signalled when Trouble has changed.
func (w *Watcher) Troubled() <-chan struct{} { return w.troubled }

func (w *Watcher) report() {
	var trouble string
	for t, folder := range w.polled {
		trouble = max(trouble, w.system.explain(t, folder.refusal)) // The same one each time.
	}
	if trouble == w.trouble {
		return
	}
	w.trouble = trouble
	wake.Signal(w.troubled)
}

func (s system) explain(t target, refusal error) string {
	const polling = "Wilco polls for changes to files, which makes receipts a little later, because "
	switch {
	case refusal == nil, errors.Is(refusal, fs.ErrNotExist), errors.Is(refusal, fs.ErrPermission) && t.awaited != "":
		return ""
	case errors.Is(refusal, syscall.ENOSPC):
		return polling + "your inotify watches are used up. Raise fs.inotify.max_user_watches with sysctl."
	case errors.Is(refusal, syscall.EMFILE) && !s.opensEntries:
		return polling + "your inotify instances are used up. Raise fs.inotify.max_user_instances with sysctl."
	case errors.Is(refusal, syscall.EMFILE), errors.Is(refusal, syscall.ENFILE):
		return polling + "too many files are open."
	}
	return fmt.Sprintf("Wilco cannot watch %s (%v), and may miss changes there.", t.dir, refusal)
}
