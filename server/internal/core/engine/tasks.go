package engine

import (
	"cmp"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

// taskFor returns a copy of the task that a caller means, with the heirs of any closed panes in it.
func (e *Engine) taskFor(id string) (*tasks.Task, error) {
	stored, err := find[*tasks.Task](e, FindTask{Seq: tasks.Seq(id)})
	switch {
	case err != nil:
		return nil, err
	case stored == nil && e.lastTask == 0:
		return nil, core.NotFound("There is no task %q, and none at all yet. Create one first.", id)
	case stored == nil:
		var ids []string
		for seq := e.lastTask; seq > 0 && len(ids) < core.MaxListed; seq-- {
			ids = append(ids, (&tasks.Task{Seq: seq}).ID())
		}
		return nil, core.NotFound("There is no task %q. The latest tasks are: %s.", id, core.Listed(ids))
	}
	task := *stored
	task.Creator, task.Assignee = e.current(task.Creator, ""), e.current(task.Assignee, "")
	return &task, nil
}

func (e *Engine) getTask(_ core.Party, params protocol.IDParams) (protocol.Task, error) {
	task, err := e.taskFor(params.ID)
	if err != nil {
		return protocol.Task{}, err
	}
	m, err := e.message(task.Message)
	return task.Describe(m), err
}

func (e *Engine) listTasks(_ core.Party, params protocol.TaskListParams) (protocol.TaskPage, error) {
	listing, err := find[Listing](e, ListTasks{Page: e.page(params.PageParams), OnlyOpen: params.Open})
	page := protocol.TaskPage{Tasks: []protocol.Task{}, Next: listing.Next}
	for i, task := range listing.Tasks {
		page.Tasks = append(page.Tasks, task.Describe(e.latest(listing.Messages[i])))
	}
	return page, err
}

func (e *Engine) createTask(from core.Party, params protocol.TaskCreateParams) (later[protocol.Task], error) {
	assignee, err := e.assignee(params.Assign)
	if err != nil {
		return nil, err
	}
	task, err := tasks.New(e.now, from, assignee, params, e.settings.Limits.BodyBytes)
	if err != nil {
		return nil, err
	}
	task.Seq = e.lastTask + 1
	return e.saveTask(from, task, params.Assign != "")
}

func (e *Engine) updateTask(from core.Party, params protocol.TaskUpdateParams) (later[protocol.Task], error) {
	was, err := e.taskFor(params.ID)
	if err != nil {
		return nil, err
	}
	assignee, err := e.assignee(params.Assign)
	if err != nil {
		return nil, err
	}
	task, err := was.Updated(e.now, from, assignee, params)
	if err != nil {
		return nil, err
	}
	result, err := e.saveTask(from, task, params.Assign != "")
	if earlier := e.messages[was.Message]; err == nil && earlier != nil {
		e.then(assignmentChanged{earlier})
	}
	return result, err
}

func (e *Engine) assignee(ref string) (core.Party, error) {
	if ref == "" {
		return core.Party{}, nil
	}
	p, err := e.paneFor(ref)
	if err != nil {
		return core.Party{}, err
	}
	return p.party(), nil
}

// saveTask stores a task together with the messages that its last update sends.
// A pane that takes a task itself needs none, and nor does a task that is over.
func (e *Engine) saveTask(by core.Party, task *tasks.Task, assigned bool) (later[protocol.Task], error) {
	var messages []*mailbox.Message
	if assigned = assigned && task.Open() && !task.Assignee.Is(by); assigned {
		messages = append(messages, &mailbox.Message{From: by, Cause: by.Pane, To: task.Assignee, Body: task.Assignment(), Task: task.ID()})
	}
	write := Write{Tasks: []*tasks.Task{task}}
	notice, waiting := e.tellCreator(by, task)
	if waiting != nil {
		write.Messages, write.Bodies = []*mailbox.Message{notice}, []*mailbox.Message{notice}
	} else if notice != nil {
		messages = append(messages, notice)
	}
	m, unread := e.message(task.Message)
	receipts, err := e.admit(false, messages...)
	if err = cmp.Or(unread, err); err != nil {
		return nil, err
	}
	if assigned {
		m, task.Message = receipts[0].Message, receipts[0].ID
	}
	if err := e.accept(write, receipts...); err != nil {
		return nil, err
	}
	if waiting != nil {
		*waiting = *notice
		e.open(waiting)
	}
	e.lastTask = max(e.lastTask, task.Seq)
	e.newTasks = append(e.newTasks, taskAndMessage{task, m})
	return func(*core.Clock) (protocol.Task, error) {
		if assigned && m.Status == protocol.StatusDelivering {
			return protocol.Task{}, errNotYet
		}
		return task.Describe(e.latest(m)), nil
	}, nil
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
	} else if news {
		notice = &mailbox.Message{From: core.Wilco, Cause: by.Pane, To: creator, Notice: protocol.NoticeTask, Body: body, Task: task.ID()}
	}
	return notice, waiting
}

// outdated says why a message that assigns a task should no longer go in. It is empty for any other message.
func (e *Engine) outdated(m *mailbox.Message) string {
	if m.Task == "" || m.Notice != "" {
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
	if task.Message == m.ID {
		e.newTasks = include(e.newTasks, taskAndMessage{task, m})
	}
}

// recall stops a message that is no longer wanted, as far as it can. One that has been pasted stays where it is.
func (e *Engine) recall(m *mailbox.Message, why string) {
	m.Recalled = why
	m.Mark(mailbox.Unsaved)
	if e.open(m).pane.typist.Recall(m); m.Queued() {
		m.Withdraw(e.now, why)
	}
}
