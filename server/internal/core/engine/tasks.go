package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/tasks"
)

// taskFor returns a copy of the task that a caller means, with the heirs of any closed panes in it.
func (e *Engine) taskFor(id string) (_ *tasks.Task, err error) {
	stored := e.tasks[tasks.Seq(id)]
	if stored == nil {
		stored, err = find[*tasks.Task](e, FindTask{Seq: tasks.Seq(id)})
	}
	switch {
	case err != nil:
		return nil, err
	case stored == nil && e.lastTask == 0:
		return nil, core.NotFound("There is no task %q, and none at all yet. Create one first.", id)
	case stored == nil:
		var ids []string
		for seq := e.lastTask; seq > 0 && len(ids) < core.MaxListed; seq-- {
			ids = append(ids, tasks.ID(seq))
		}
		return nil, core.NotFound("There is no task %q. The latest tasks are: %s.", id, core.Listed(ids))
	}
	task := *stored
	task.Creator, task.Assignee = e.current(task.Creator, ""), e.current(task.Assignee, "")
	return &task, nil
}

func (e *Engine) taskWithMessage(id string) (t taskAndMessage, err error) {
	if t.task, err = e.taskFor(id); err == nil {
		t.message, err = e.message(t.task.Message)
	}
	return t, err
}

// taskChanged tells subscribers of a change that was no update.
type taskChanged struct{ id string }

func (c taskChanged) apply(e *Engine) {
	if t, err := e.taskWithMessage(c.id); err == nil {
		e.newTasks = append(e.newTasks, t)
	}
}

// openTasks returns them oldest first.
func (e *Engine) openTasks() []*tasks.Task { return slices.SortedFunc(maps.Values(e.tasks), bySeq) }

func bySeq(a, b *tasks.Task) int { return cmp.Compare(a.Seq, b.Seq) }

// adoptTask puts a task that has been stored in the place of its earlier self.
func (e *Engine) adoptTask(task *tasks.Task) {
	e.lastTask = max(e.lastTask, task.Seq)
	if was := e.tasks[task.Seq]; was != nil {
		if p := e.paneWithID(was.Assignee.Pane); p != nil {
			p.tasks = slices.DeleteFunc(p.tasks, func(t *tasks.Task) bool { return t == was })
		}
		delete(e.tasks, task.Seq)
		e.touchParty(was.Creator) // A notice that waits there may be out of date.
	}
	if task.Open() {
		e.tasks[task.Seq] = task
		e.deal(task)
	}
}

// dealTasks gives each pane its tasks anew, after one has come or changed its name.
func (e *Engine) dealTasks() {
	for _, p := range e.panes {
		p.tasks = nil
	}
	for _, task := range e.openTasks() {
		task.Creator, task.Assignee = e.current(task.Creator, ""), e.current(task.Assignee, "")
		e.deal(task)
	}
}

func (e *Engine) deal(task *tasks.Task) {
	if p := e.paneWithID(task.Assignee.Pane); p != nil {
		at, _ := slices.BinarySearchFunc(p.tasks, task, bySeq)
		p.tasks = slices.Insert(p.tasks, at, task)
		e.touch(&p.queue)
	}
}

func (e *Engine) getTask(_ core.Party, params protocol.IDParams) (protocol.Task, error) {
	t, err := e.taskWithMessage(params.ID)
	if err != nil {
		return protocol.Task{}, err
	}
	return t.task.Describe(t.message), nil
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
	if task.After, err = e.prerequisites(task, params.After); err != nil {
		return nil, err
	}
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
	if err == nil {
		err = e.reorder(task, was.Open(), params.After)
	}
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
	switch machine, _ := e.cutMachine(ref); {
	case err == nil:
		return p.party(), nil
	case machine != "" || strings.Contains(ref, "/"):
		err = core.NotFound("A task is assigned only within its own window. Send %s a message instead.", ref)
	}
	return core.Party{}, err
}
