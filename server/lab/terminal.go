package lab

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/creack/pty"

	"wilco/pty/screen"
)

// A Terminal is the person's, with a program on it.
type Terminal struct {
	Cmd *exec.Cmd
	TTY *os.File

	t     T
	ended chan struct{}

	mu      sync.Mutex
	screen  *screen.Screen
	printed bytes.Buffer
}

// StartTerminal starts a program, which ends with the test. Nothing reads its output yet.
func StartTerminal(t T, cmd *exec.Cmd, cols, rows int) *Terminal {
	t.Helper()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
	Must(t, err)
	term := &Terminal{Cmd: cmd, TTY: tty, t: t, ended: make(chan struct{}), screen: screen.New(cols, rows, 0)}
	t.Cleanup(term.Close)
	return term
}

// Watch draws the output from here on. It answers no query, since a viewer passes none on.
func (term *Terminal) Watch() *Terminal { return term.draw(io.Discard) }

// Host is Watch for an agent that has the terminal to itself, and needs its answers.
func (term *Terminal) Host() *Terminal { return term.draw(term.TTY) }

func (term *Terminal) draw(replies io.Writer) *Terminal {
	go func() {
		defer close(term.ended)
		buffer := make([]byte, 32<<10)
		for n, err := term.TTY.Read(buffer); err == nil; n, err = term.TTY.Read(buffer) {
			term.mu.Lock()
			term.printed.Write(buffer[:n])
			term.screen.Write(buffer[:n])
			_, _ = replies.Write(term.screen.Replies())
			term.mu.Unlock()
		}
	}()
	return term
}

// Printed is all the output so far, with its escape sequences.
func (term *Terminal) Printed() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.printed.String()
}

// Prints waits for text in the output.
func (term *Terminal) Prints(text string) {
	term.t.Helper()
	if !Within(func() bool { return strings.Contains(term.Printed(), text) }) {
		term.t.Fatalf("%q never appeared in %q", text, term.Printed())
	}
}

// Text is the screen.
func (term *Terminal) Text() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.String()
}

// Frame returns the output that draws the present screen.
func (term *Terminal) Frame() []byte {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.Snapshot(0)
}

// Status is the state that the program last reported of itself.
func (term *Terminal) Status() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.Status().State
}

// Shows finds words on the screen, however they are wrapped or boxed.
func (term *Terminal) Shows(words string) bool { return Displays(term.Text(), words) }

// Displays finds words in the text of a screen, however they are wrapped or boxed.
func Displays(text, words string) bool { return strings.Contains(bare(text), bare(words)) }

func bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || '─' <= r && r <= '▟' {
			return -1
		}
		return r
	}, text)
}

// Press sends keys.
func (term *Terminal) Press(keys string) {
	term.t.Helper()
	_, err := term.TTY.WriteString(keys)
	Must(term.t, err)
}

// Type sends text key by key. Any goroutine may call it: a terminal that has gone shows in what the model hears.
func (term *Terminal) Type(text string, pace time.Duration) {
	for _, key := range text {
		_, _ = term.TTY.WriteString(string(key))
		time.Sleep(pace)
	}
}

// Resize changes the width.
func (term *Terminal) Resize(cols int) {
	term.t.Helper()
	term.mu.Lock()
	_, rows := term.screen.Size()
	term.mu.Unlock()
	term.ResizeTo(cols, rows)
}

// ResizeTo changes the height too.
func (term *Terminal) ResizeTo(cols, rows int) {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.screen.Resize(cols, rows)
	Must(term.t, pty.Setsize(term.TTY, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}))
}

// Exits waits for a watched program to end with code, and returns all that it printed.
func (term *Terminal) Exits(code int) string {
	term.t.Helper()
	_ = term.Cmd.Wait()
	<-term.ended
	if got := term.Cmd.ProcessState.ExitCode(); got != code {
		term.t.Fatalf("exit code %d, want %d, after %q", got, code, term.Printed())
	}
	return term.Printed()
}

// Close ends the program.
func (term *Terminal) Close() {
	_ = term.Cmd.Process.Kill()
	_ = term.Cmd.Wait()
	term.TTY.Close()
}
