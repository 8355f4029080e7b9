package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

// quotedLetters bounds an agent's error in a notice.
const quotedLetters = 300

// watchTasks tells the creators of a pane's tasks when it has stopped getting on with them.
func (e *Engine) watchTasks(p *pane) {
	if len(p.tasks) == 0 || p.takingUp || p.ending != nil || e.leaving {
		return
	}
	stall, what, since := p.stopped()
	for _, t := range p.tasks {
		told := t.Told
		if told.Pane != stall {
			told.Pane = ""
		}
		if prompted := p.evidence.PromptedAt(); told.Turn == tasks.Failed && prompted.After(told.At) {
			told = told.With("", prompted)
		}
		e.setTold(t, told)
	}
	switch {
	case stall == tasks.Ended:
		e.tellStalled(p, stall, what, func(t *tasks.Task) bool { return !p.Stopped || e.isAtWork(t.Creator) })
	case stall == tasks.AtPrompt && !p.clock.Before(since.Add(e.settings.Guards.StillBlocked.Duration)):
		what = fmt.Sprintf("has been stopped for %s, %s", core.Spoken(e.now.Sub(since)), what)
		e.tellStalled(p, stall, what, func(t *tasks.Task) bool {
			m := e.messages[t.Message]
			return m == nil || !m.Queued() || m.Noticed == "" // Otherwise a still-held notice has said so.
		})
	case stall == "":
		if turn := p.evidence.LastTurn(); turn.Outcome == protocol.OutcomeError {
			e.tellFailed(p, turn)
		}
		e.tellIdle(p)
	}
}

// stopped returns the state in which a pane cannot work without a person, if it is in one, with words for that and its beginning.
func (p *pane) stopped() (_ tasks.Stall, what string, since time.Time) {
	switch shown, stuck := p.shown, p.In(protocol.NeedsEnter); {
	case p.Closed:
		return tasks.Ended, "was closed.", since
	case !p.running():
		return tasks.Ended, fmt.Sprintf("is no longer running (%s).", shown.Detail), since
	case p.evidence.Traits().Shell:
		return tasks.Ended, "has no agent in it, only its shell.", since
	case shown.Prompt != nil && !shown.NeedsSince.IsZero():
		return tasks.AtPrompt, fmt.Sprintf("at a prompt (%s).", shown.Detail), shown.NeedsSince
	case shown.Error != "" && shown.Activity == protocol.ActivityWorking:
		return tasks.AtPrompt, "by a request that goes on failing: " + core.Excerpt(shown.Error, quotedLetters), shown.NeedsSince
	case stuck != nil:
		return tasks.AtPrompt, fmt.Sprintf("with %s waiting for Enter.", stuck.ID), stuck.LastChange()
	case shown.Activity == protocol.ActivityUnknown:
		return tasks.AtPrompt, "or so it seems: Wilco cannot read its screen.", p.activitySince
	}
	return "", "", since
}

// isAtWork reports a running pane. No other creator needs telling of a pane that the person has stopped.
func (e *Engine) isAtWork(party core.Party) bool {
	p := e.paneWithID(party.Pane)
	return p != nil && p.running() && p.ending == nil
}

// hadItsTurn reports that nothing more is expected of a task's assignment.
func (e *Engine) hadItsTurn(t *tasks.Task) bool {
	m := e.messages[t.Message]
	return t.Expected() && (m == nil || m.Finished())
}

func (e *Engine) tellFailed(p *pane, turn protocol.Turn) {
	e.tellStalled(p, tasks.Failed, "had its turn end in an error"+quoted(turn), func(t *tasks.Task) bool {
		m := e.messages[t.Message]
		itsOwn := m != nil && m.Turn != nil && *m.Turn == turn && t.Told.Turn == ""
		return e.hadItsTurn(t) && (itsOwn || turn.EndedAt.After(t.Told.At))
	})
}

func quoted(turn protocol.Turn) string {
	if turn.Error == "" {
		return "."
	}
	return ": " + core.Excerpt(turn.Error, quotedLetters)
}

func (e *Engine) tellIdle(p *pane) {
	silent := func(t *tasks.Task) bool { return t.Awaited() && t.Told.Turn == "" && e.hadItsTurn(t) }
	if p.restedAt.IsZero() || p.shown.Typing || !slices.ContainsFunc(p.tasks, silent) || p.clock.Before(p.restedAt.Add(e.settings.Guards.StillIdle.Duration)) {
		return
	}
	for _, t := range e.tasks {
		if t.Creator.Pane == p.ID && t.Awaited() {
			return // It waits for work that it has handed on.
		}
	}
	e.tellStalled(p, tasks.Idle, "went idle, and has sent no reply.", silent)
}

// tellStalled sends one notice to each creator of those tasks of a pane to which a stall applies, and is news.
func (e *Engine) tellStalled(p *pane, stall tasks.Stall, what string, applies func(*tasks.Task) bool) {
	var stalled []*tasks.Task
	for _, t := range p.tasks {
		if t.Awaited() && !t.Told.Has(stall) && applies(t) {
			e.setTold(t, t.Told.With(stall, e.now))
			stalled = append(stalled, t)
		}
	}
	for _, group := range byCreator(stalled) {
		e.then(noticeDue{&mailbox.Message{
			From: core.Wilco, To: group[0].Creator, Notice: protocol.NoticeStalled, Body: tasks.Stalled(group, stall, what),
			Task: group[0].ID(), About: string(stall) + " " + p.ID, Cause: p.ID, Hops: e.hops(p, e.now), ForTask: true,
			Called: !group[0].Creator.IsPane() && !p.shown.NeedsSince.IsZero(), // The pane itself calls them.
		}})
	}
}

func byCreator(all []*tasks.Task) (groups [][]*tasks.Task) {
	for _, t := range all {
		if at := slices.IndexFunc(groups, func(group []*tasks.Task) bool { return group[0].Creator.Is(t.Creator) }); at >= 0 {
			groups[at] = append(groups[at], t)
		} else {
			groups = append(groups, []*tasks.Task{t})
		}
	}
	return groups
}

// stillStalled reports that a notice is true of some task of its target's.
func (e *Engine) stillStalled(notice *mailbox.Message) bool {
	stall, subject, _ := strings.Cut(notice.About, " ")
	for _, t := range e.tasks {
		if t.Creator.Is(notice.To) && (t.HeldUpBy(notice.About) || t.Assignee.Pane == subject && t.Told.Has(tasks.Stall(stall))) {
			return true
		}
	}
	return false
}

func (e *Engine) setTold(t *tasks.Task, told tasks.Told) {
	if t.Told != told {
		t.Told, e.unsavedTasks = told, include(e.unsavedTasks, t.Seq)
		e.touchParty(t.Creator) // A notice that waits there may be out of date.
		e.then(taskChanged{t.ID()})
	}
}

// tasksBetween returns the open tasks that a pane of this window has from a creator.
func (e *Engine) tasksBetween(assignee, creator core.Party) []*tasks.Task {
	p := e.paneWithID(assignee.Pane)
	if p == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.tasks), func(t *tasks.Task) bool { return !t.Creator.Is(creator) })
}

// noteReply is for a new message. One from an assignee leaves the next move to the creator of what it has begun.
func (e *Engine) noteReply(m *mailbox.Message) {
	for _, t := range e.tasksBetween(m.From, m.To) {
		if assignment := e.messages[t.Message]; t.Awaited() && (assignment == nil || !assignment.Queued() && !assignment.Is(protocol.QueuedBehind)) {
			e.setTold(t, t.Told.With(tasks.Known, e.now))
		}
	}
}

// noteNudge is for a started message. One from a creator has set the assignee going again.
func (e *Engine) noteNudge(m *mailbox.Message) {
	for _, t := range e.tasksBetween(m.To, m.From) {
		if started := m.StartedAt(); t.Told.Turn != "" && !started.Before(t.Told.At) {
			e.setTold(t, t.Told.With("", started))
		}
	}
}

// turnFailed follows the turn of a message that has ended in an error. Its pane may be at the next by now.
type turnFailed struct{ message *mailbox.Message }

func (f turnFailed) apply(e *Engine) {
	m := f.message
	if p := e.paneWithID(m.To.Pane); p != nil && p.running() {
		e.tellFailed(p, *m.Turn)
	}
	told := slices.ContainsFunc(e.tasksBetween(m.To, m.From), func(t *tasks.Task) bool {
		return t.Told.Turn == tasks.Failed && !t.Told.At.Before(m.StartedAt()) || t.Told.Pane == tasks.Ended
	})
	if !told {
		e.tellSender(m, protocol.NoticeTurn, "started, and that turn ended in an error"+quoted(*m.Turn)+"\nSend it a message to try again, or ask another agent.")
	}
}
