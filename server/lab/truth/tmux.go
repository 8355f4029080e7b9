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

	"wilco/server/lab"
	"wilco/server/lab/sandbox"
	"wilco/server/lab/stub"
)

const (
	// A careful script waits for its text to show, and then some more. Otherwise Codex and Gemini submit nothing.
	forEcho, afterEcho = 3 * time.Second, 500 * time.Millisecond
	// tmuxRunes keeps a command under the 16 KB that tmux allows.
	tmuxRunes = 3000

	tmuxConfig = `set -g escape-time 0
set -g default-terminal tmux-256color
set -g remain-on-exit on
`
)

// tmux is the baseline: send-keys, a wait, Enter. It reports nothing and asks for nothing.
type tmux struct {
	lab.Tmux
	// program has several words, so that tmux starts it with no shell.
	program, resume []string
}

func startTmux(m *lab.Machine, agent sandbox.Agent) (courier, *stub.Model) {
	project, habits := filepath.Join(m.Scratch, projectFolder), lab.HabitsOf[agent.Name]
	lab.Must(m.T, os.Mkdir(project, 0o700))
	account := m.NewAccount(project, agent)
	t := tmux{m.Tmux(tmuxConfig, project, account.Env...), append([]string{"env", agent.Name}, habits.Asking...), habits.Resume}
	t.Output(append([]string{"new-session", "-d", "-x", fmt.Sprint(usualCols), "-y", fmt.Sprint(usualRows)}, t.program...)...)
	return t, account.Model
}

func (t tmux) restart() {
	t.Output(slices.Concat([]string{"respawn-pane", "-k"}, t.program, t.resume)...)
}

func (t tmux) viewer() *exec.Cmd { return t.Command(context.Background(), "attach") }

func (t tmux) send(mark, body string, _ manner) bool {
	for part := range slices.Chunk([]rune(body), tmuxRunes) {
		text := string(part)
		if rest, ends := strings.CutSuffix(text, ";"); ends {
			text = rest + `\;` // Or tmux takes it for the end of the command.
		}
		t.Output("send-keys", "-l", "--", text)
	}
	for end := time.Now().Add(forEcho); time.Now().Before(end) && !t.echoes(mark, body); {
		time.Sleep(afterEcho / 5)
	}
	time.Sleep(afterEcho)
	t.Output("send-keys", "Enter")
	return true
}

// echoes reports that the pane shows a body from its mark to its end.
func (t tmux) echoes(mark, body string) bool {
	_, rest, _ := strings.Cut(body, mark)
	return lab.Displays(t.Output("capture-pane", "-p"), mark+rest)
}

func (tmux) claimed(string) time.Time { return time.Time{} }
func (tmux) promises(string) bool     { return false }
func (tmux) click(bool) string        { return "" }
func (tmux) account(time.Time) string { return "" }
