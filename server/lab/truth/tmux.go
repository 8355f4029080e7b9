package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// A careful script waits for its text to show, and then some more. Otherwise Codex and Gemini submit nothing.
	forEcho, afterEcho = 3 * time.Second, 500 * time.Millisecond
	// tmuxRunes keeps a command under the 16 KB that tmux allows.
	tmuxRunes = 3000

	tmuxConfig = `set -g status off
set -g escape-time 0
set -g default-terminal tmux-256color
set -g remain-on-exit on
`
)

// tmux is the baseline: send-keys, a wait, Enter. It reports nothing and asks for nothing.
type tmux struct{ site }

func (t tmux) args(args ...string) []string {
	return append([]string{"-u", "-S", filepath.Join(t.dir, "tmux.sock"), "-f", filepath.Join(t.dir, "tmux.conf")}, args...)
}

func (t tmux) do(args ...string) error {
	_, err := t.output("", "tmux", t.args(args...)...)
	return err
}

// program has several words, so that tmux starts it with no shell.
func (t tmux) program() []string { return append([]string{"env", t.agent}, t.habits.args...) }

func (t tmux) start() error {
	if err := os.WriteFile(filepath.Join(t.dir, "tmux.conf"), []byte(tmuxConfig), 0o600); err != nil {
		return err
	}
	return t.do(append([]string{"new-session", "-d", "-x", fmt.Sprint(usualCols), "-y", fmt.Sprint(usualRows)}, t.program()...)...)
}

func (t tmux) restart() error {
	return t.do(slices.Concat([]string{"respawn-pane", "-k"}, t.program(), t.resume)...)
}

func (t tmux) viewer() *exec.Cmd { return t.command(context.Background(), "tmux", t.args("attach")...) }

func (t tmux) send(mark, body string, _ bool) error {
	for part := range slices.Chunk([]rune(body), tmuxRunes) {
		text := string(part)
		if rest, ends := strings.CutSuffix(text, ";"); ends {
			text = rest + `\;` // Or tmux takes it for the end of the command.
		}
		if err := t.do("send-keys", "-l", "--", text); err != nil {
			return err
		}
	}
	for end := time.Now().Add(forEcho); time.Now().Before(end) && !t.echoes(mark, body); {
		time.Sleep(afterEcho / 5)
	}
	time.Sleep(afterEcho)
	return t.do("send-keys", "Enter")
}

// echoes reports that the pane shows a body from its mark to its end.
func (t tmux) echoes(mark, body string) bool {
	shown, _ := t.output("", "tmux", t.args("capture-pane", "-p")...)
	_, rest, _ := strings.Cut(body, mark)
	return strings.Contains(bare(string(shown)), bare(mark+rest))
}

func (tmux) claimed(string) time.Time { return time.Time{} }
func (tmux) promises(string) bool     { return false }
func (tmux) click(bool) string        { return "" }
func (tmux) account(time.Time) string { return "" }
func (t tmux) stop()                  { _ = t.do("kill-server") }
