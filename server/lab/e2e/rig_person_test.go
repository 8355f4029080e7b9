package e2e

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/creack/pty"

	"wilco/protocol"
)

// Keys, as a terminal sends them.
const (
	enter     = "\r"
	esc       = "\x1b"
	backspace = "\x7f"
	tab       = "\t"
	end       = "\x1b[F"
	f5        = "\x1b[15~"
	ctrlC     = "\x03"
	ctrlG     = "\x07"
	ctrlY     = "\x19"
)

func paste(text string) string {
	return "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
}

// attach sits the person at a new terminal that runs `wilco attach`.
func (a *agent) attach() {
	a.t.Helper()
	viewer := a.w.command(context.Background(), nil, "attach", a.name)
	terminal, err := pty.StartWithSize(viewer, &pty.Winsize{Cols: 100, Rows: 30})
	must(a.t, err)
	a.t.Cleanup(func() {
		_ = viewer.Process.Kill()
		_ = viewer.Wait()
		terminal.Close()
	})
	// The first output is the snapshot, and by then the terminal is raw.
	_, err = terminal.Read(make([]byte, 1))
	must(a.t, err)
	go func() { _, _ = io.Copy(io.Discard, terminal) }()
	a.keyboard = terminal
}

// resize changes the width of the person's terminal, and waits until a real agent's has followed.
func (a *agent) resize(cols uint16) {
	a.t.Helper()
	a.press("")
	must(a.t, pty.Setsize(a.keyboard, &pty.Winsize{Cols: cols, Rows: 30}))
	theirs, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/0", a.pane().PID), os.O_RDONLY|syscall.O_NOCTTY, 0)
	must(a.t, err)
	defer theirs.Close()
	eventually(a.t, "the agent's terminal to be resized", func() bool {
		size, err := pty.GetsizeFull(theirs)
		return err == nil && size.Cols == cols
	})
}

// press sends keys from the person's terminal.
func (a *agent) press(keys string) {
	a.t.Helper()
	if a.keyboard == nil {
		a.attach()
	}
	_, err := a.keyboard.WriteString(keys)
	must(a.t, err)
}

// drafts types a line, and leaves it unsent.
func (a *agent) drafts(line string) {
	a.t.Helper()
	a.press(line)
	a.shows(line)
	a.until("to have a draft", func(p protocol.Pane) bool { return p.Draft })
}

// enters submits a line. It is pasted, because Codex takes an Enter after a burst of keys for a line break.
func (a *agent) enters(line string) {
	a.t.Helper()
	a.press(paste(line))
	a.shows(line)
	a.press(enter)
}

// runInTerminal is run for a verb that needs a terminal. All its output is in stdout.
func (w *window) runInTerminal(env []string, args ...string) outcome {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	cmd := w.command(ctx, env, args...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 100, Rows: 30})
	must(w.t, err)
	defer terminal.Close()
	output, _ := io.ReadAll(terminal)
	_ = cmd.Wait()
	return outcome{stdout: string(output), code: cmd.ProcessState.ExitCode()}
}
