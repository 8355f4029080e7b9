package engine

import (
	"errors"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// retryPause is how long a failed write waits to be tried again.
const retryPause = 2 * time.Second

// disk is what has happened but is not stored yet.
type disk struct {
	unsaved      Write
	unsavedPanes []*pane
	// unsavedTasks are numbers, since an update puts a new task in the place of the old.
	unsavedTasks []int64
	// fault is why the last write failed. Until one succeeds, every message is held.
	fault   error
	retryAt time.Time
}

// commit stores a change that has not been made yet. If it fails, the change must not be made.
func (e *Engine) commit(write Write) error {
	_, err := ask[any](e, write)
	if err != nil && !e.asking() {
		e.retryAt = e.now.Add(retryPause)
		e.setFault(err)
	}
	return failed("Nothing was changed", err)
}

// find asks the store to look something up.
func find[A any](e *Engine, question Question) (A, error) {
	value, err := ask[A](e, question)
	return value, failed("That cannot be looked up", err)
}

// failed is the refusal for an error of the disk's.
func failed(outcome string, err error) error {
	if err == nil || errors.Is(err, errAsked) {
		return err
	}
	return protocol.Errorf(protocol.CodeStorage, "%s, because %v.", outcome, err)
}

func (e *Engine) setFault(err error) {
	changed := (err == nil) != (e.fault == nil)
	if e.fault = err; changed {
		e.windowChanged()
	}
}

// keep has a pane's record stored with the next flush.
func (e *Engine) keep(p *pane) { e.unsavedPanes = include(e.unsavedPanes, p) }

func (e *Engine) mustFlush(clock *core.Clock) bool {
	if e.fault != nil {
		return !clock.Before(e.retryAt)
	}
	return len(e.unsaved.Messages)+len(e.unsavedPanes)+len(e.unsavedTasks) > 0
}

// flush stores what has already happened. No event or effect leaves before it has been tried.
type flush struct{}

func (flush) apply(e *Engine) {
	write := e.unsaved
	for _, p := range e.unsavedPanes {
		write.Panes = append(write.Panes, p.Pane)
	}
	for _, seq := range e.unsavedTasks {
		if task := e.tasks[seq]; task != nil {
			write.Tasks = append(write.Tasks, task)
		}
	}
	if e.fault != nil {
		write.Paused = &e.paused // There may be nothing else to try the disk with.
	}
	if e.commit(write) == nil {
		e.saved = append(e.saved, write.Messages...)
		e.unsaved, e.unsavedPanes, e.unsavedTasks = Write{}, nil, nil
		e.setFault(nil)
	}
}
