package tasks

import (
	"fmt"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// A Stall is a reason why an assignee is not getting on with a task.
type Stall string

// The stalls. The first two are states of its pane, and the rest are ends of its turn.
const (
	Ended    Stall = "ended"
	AtPrompt Stall = "prompt"
	Failed   Stall = "failed"
	Idle     Stall = "idle"
	// Known is a rest that needs no notice: the assignee has replied, or the assignment has failed.
	Known Stall = "known"
)

// Told is what a task's creator knows of its assignee, so that it hears of each stall once.
type Told struct {
	// Pane is Ended or AtPrompt, for as long as that lasts.
	Pane Stall
	// Turn is Failed, Idle or Known, until the assignee is set going again. At is when that last changed.
	Turn Stall
	At   time.Time
}

// Has reports that a stall is among what has been told.
func (t Told) Has(stall Stall) bool { return t.Pane == stall || t.Turn == stall }

// With adds one, or for "" clears Turn.
func (t Told) With(stall Stall, at time.Time) Told {
	if stall == Ended || stall == AtPrompt {
		t.Pane = stall
	} else {
		t.Turn, t.At = stall, at
	}
	return t
}

// Awaited reports a task that has been handed to someone other than its creator.
func (t *Task) Awaited() bool {
	return t.Assignee.Pane != "" && !t.Assignee.Is(t.Creator) && t.Deferred == nil
}

// Expected reports that its assignee is meant to be at work on it.
func (t *Task) Expected() bool { return t.State != protocol.TaskBlocked }

// Stalled is the body of the notice for the creator of some tasks of one assignee. What continues a sentence that begins with that one's name.
func Stalled(stalled []*Task, stall Stall, what string) string {
	assignee, byPerson := stalled[0].Assignee.Name, !stalled[0].Creator.IsPane()
	var first string
	switch {
	case stall == Ended && byPerson:
		first = fmt.Sprintf("Resume it with `wilco restart %s`", assignee)
	case stall == Ended:
		first = "Ask the person to resume it"
	case stall == AtPrompt && byPerson:
		first = fmt.Sprintf("See to it with `wilco answer` or `wilco attach %s`", assignee)
	case stall == AtPrompt:
		first = "Only the person can see to that. Wait"
	case stall == Failed:
		first = "Send it a message to try again"
	default:
		first = "Send it a message, update the task if the work is done"
	}
	return fmt.Sprintf("%s %s\nStill open: %s.\n%s, or assign the work to another agent.", assignee, what, listed(stalled), first)
}

func listed(tasks []*Task) string {
	var names []string
	for _, t := range tasks {
		names = append(names, fmt.Sprintf("%s (%s)", t.ID(), t.Title))
	}
	return core.Listed(names)
}
