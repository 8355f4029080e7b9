package lab

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"wilco/protocol"
)

// Beat comes between a person's separate keys. Several agents take a quicker Enter for a line break.
const Beat = 250 * time.Millisecond

// Attach sits the person at a new terminal that runs `wilco attach`.
func (a *Agent) Attach() {
	a.T.Helper()
	a.Terminal = StartTerminal(a.T, a.Viewer(), 100, 30)
	// The first output is the snapshot, and by then the terminal is raw.
	_, err := a.Terminal.TTY.Read(make([]byte, 1))
	Must(a.T, err)
	go func(tty *os.File) { _, _ = io.Copy(io.Discard, tty) }(a.Terminal.TTY)
}

// AttachAndWatch is Attach for a person who reads their own terminal, as they must while there is no server.
func (a *Agent) AttachAndWatch() {
	a.T.Helper()
	a.Terminal = StartTerminal(a.T, a.Viewer(), 100, 30).Watch()
	Eventually(a.T, "the pane's screen", func() bool { return a.Terminal.Printed() != "" })
}

// SeenWith waits for words on that terminal.
func (a *Agent) SeenWith(words string) {
	a.T.Helper()
	if !Within(func() bool { return a.Terminal.Shows(words) }) {
		a.T.Fatalf("the person never saw %q on:\n%s", words, a.Terminal.Text())
	}
}

// Viewer is the command that shows the pane.
func (a *Agent) Viewer() *exec.Cmd {
	return a.Window.CommandContext(context.Background(), "attach", a.Name)
}

// Resize changes the width of the person's terminal, and waits until a real agent's has followed.
func (a *Agent) Resize(cols int) {
	a.T.Helper()
	a.ResizeTo(cols, 30)
}

// ResizeTo changes its height too.
func (a *Agent) ResizeTo(cols, rows int) {
	a.T.Helper()
	a.Press("")
	a.Terminal.ResizeTo(cols, rows)
	theirs := a.ownTerminal()
	defer theirs.Close()
	Eventually(a.T, "the agent's terminal to be resized", func() bool {
		size, err := pty.GetsizeFull(theirs)
		return err == nil && int(size.Cols) == cols && int(size.Rows) == rows
	})
}

// Unread counts the bytes that wait in the agent's terminal for it to read.
func (a *Agent) Unread() int {
	a.T.Helper()
	const tiocinq = 0x541b // on Linux, which /proc needs too
	theirs := a.ownTerminal()
	defer theirs.Close()
	n, err := unix.IoctlGetInt(int(theirs.Fd()), tiocinq)
	Must(a.T, err)
	return n
}

// Draws writes to the agent's terminal, as the agent would.
func (a *Agent) Draws(output []byte) {
	a.T.Helper()
	theirs := a.ownTerminal()
	defer theirs.Close()
	_, err := theirs.Write(output)
	Must(a.T, err)
}

func (a *Agent) ownTerminal() *os.File {
	a.T.Helper()
	file, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/0", a.Pane().PID), os.O_RDWR|syscall.O_NOCTTY, 0)
	Must(a.T, err)
	return file
}

// Press sends keys from the person's terminal.
func (a *Agent) Press(keys string) {
	a.T.Helper()
	if a.Terminal == nil {
		a.Attach()
	}
	a.Terminal.Press(keys)
}

// Presses sends the keys of a habit, a beat apart.
func (a *Agent) Presses(keys []string) {
	a.T.Helper()
	for i, key := range keys {
		if i > 0 {
			time.Sleep(Beat)
		}
		a.Press(key)
	}
}

// Drafts types a line, and leaves it unsent.
func (a *Agent) Drafts(line string) {
	a.T.Helper()
	a.Press(line)
	a.Shows(line)
	a.Until("to have a draft", func(p protocol.Pane) bool { return p.Draft })
}

// Enters submits a line. It is pasted, because Codex takes an Enter after a burst of keys for a line break.
func (a *Agent) Enters(line string) {
	a.T.Helper()
	a.Press(Paste(line))
	a.Shows(line)
	a.Press(Enter)
}

// Submits is Enters for any agent: some take an Enter that closely follows a paste for a line break.
func (a *Agent) Submits(line string) {
	a.T.Helper()
	a.Press(Paste(line))
	a.Until("to have a draft", func(p protocol.Pane) bool { return p.Draft })
	Throughout(a.T, AWhile/2, "the line is unsent", func() bool { return a.Pane().Draft })
	a.Press(Enter)
	a.Until("to have taken the line", func(p protocol.Pane) bool { return !p.Draft })
}

// RunsCommand enters a slash command, with a space to close the list of completions.
func (a *Agent) RunsCommand(command string) {
	a.T.Helper()
	a.Press(Paste(command + " "))
	a.Shows(command)
	a.Until("to have the command", func(p protocol.Pane) bool { return p.Draft })
	if a.PasteWait > 0 {
		Throughout(a.T, AWhile/2, "the command is unsent", func() bool { return a.Pane().Draft })
	}
	a.Press(Enter)
}

// Approve answers a permission prompt. An agent ignores keys for a moment after it asks.
func (a *Agent) Approve(ran func() bool) {
	a.T.Helper()
	Throughout(a.T, AWhile, "the guarded command waits", func() bool { return !ran() })
	a.Presses(a.Allow)
	Eventually(a.T, "the approved command to run", ran)
}
