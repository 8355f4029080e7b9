package engine

import (
	"cmp"
	"errors"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/remote"
)

// retryPause is how long a failed write waits to be tried again.
const retryPause = 2 * time.Second

// disk is what has happened but is not stored yet.
type disk struct {
	unsaved      Write
	unsavedPanes []*pane
	// fault is why the last write failed. Until one succeeds, every message is held.
	fault   error
	retryAt time.Time
}

// Stored is what the last server left.
type Stored struct {
	Paused                bool
	LastMessage, LastTask int64
	// Panes are the listed ones, and the closed ones that have a draft.
	Panes []Pane
	// Messages are the open ones.
	Messages []*mailbox.Message
}

// New takes up a window where its last server left it. The first Apply settles what that was in the middle of.
func New(now time.Time, workspace string, configured Configured, stored Stored) *Engine {
	e := &Engine{
		workspace: workspace, now: now, messages: map[string]*mailbox.Message{},
		paused: stored.Paused, lastMessage: stored.LastMessage, lastTask: stored.LastTask,
	}
	e.exchange = remote.New(&e.settings.Link)
	configured.apply(e)
	for _, record := range stored.Panes {
		e.addPane(record).goneAt = record.EndedAt
	}
	for _, m := range stored.Messages {
		p := e.open(m).pane
		// One that was being typed may or may not have arrived, so it counts as sent.
		if p != nil && (m.Status == protocol.StatusDelivering || m.Status == protocol.StatusSent && m.Turn == nil) {
			m.Status = protocol.StatusSent
			p.evidence.Restore(now, m.ID, "", m.Delivery)
		}
	}
	for _, p := range e.panes {
		e.then(recovery{pane: p})
	}
	return e
}

// recovery has the transcript of a pane of an earlier server say what became of the messages that were typed.
type recovery struct {
	pane *pane
	env  []string
}

func (r recovery) apply(e *Engine) {
	p, traits := r.pane, evidence.Traits{Title: r.pane.Name}
	var typed []string
	for _, m := range p.Messages {
		if p.evidence.Message(m.ID) != nil {
			typed = append(typed, m.ID)
		}
	}
	facts, _ := ask[[]evidence.Fact](e, Recover{Pane: p.Pane, Env: r.env, IDs: typed})
	if e.asking() {
		return
	}
	if agent, err := e.agentNamed(cmp.Or(p.Front, p.Agent)); err == nil {
		traits = agent.Traits
	}
	e.follow(p, traits)
	for _, id := range typed {
		m := e.messages[id]
		p.evidence.Restore(e.now, id, m.Envelope(), m.Delivery)
	}
	e.hear(p, facts)
	e.exited(p)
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
	return len(e.unsaved.Messages)+len(e.unsavedPanes) > 0
}

// flush stores what has already happened. No event or effect leaves before it has been tried.
type flush struct{}

func (flush) apply(e *Engine) {
	write := e.unsaved
	for _, p := range e.unsavedPanes {
		write.Panes = append(write.Panes, p.Pane)
	}
	if e.fault != nil {
		write.Paused = &e.paused // There may be nothing else to try the disk with.
	}
	if e.commit(write) == nil {
		e.saved = append(e.saved, write.Messages...)
		e.unsaved, e.unsavedPanes = Write{}, nil
		e.setFault(nil)
	}
}
