package engine

import (
	"cmp"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

// saveTask stores a task together with all that its last update sets off: its assignment,
// the notice for its creator, and whatever follows for the tasks that wait for it.
func (e *Engine) saveTask(by core.Party, task *tasks.Task, assigned bool) (later[protocol.Task], error) {
	if err := e.needRoomForTask(by, task, assigned); err != nil {
		return nil, err
	}
	followers := e.followers(task)
	write := Write{Tasks: append([]*tasks.Task{task}, followers...)}
	var messages []*mailbox.Message
	notice, waiting := e.tellCreator(by, task)
	if waiting != nil {
		write.Messages, write.Bodies = []*mailbox.Message{notice}, []*mailbox.Message{notice}
	} else if notice != nil {
		messages = append(messages, notice)
	}
	for _, t := range write.Tasks {
		if m := e.handOut(by, t, assigned && t == task); m != nil {
			messages = append(messages, m)
		}
	}
	m, unread := e.message(task.Message)
	receipts, err := e.admit(false, append(messages, e.tellHeldUp(by, task, followers)...)...)
	if err = cmp.Or(unread, err); err != nil {
		return nil, err
	}
	for _, t := range write.Tasks {
		if at := slices.IndexFunc(receipts, func(r receipt) bool { return r.Assigns() && r.Task == t.ID() }); at >= 0 {
			if t.Message = receipts[at].ID; t == task {
				m = receipts[at].Message
			}
		}
	}
	if err := e.accept(write, receipts...); err != nil {
		return nil, err
	}
	if waiting != nil {
		*waiting = *notice
		e.open(waiting)
	}
	e.newTasks = append(e.newTasks, taskAndMessage{task, m})
	for _, t := range followers {
		e.then(taskChanged{t.ID()})
	}
	return func(*core.Clock) (protocol.Task, error) {
		if assigned && m != nil && m.Status == protocol.StatusDelivering {
			return protocol.Task{}, errNotYet
		}
		return task.Describe(e.latest(m)), nil
	}, nil
}

// needRoomForTask stops a pane that hands out task after task, however slowly, while none gets done.
func (e *Engine) needRoomForTask(by core.Party, task *tasks.Task, assigned bool) error {
	limit, out := e.settings.Limits.OpenTasks, 0
	if !assigned || !task.Open() || !by.IsPane() || !task.Creator.IsPane() || len(e.tasks) < limit {
		return nil
	}
	for _, t := range e.tasks {
		if t.Creator.Is(task.Creator) && t.Assignee.Pane != "" && t.Seq != task.Seq {
			out++
		}
	}
	if out >= limit {
		return core.OverLimit("%s has %d tasks assigned and still open, which is the limit (limits.open_tasks). Wait for some to end, or cancel them.", task.Creator.Name, limit)
	}
	return nil
}

// handOut returns the assignment that is to be sent now, if any, and defers one that has to wait for other tasks.
// A pane that takes a task itself needs none unless it had to wait, and nor does a task that is over.
func (e *Engine) handOut(by core.Party, task *tasks.Task, assigned bool) *mailbox.Message {
	m := &mailbox.Message{From: by, Cause: by.Pane, To: task.Assignee, Body: task.Assignment(), Task: task.ID(), ForTask: true}
	switch deferred := task.Deferred; {
	case assigned && task.Waits():
		task.Deferred = &tasks.Deferral{By: by}
		if cause := e.paneWithID(by.Pane); cause != nil {
			task.Deferred.Hops = e.hops(cause, e.now)
		}
	case assigned:
		if task.Deferred = nil; task.Open() && !task.Assignee.Is(by) {
			return m
		}
	case deferred != nil && task.Open() && !task.Waits():
		task.Deferred, task.Told = nil, tasks.Told{At: e.now}
		m.From, m.Cause, m.Hops, m.Deferred = e.current(deferred.By, ""), deferred.By.Pane, deferred.Hops, true
		if m.From.Is(m.To) {
			m.From = core.Wilco
		}
		return m
	}
	return nil
}

// tellCreator returns the notice for an update by someone else, if it needs one. Where an
// earlier notice of the task is still waiting, the new one is to be its next revision.
func (e *Engine) tellCreator(by core.Party, task *tasks.Task) (notice, waiting *mailbox.Message) {
	creator, err := e.reach(task.Creator, "")
	if err != nil || creator.Is(by) {
		return nil, nil
	}
	body, news := task.Notice()
	if waiting = e.queueOf(creator).NoticeOf(task.ID()); waiting != nil {
		notice = new(*waiting)
		notice.Body = body
		notice.Revise(e.now)
	} else if news && (creator.IsPane() || task.State != protocol.TaskDone) { // The person's inbox is for what needs them.
		notice = &mailbox.Message{From: core.Wilco, Cause: by.Pane, To: creator, Notice: protocol.NoticeTask, Body: body, Task: task.ID(), ForTask: task.JustClosed()}
	}
	return notice, waiting
}

// outdated says why a message that assigns a task should no longer go in. It is empty for any other message.
func (e *Engine) outdated(m *mailbox.Message) string {
	if !m.Assigns() {
		return ""
	}
	task, err := e.taskFor(m.Task)
	if err != nil {
		return ""
	}
	return task.Outdated(e.current(m.To, ""))
}

// assignmentChanged follows each change to a message that assigns a task, or to its task.
type assignmentChanged struct{ message *mailbox.Message }

func (a assignmentChanged) apply(e *Engine) {
	m := a.message
	task, err := e.taskFor(m.Task)
	if err != nil {
		return
	}
	if why := task.Outdated(e.current(m.To, "")); why != "" && m.OnItsWay() && m.Recalled == "" {
		e.recall(m, why)
	}
	if task.Message != m.ID {
		return
	}
	if open := e.tasks[task.Seq]; open != nil && m.Status == protocol.StatusFailed && m.FromOwnPane() && m.From.Is(open.Creator) {
		e.setTold(open, open.Told.With(tasks.Known, m.LastChange())) // It has a notice of that.
	}
	e.newTasks = append(e.newTasks, taskAndMessage{task, m})
}

// recall stops a message that is no longer wanted, as far as it can. One that has been pasted stays where it is.
func (e *Engine) recall(m *mailbox.Message, why string) {
	m.Recalled = why
	m.Mark(mailbox.Unsaved)
	if e.open(m).pane.typist.Recall(m); m.Queued() {
		m.Withdraw(e.now, why)
	}
}
