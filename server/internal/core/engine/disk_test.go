package engine_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

// A disk is a model of the store. It keeps copies, so the engine gets back only what it wrote.
type disk struct {
	messages map[string]*mailbox.Message
	panes    map[string]engine.Pane
	tasks    map[int64]tasks.Task
	keys     []engine.Key
	paused   bool

	// firstTarget has the pane that each message was accepted for.
	firstTarget map[string]string
	failing     bool
	// written counts the messages in all writes.
	written int
}

func newDisk() *disk {
	return &disk{messages: map[string]*mailbox.Message{}, panes: map[string]engine.Pane{}, tasks: map[int64]tasks.Task{}, firstTarget: map[string]string{}}
}

// all returns what is stored, oldest first.
func (d *disk) all() []*mailbox.Message {
	return slices.SortedFunc(maps.Values(d.messages), mailbox.BySeq)
}

func (d *disk) load() engine.Stored {
	stored := engine.Stored{Paused: d.paused, LastTask: int64(len(d.tasks))}
	for _, m := range d.all() {
		if stored.LastMessage = m.Seq; m.Open {
			stored.Messages = append(stored.Messages, d.message(m.ID))
		}
	}
	for _, id := range inOrder(d.panes) {
		if p := d.panes[id]; !p.Closed || p.Draft != "" || !p.ClosedAt.IsZero() {
			stored.Panes = append(stored.Panes, p)
		}
	}
	for seq := range stored.LastTask {
		if task := d.task(seq + 1); task.Open() {
			stored.Tasks = append(stored.Tasks, task)
		}
	}
	return stored
}

func (d *disk) message(id string) *mailbox.Message {
	if d.messages[id] == nil {
		return nil
	}
	m := *d.messages[id]
	m.From, m.To = d.named(m.From), d.named(m.To)
	return &m
}

func (d *disk) task(seq int64) *tasks.Task {
	task, known := d.tasks[seq]
	if !known {
		return nil
	}
	task.Creator, task.Assignee = d.named(task.Creator), d.named(task.Assignee)
	return &task
}

func (d *disk) named(party core.Party) core.Party {
	if p, known := d.panes[party.Pane]; known {
		party.Name = p.Name
	}
	return party
}

func (d *disk) answer(question engine.Question) (any, error) {
	switch q := question.(type) {
	case engine.Write:
		return nil, d.write(q)
	case engine.FindMessage:
		return d.message(q.ID), nil
	case engine.FindTask:
		return d.task(q.Seq), nil
	case engine.FindKey:
		for _, key := range d.keys {
			if key.Key == q.Key && d.named(key.Sender).Name == q.Sender.Name {
				return &key, nil
			}
		}
		return nil, nil
	case engine.Erase:
		var result protocol.EraseResult
		for _, m := range d.messages {
			if q.Covers(m) {
				m.Erase()
				result.Messages++
			}
		}
		return result, nil
	case engine.Compact:
		return nil, nil
	}
	return nil, fmt.Errorf("the model has no answer to %T", question)
}

func (d *disk) write(write engine.Write) error {
	if d.failing {
		return errors.New("the disk is full")
	}
	for _, m := range write.Messages {
		stored := *m
		stored.TakeChanges()
		if earlier := d.messages[m.ID]; earlier != nil {
			stored.Body = earlier.Body
		} else {
			stored.Body, d.firstTarget[m.ID] = "", m.To.Pane
		}
		d.messages[m.ID] = &stored
		d.written++
	}
	for _, m := range write.Bodies {
		d.messages[m.ID].Body = m.Body
	}
	for _, p := range write.Panes {
		d.panes[p.ID] = p
	}
	for _, task := range write.Tasks {
		d.tasks[task.Seq] = *task
	}
	if write.Key != nil {
		d.keys = append(d.keys, *write.Key)
	}
	if write.Paused != nil {
		d.paused = *write.Paused
	}
	return nil
}
