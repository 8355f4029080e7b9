package main

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"unicode"

	"github.com/creack/pty"

	"wilco/pty/screen"
)

const usualCols, usualRows = 100, 40

// A terminal is where the person sits. It runs the courier's own viewer.
type terminal struct {
	viewer *exec.Cmd
	tty    *os.File

	mu     sync.Mutex
	screen *screen.Screen
}

func openTerminal(viewer *exec.Cmd) (*terminal, error) {
	viewer.Env = append(viewer.Env, "TERM=xterm-256color")
	tty, err := pty.StartWithSize(viewer, &pty.Winsize{Cols: usualCols, Rows: usualRows})
	if err != nil {
		return nil, err
	}
	t := &terminal{viewer: viewer, tty: tty, screen: screen.New(usualCols, usualRows, 0)}
	go t.draw()
	return t, nil
}

func (t *terminal) draw() {
	buffer := make([]byte, 32<<10)
	for {
		n, err := t.tty.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.screen.Write(buffer[:n])
		t.mu.Unlock()
	}
}

func (t *terminal) text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

// shows finds words on the screen, however they are wrapped or boxed.
func (t *terminal) shows(words string) bool { return strings.Contains(bare(t.text()), bare(words)) }

func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || '─' <= r && r <= '▟' {
			return -1
		}
		return r
	}, text)
}

func (t *terminal) resize(cols int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(cols, usualRows)
	return pty.Setsize(t.tty, &pty.Winsize{Cols: uint16(cols), Rows: usualRows})
}

func (t *terminal) close() {
	_ = t.viewer.Process.Kill()
	_ = t.viewer.Wait()
	t.tty.Close()
}
