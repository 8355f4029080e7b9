package engine

import (
	"cmp"
	"slices"
	"time"

	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
)

// admit takes new messages through the guards, which everything that a pane can put before
// a model has to pass, and numbers them. An earlier copy stands in for one that repeats it.
func (e *Engine) admit(force bool, messages ...*mailbox.Message) (receipts []receipt, _ error) {
	var fresh, carried []*mailbox.Message
	var runs []RunID
	for _, m := range messages {
		q := cmp.Or(e.queueOf(m.To), new(queue))
		if earlier := q.Duplicate(m); earlier != nil && !force && !m.Owed() {
			receipts = append(receipts, receipt{earlier, true})
			continue
		}
		if err := e.inReach(m.To.Machine()); err != nil {
			return nil, err
		}
		if err := q.Check(e.now, &e.settings, m); err != nil {
			return nil, err
		}
		switch p := q.pane; {
		case p == nil || p.resumable() || m.Owed():
		case p.running():
			runs, carried = append(runs, p.run), append(carried, m)
		case e.now.Sub(p.goneAt) >= e.settings.Holds.Gone.Duration:
			return nil, core.WrongState("%s has exited. Resume it first, with `wilco restart %[1]s`.", p.Name)
		}
		if cause := e.paneWithID(m.Cause); cause != nil && !m.Deferred {
			m.Hops = e.hops(cause, e.now)
		}
		receipts, fresh = append(receipts, receipt{Message: m}), append(fresh, m)
	}
	if err := e.number(fresh...); err != nil {
		return nil, err
	}
	_, err := ask[any](e, Carries{Runs: runs, Messages: carried})
	return receipts, err
}

// number gives new messages their places, and ids where they have none.
func (e *Engine) number(messages ...*mailbox.Message) error {
	wanted := NewIDs{Count: len(messages), Letters: core.IDLetters}
	if slices.ContainsFunc(messages, (*mailbox.Message).ToMachine) {
		wanted.Letters, wanted.Mark = core.MachineIDLetters, core.MachineMark(e.machines.Self)
	}
	ids, err := find[[]string](e, wanted)
	for i, id := range ids {
		messages[i].Number(e.now, cmp.Or(messages[i].ID, id), e.lastMessage+int64(i)+1)
	}
	return err
}

// accept stores new messages along with write, and only then queues them.
func (e *Engine) accept(write Write, receipts ...receipt) error {
	var fresh []*mailbox.Message
	for _, r := range receipts {
		if !r.duplicate {
			fresh = append(fresh, r.Message)
		}
	}
	write.Messages, write.Bodies = append(write.Messages, fresh...), append(write.Bodies, fresh...)
	if err := e.commit(write); err != nil {
		return err
	}
	for _, task := range write.Tasks {
		e.adoptTask(task)
	}
	for _, m := range fresh {
		e.adopt(m)
	}
	return nil
}

func (e *Engine) adopt(m *mailbox.Message) {
	e.lastMessage = m.Seq
	q := e.open(m)
	if q.Count(e.settings.Guards, m); m.From.IsPerson() { // That is their next prompt.
		q.GoOn(e.now)
	}
	if cause := e.paneWithID(m.Cause); cause != nil && m.ToMachine() {
		cause.Told(m)
	}
	e.noteReply(m)
	m.Mark(mailbox.News)
}

func (e *Engine) hops(cause *pane, sent time.Time) int {
	return cause.Hops(sent, e.settings.Guards, cause.evidence.Traits().RecordsTools)
}

// recountHops is for a pane whose turn has used a tool. The record of that may come after what the turn sent.
func (e *Engine) recountHops(cause *pane) {
	for _, m := range e.messages {
		if m.Queued() && m.Hops > 1 && m.Cause == cause.ID && e.hops(cause, m.CreatedAt) == 1 {
			m.Hops = 1
			m.Mark(mailbox.Unsaved)
			e.open(m)
		}
	}
}
