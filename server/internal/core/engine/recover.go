package engine

import (
	"cmp"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/remote"
)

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
