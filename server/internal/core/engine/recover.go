package engine

import (
	"cmp"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/remote"
	"wilco/server/internal/core/tasks"
)

// Stored is what the last server left.
type Stored struct {
	Paused                bool
	LastMessage, LastTask int64
	// Panes are the listed ones, and the closed ones that have a draft or can be brought back.
	Panes []Pane
	// Messages and Tasks are the open ones.
	Messages []*mailbox.Message
	Tasks    []*tasks.Task
}

// New takes up a window where its last server left it. The first Apply settles what that was in the middle of.
func New(now time.Time, workspace string, configured Configured, stored Stored) *Engine {
	e := &Engine{
		workspace: workspace, now: now, messages: map[string]*mailbox.Message{},
		paused: stored.Paused, lastMessage: stored.LastMessage, lastTask: stored.LastTask,
		tasks: map[int64]*tasks.Task{}, branches: map[string]string{}, machines: notJoined,
	}
	e.queues = []*queue{&e.person}
	e.exchange = remote.New(&e.settings.Link)
	configured.apply(e)
	for _, record := range stored.Panes {
		e.addPane(record).goneAt = record.EndedAt
	}
	for _, m := range stored.Messages {
		if p := e.open(m).pane; p != nil && m.Status == protocol.StatusSent && m.Turn == nil {
			p.evidence.Restore(now, m.ID, evidence.Text{}, m.Delivery)
		}
	}
	for _, task := range stored.Tasks {
		e.tasks[task.Seq] = task
	}
	e.dealTasks()
	for _, p := range e.panes {
		if p.Run != "" && p.EndedAt.IsZero() {
			e.beginTakingUp(p)
		} else {
			e.then(recovery{pane: p})
		}
	}
	return e
}

// unsettled returns the messages that an earlier server typed or was typing, and of which more may come.
func (p *pane) unsettled() (messages []*mailbox.Message, ids []string) {
	for _, m := range p.Messages {
		if _, taken := p.taken[m.ID]; !taken && (m.Status == protocol.StatusDelivering || p.evidence.Message(m.ID) != nil) {
			messages, ids = append(messages, m), append(ids, m.ID)
		}
	}
	return messages, ids
}

// recovery has the transcript of a run that has left no other trace say what became of the messages that were typed.
type recovery struct {
	pane *pane
	env  []string
}

func (r recovery) apply(e *Engine) {
	p, traits := r.pane, evidence.Traits{Title: r.pane.Name}
	typed, ids := p.unsettled()
	facts, _ := ask[[]evidence.Fact](e, Recover{Pane: p.Pane, Env: r.env, IDs: ids})
	if e.asking() {
		return
	}
	if agent, err := e.agentNamed(cmp.Or(p.Front, p.Agent)); err == nil {
		traits = agent.Traits
	}
	e.follow(p, traits)
	for _, m := range typed {
		if m.Pending() { // It may or may not have arrived, so it counts as sent.
			m.Status = protocol.StatusSent
		}
		p.evidence.Restore(e.now, m.ID, m.Text(m.Route, traits), m.Delivery)
	}
	e.hear(p, facts)
	e.exited(p)
}
