package lab

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
)

// Tmux is the baseline: a tmux server on a socket of its own.
type Tmux struct {
	t               T
	dir             string
	env, beforeVerb []string
}

// Tmux prepares one, whose programs start in dir with env on top of the person's environment.
func (m *Machine) Tmux(config, dir string, env ...string) Tmux {
	m.T.Helper()
	file := filepath.Join(m.Scratch, "tmux.conf")
	// Without the status line, a pane has the size of the terminal and an idle server has nothing to draw.
	WriteFile(m.T, file, "set -g status off\n"+config)
	tmux := Tmux{m.T, dir, append(m.Env(), env...), []string{"-u", "-S", filepath.Join(m.Scratch, "tmux.sock"), "-f", file}}
	m.T.Cleanup(func() { _ = tmux.Command(context.Background(), "kill-server").Run() })
	return tmux
}

// Command is a command for this server, which lasts until ctx ends.
func (x Tmux) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "tmux", slices.Concat(x.beforeVerb, args)...)
	cmd.Dir, cmd.Env = x.dir, x.env
	return cmd
}

// Output runs a command that has to succeed.
func (x Tmux) Output(args ...string) string {
	x.t.Helper()
	ctx, cancel := context.WithTimeout(x.t.Context(), Patience)
	defer cancel()
	return Output(x.t, x.Command(ctx, args...))
}
