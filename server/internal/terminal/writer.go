package terminal

import (
	"sync"

	"wilco/pty"
)

// writer writes a program's input in order, and never waits for it to be read.
// It has a goroutine only while the program is behind.
type writer struct {
	term *pty.Terminal

	mu      sync.Mutex
	queue   []byte
	waiting int // the queue, and what the goroutine has taken from it
}

func (w *writer) backlog() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.waiting
}

func (w *writer) write(p []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting == 0 {
		if p = p[w.term.TryWrite(p):]; len(p) == 0 {
			return
		}
		go w.catchUp()
	}
	w.queue = append(w.queue, p...)
	w.waiting += len(p)
}

func (w *writer) catchUp() {
	for p := w.take(0); len(p) > 0; p = w.take(len(p)) {
		_, _ = w.term.Write(p) // fails only when the program has ended
	}
}

func (w *writer) take(written int) (p []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting -= written
	p, w.queue = w.queue, nil
	return p
}
