package engine

import (
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

// prerequisites returns the tasks with some ids as they stand, unless one of them waits for task.
func (e *Engine) prerequisites(task *tasks.Task, ids []string) (after []tasks.Prerequisite, _ error) {
	if len(ids) > tasks.MaxAfter {
		return nil, core.OverLimit("That is %d tasks to wait for, over the limit of %d.", len(ids), tasks.MaxAfter)
	}
	visited := map[int64]bool{}
	for _, id := range ids {
		first, err := e.taskFor(id)
		if err != nil {
			return nil, err
		}
		circle, err := e.pathTo(task, first, visited)
		if err != nil {
			return nil, err
		}
		if circle != nil {
			return nil, core.Invalid("That would be a cycle, in which nothing starts: %s waits for %s.", task.ID(), strings.Join(circle, ", which waits for "))
		}
		after = include(after, tasks.Prerequisite{Seq: first.Seq, State: first.State})
	}
	return after, nil
}

// pathTo returns the ids by which one task waits for goal, both included, or nil if it does not.
func (e *Engine) pathTo(goal, from *tasks.Task, visited map[int64]bool) ([]string, error) {
	if from.Seq == goal.Seq {
		return []string{goal.ID()}, nil
	}
	if visited[from.Seq] || goal.Seq > e.lastTask { // Nothing waits for a new one.
		return nil, nil
	}
	visited[from.Seq] = true
	for _, id := range from.WaitsFor() {
		next, err := e.taskFor(id)
		if err != nil {
			return nil, err
		}
		if path, err := e.pathTo(goal, next, visited); path != nil || err != nil {
			return append([]string{from.ID()}, path...), err
		}
	}
	return nil, nil
}

// reorder gives an updated task its prerequisites: those with some ids or, for nil, the same.
// While it was closed, their states were not followed.
func (e *Engine) reorder(task *tasks.Task, wasOpen bool, ids []string) (err error) {
	if ids == nil && !wasOpen && task.Open() && task.Waits() {
		ids = task.Describe(nil).After
	}
	if ids == nil {
		return nil
	}
	if task.After, err = e.prerequisites(task, ids); err == nil && task.Waits() && task.Message != "" {
		return core.WrongState("%s has been handed out already, so it cannot wait for %s. Assign it again in the same update.", task.ID(), core.Listed(task.WaitsFor()))
	}
	return err
}

// followers returns the waiting tasks that a task's new state changes, as it leaves them.
func (e *Engine) followers(task *tasks.Task) (changed []*tasks.Task) {
	if task.Seq > e.lastTask {
		return nil
	}
	for _, t := range e.tasks {
		if next := t.Following(task); next != nil {
			changed = append(changed, next)
		}
	}
	slices.SortFunc(changed, bySeq)
	return changed
}

// tellHeldUp returns the notices for the creators of those followers, if the task has been given up.
func (e *Engine) tellHeldUp(by core.Party, task *tasks.Task, followers []*tasks.Task) (notices []*mailbox.Message) {
	if !task.GivenUp() {
		return nil
	}
	news := slices.DeleteFunc(slices.Clone(followers), func(t *tasks.Task) bool { return e.tasks[t.Seq].HeldUpBy(task.ID()) })
	for _, group := range byCreator(news) {
		if creator, err := e.reach(group[0].Creator, ""); err == nil {
			notices = append(notices, &mailbox.Message{
				From: core.Wilco, To: creator, Notice: protocol.NoticeStalled, Body: tasks.CannotStart(group, task),
				Task: group[0].ID(), About: task.ID(), Cause: by.Pane, ForTask: true, Called: !by.IsPane(),
			})
		}
	}
	return notices
}
