package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// The couriers.
const (
	viaWilco = "wilco"
	viaTmux  = "tmux"
)

// A courier runs one agent, and carries messages to it.
type courier interface {
	start() error
	// restart starts the agent again in the same conversation, and does not wait for it.
	restart() error
	// viewer is the command that shows the agent to the person.
	viewer() *exec.Cmd
	// send takes a message. An urgent one is not to wait for the end of a turn.
	send(mark, body string, urgent bool) error
	// claimed is when it first said that the agent had started on a message, if it has.
	claimed(mark string) time.Time
	// promises reports that, by its own account, there is more to come of a message.
	promises(mark string) bool
	// click presses one of the buttons with which it asks the person for help, and names it.
	// A draft is set aside only if the person has left it.
	click(draftLeft bool) string
	// account is its own story of the messages since a time.
	account(since time.Time) string
	stop()
}

// A site is where a courier runs an agent.
type site struct {
	agent string
	habits
	// dir is for the courier's own files.
	dir, project string
	env          []string
}

func (s site) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.project, s.env[:len(s.env):len(s.env)]
	return cmd
}

func (s site) output(input, program string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var complaint bytes.Buffer
	cmd := s.command(ctx, program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %.80q: %w: %s%s", program, args, err, out, &complaint)
	}
	return out, nil
}
