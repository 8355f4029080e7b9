package client

import (
	"context"
	"os"
	"time"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/holder"
)

// hookTimeout is the longest that a frozen holder can hold up an agent.
const hookTimeout = 500 * time.Millisecond

// Hook passes an agent's hook payload to its holder, which keeps it if there is no server.
// It waits for no answer and reports no failure: lost evidence must never disturb the agent.
func Hook(socket, token string, payload []byte) {
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	_ = holder.PassHook(ctx, socket, protocol.HookParams{Token: token, Payload: payload, Ancestors: ancestors()})
}

func ancestors() (line []protocol.Process) {
	// An agent is known by how its command begins, and the rest may be a whole prompt.
	const words, wordBytes = 6, 1024
	for _, p := range pty.Ancestors(os.Getppid()) {
		argv := p.Argv[:min(len(p.Argv), words)]
		for i, word := range argv {
			argv[i] = word[:min(len(word), wordBytes)]
		}
		line = append(line, protocol.Process{PID: p.PID, Group: p.Group, Argv: argv})
	}
	return line
}
