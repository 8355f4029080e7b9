package engine

import (
	"slices"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/tasks"
)

// patience returns a test of whether a wait that begins now may go on.
func (e *Engine) patience(timeoutMS int64) func(*core.Clock) bool {
	deadline := e.now.Add(time.Duration(timeoutMS) * time.Millisecond)
	return func(clock *core.Clock) bool { return timeoutMS <= 0 || clock.Before(deadline) }
}

func (e *Engine) waitFor(_ core.Party, params protocol.WaitParams) (later[protocol.WaitResult], error) {
	if params.Until != protocol.UntilStarted && params.Until != protocol.UntilEnded {
		return nil, core.Invalid("There is no %q to wait for. Wait until %s or %s.", params.Until, protocol.UntilStarted, protocol.UntilEnded)
	}
	m, err := e.messageFor(params.ID)
	inTime := e.patience(params.TimeoutMS)
	return func(clock *core.Clock) (result protocol.WaitResult, _ error) {
		m = e.latest(m)
		result.Reached = m.Status == protocol.StatusRead || m.Started() && (params.Until == protocol.UntilStarted || m.Turn != nil)
		result.TimedOut = !result.Reached && m.Status != protocol.StatusFailed && m.Status != protocol.StatusWithdrawn
		if result.TimedOut && inTime(clock) {
			return result, errNotYet
		}
		result.Message = m.Describe()
		return result, nil
	}, err
}

func (e *Engine) waitForTasks(_ core.Party, params protocol.TaskWaitParams) (later[protocol.TaskWaitResult], error) {
	switch {
	case len(params.IDs) == 0:
		return nil, core.Invalid("There is nothing to wait for. Give the id of a task.")
	case len(params.IDs) > tasks.MaxAfter:
		return nil, core.OverLimit("That is %d tasks, over the limit of %d. Wait for them in parts.", len(params.IDs), tasks.MaxAfter)
	}
	var awaited []taskAndMessage
	for _, id := range params.IDs {
		t, err := e.taskWithMessage(id)
		if err != nil {
			return nil, err
		}
		awaited = append(awaited, t)
	}
	inTime := e.patience(params.TimeoutMS)
	return func(clock *core.Clock) (result protocol.TaskWaitResult, _ error) {
		open, givenUp := false, false
		for i := range awaited {
			t := &awaited[i]
			for _, changed := range e.newTasks {
				if changed.task.Seq == t.task.Seq {
					*t = changed
				}
			}
			open, givenUp = open || t.task.Open(), givenUp || t.task.GivenUp()
		}
		if result.Reached, result.TimedOut = !open && !givenUp, open && !givenUp; result.TimedOut && inTime(clock) {
			return result, errNotYet
		}
		for _, t := range awaited {
			result.Tasks = append(result.Tasks, t.task.Describe(e.latest(t.message)))
		}
		return result, nil
	}, nil
}

// A condition is a state that every pane has to be in, or else any one.
type condition struct {
	every bool
	holds func(*pane) bool
}

var conditions = map[protocol.Condition]condition{
	protocol.UntilIdle:    {true, func(p *pane) bool { return !p.restedAt.IsZero() }},
	protocol.UntilExited:  {true, func(p *pane) bool { return !p.running() && p.ending == nil }},
	protocol.UntilBlocked: {false, func(p *pane) bool { return p.shown.Activity == protocol.ActivityBlocked }},
	protocol.UntilNeedsMe: {false, func(p *pane) bool { return !p.shown.NeedsSince.IsZero() || p.shown.Stuck != "" || p.shown.Unread > 0 }},
}

// check reports whether the condition is met and, if not, whether it still can be. A pane that went with its server is resumed with the next.
func (c condition) check(panes []*pane) (met, possible bool) {
	holding, gone := 0, 0
	for _, p := range panes {
		if c.holds(p) {
			holding++
		} else if !p.running() && p.ending == nil && (!p.lost() || !p.Stopped) {
			gone++
		}
	}
	if c.every {
		return holding == len(panes), gone == 0
	}
	return holding > 0, gone < len(panes)
}

func (e *Engine) waitForPanes(from core.Party, params protocol.PaneWaitParams) (later[protocol.PaneWaitResult], error) {
	until, known := conditions[params.Until]
	if !known {
		return nil, core.Invalid("There is no %q to wait for. Wait until %s, %s, %s or %s.", params.Until,
			protocol.UntilIdle, protocol.UntilBlocked, protocol.UntilExited, protocol.UntilNeedsMe)
	}
	panes, err := e.awaitedPanes(from, params.Panes)
	inTime := e.patience(params.TimeoutMS)
	return func(clock *core.Clock) (result protocol.PaneWaitResult, _ error) {
		met, possible := until.check(panes)
		if result.Reached, result.TimedOut = met, !met && possible; result.TimedOut && inTime(clock) {
			return result, errNotYet
		}
		result.Panes = shownOf(panes)
		result.TurnFailed = met && params.Until == protocol.UntilIdle && slices.ContainsFunc(panes, func(p *pane) bool {
			outcome := p.evidence.LastTurn().Outcome
			return outcome == protocol.OutcomeError || outcome == protocol.OutcomeInterrupted
		})
		return result, nil
	}, err
}

// awaitedPanes takes one that was closed lately too, since that may have come before the wait.
func (e *Engine) awaitedPanes(from core.Party, refs []string) (panes []*pane, _ error) {
	for _, ref := range refs {
		if core.Fold(ref) == protocol.All {
			panes = append(panes, e.otherAgents(from)...)
			continue
		}
		p, err := e.paneOrClosed(ref)
		if err != nil {
			return nil, err
		}
		if p.ID == from.Pane {
			return nil, core.Invalid("You are %s, and a pane cannot wait for itself. Name another pane.", p.Name)
		}
		panes = include(panes, p)
	}
	if len(panes) == 0 {
		return nil, core.NotFound("There is no agent to wait for. Name a pane.")
	}
	return panes, nil
}
