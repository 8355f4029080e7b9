package client

import (
	"context"
	"iter"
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

// Listen stays with the holder as a listener, until ctx ends or the holder hangs up. It yields each line that it is written.
func Listen(ctx context.Context, socket, token string, payload []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		lines, err := holder.Listen(ctx, socket, protocol.HookParams{Token: token, Payload: payload, Ancestors: ancestors()})
		for err == nil {
			var line string
			if line, err = lines.ReadString('\n'); err == nil && !yield(line) {
				return
			}
		}
	}
}

// Enclosure returns the text that the last header typed into a token's pane points to.
func Enclosure(socket, token string) (mark string, parts []string, _ error) {
	enclosure, err := holder.Fetch(socket, token)
	return enclosure.Mark, enclosure.Parts, err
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
