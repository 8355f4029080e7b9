package evidence

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// briefSetback is how long an agent may go on trying a request again before that is trouble.
const briefSetback = 5 * time.Second

// lastTurn follows the agent's latest turn, whoever began it.
type lastTurn struct {
	// open reports a prompt on record whose turn has not been seen to end, and worked a sight of the agent at work since its last rest.
	open, worked, replied bool
	heardAt               time.Time
	end                   protocol.Turn
	recorded              bool

	// failure is the last error of a request, and failingSince the time of the first in a row.
	failure      string
	failingSince time.Time
	// clearedAt is when the screen stopped showing it, as it does during each new attempt.
	clearedAt time.Time
}

func (t *lastTurn) fail(now time.Time, words string) {
	if t.failure == "" || !t.clearedAt.IsZero() && now.Sub(t.clearedAt) >= briefSetback {
		t.failingSince = now
	}
	t.failure, t.clearedAt = words, time.Time{}
}

func (a *Agent) hearOfTurn(now time.Time, fact Fact) {
	t := &a.last
	switch fact.Kind {
	case Taken, AnswerTaken:
		*t = lastTurn{open: true, worked: t.worked, heardAt: now}
		return
	case Replied:
		if t.recorded {
			t.end, t.recorded = protocol.Turn{}, false
		}
		t.replied, t.failure = true, ""
	case Failed:
		t.fail(now, fact.Text)
	case TurnEnded:
		if !a.outOfOrder(fact) {
			t.record(now, fact)
		}
		return
	default:
		return
	}
	if t.heardAt = now; t.open && a.view.Activity == protocol.ActivityIdle {
		a.restTurn(now) // It was over before the screen could show it.
	}
}

// record keeps an error, since an agent may write down a plain end too, before or after it.
func (t *lastTurn) record(now time.Time, fact Fact) {
	if t.open || t.end.EndedAt.IsZero() || !t.recorded && t.worked {
		t.end = protocol.Turn{EndedAt: now}
	}
	if t.end.Outcome != protocol.OutcomeError {
		t.end.Outcome = cmp.Or(fact.Outcome, protocol.OutcomeEnded)
	}
	if fact.Outcome == protocol.OutcomeError {
		t.end.Error = fact.Text
	}
	t.open, t.recorded = false, true
}

// seeTurn is for a view that has just replaced another.
func (a *Agent) seeTurn(now time.Time, before View) {
	t := &a.last
	if a.view.Error != "" {
		t.fail(now, a.view.Error)
	} else if before.Error != "" {
		t.clearedAt = now
	}
	switch activity := a.view.Activity; {
	case activity == protocol.ActivityWorking:
		t.worked = true
	case activity != protocol.ActivityIdle || before.Activity == activity:
	case t.worked && (t.open || a.input.Keys > 0 || len(a.messages) > 0): // Without those, it was at work on its own start.
		a.restTurn(now)
	case t.open && before.Activity == protocol.ActivityStarting: // It ended while there was no server.
		a.restTurn(t.heardAt)
	default:
		t.worked = false
	}
}

// restTurn ends the turn by the screen, unless its end is on record.
func (a *Agent) restTurn(at time.Time) {
	t := &a.last
	if t.open, t.worked = false, false; !t.recorded {
		t.end = protocol.Turn{EndedAt: at, Outcome: cmp.Or(a.view.Outcome, protocol.OutcomeEnded)}
	}
}

// LastTurn says how the agent's latest turn ended, with no reply. It is zero during a turn, and before the first.
func (a *Agent) LastTurn() protocol.Turn {
	t := &a.last
	if a.view.Activity == protocol.ActivityWorking || t.worked && !t.recorded {
		return protocol.Turn{}
	}
	turn := t.end
	// In a short pane, the line that tells of an error may be out of view.
	if turn.Outcome == protocol.OutcomeEnded && !t.recorded && !t.replied && t.failure != "" {
		turn.Outcome = protocol.OutcomeError
	}
	if turn.Outcome == protocol.OutcomeError {
		turn.Error = cmp.Or(turn.Error, t.failure, "Its turn ended in an error.")
	}
	return turn
}

// Trouble returns the agent's words for a turn that has failed, or for a request that goes on failing, and when that began.
func (a *Agent) Trouble(clock *core.Clock) (words string, since time.Time) {
	switch t := &a.last; {
	case a.view.Activity == protocol.ActivityBlocked && a.view.Error != "":
		return a.view.Error, t.failingSince
	case a.view.Activity != protocol.ActivityWorking:
		turn := a.LastTurn()
		return turn.Error, turn.EndedAt
	case t.failure == "" || t.recorded || clock.Before(t.failingSince.Add(briefSetback)):
	case t.clearedAt.IsZero() || clock.Before(t.clearedAt.Add(briefSetback)) && t.clearedAt.Sub(t.failingSince) >= briefSetback:
		return t.failure, t.failingSince
	}
	return "", time.Time{}
}

// Attended reports that the person's terminal has the keyboard, or that they have pressed a key since a time.
func (a *Agent) Attended(since time.Time) bool { return a.input.Watched || a.Keyed(since) }

// Keyed reports the second alone.
func (a *Agent) Keyed(since time.Time) bool { return a.input.LastKey.After(since) }

// WasReady reports that the agent has been seen to get past its start.
func (a *Agent) WasReady() bool { return a.wasReady }

// LastWords picks the lines of an agent's last screen that say most of why it ended.
func (a *Agent) LastWords(screen string) string {
	const most = 8
	if mistake, _, helps := strings.Cut(screen, "\nUsage: "); helps && !a.wasReady {
		screen = mistake
	}
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(screen)), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "    at ") // A frame of a stack trace.
	})
	return strings.TrimSpace(strings.Join(lines[max(0, len(lines)-most):], ""))
}
