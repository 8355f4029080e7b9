package evidence

import (
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

const (
	// commandTime is how long after Enter a slash command may take to put another screen up, or to end the agent.
	commandTime = 5 * time.Second
	// redrawTime is how long a composer may be out of sight in an ordinary redraw.
	redrawTime = 300 * time.Millisecond
)

// enteredCommand returns a slash command that had its Enter shortly before a given time, and has not been seen to leave the composer.
// No record names a command, so one that takes the composer away has only that to show for it.
func (a *Agent) enteredCommand(before time.Time) *Message {
	m := a.latest
	if m == nil || !m.command || !m.InComposer() || m.touched && !a.input.Entered || before.Sub(m.enteredAt) >= commandTime {
		return nil
	}
	return m
}

// reviewCommand takes the screen that has followed a command's Enter for its result, unless a turn could have put it there.
func (a *Agent) reviewCommand(clock *core.Clock) {
	if a.view.Composer.Visible || a.view.Activity == protocol.ActivityExited || a.view.Dialog == Permission || a.view.Dialog == Question {
		return
	}
	if m := a.enteredCommand(a.hiddenAt); m != nil && !clock.Before(a.hiddenAt.Add(redrawTime)) {
		a.place(clock.Now, m, absent)
	}
}

// EnteringCommand notes that a slash command gets its Enter.
func (a *Agent) EnteringCommand(now time.Time, command string) {
	if name, _, _ := strings.Cut(command, " "); slices.Contains(a.traits.NewConversation, core.Fold(name)) {
		a.movingSince = now
	}
}

// Moving reports a new conversation that a command has asked for and that has yet to begin. A prompt would be lost with the old one.
func (a *Agent) Moving(clock *core.Clock, timeout time.Duration) bool {
	return clock.Before(a.movingSince.Add(timeout))
}

// Quit notes that the agent is leaving of its own accord, as a command may have told it to. [Agent.Exited] follows.
func (a *Agent) Quit(now time.Time) {
	if m := a.enteredCommand(now); m != nil {
		a.place(now, m, absent)
	}
}
