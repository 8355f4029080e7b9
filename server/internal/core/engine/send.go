package engine

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

// reportWait is how long a send waits for another window's first report, which may be a refusal.
const reportWait = time.Second

// A receipt is the message that answers a send.
type receipt struct {
	*mailbox.Message
	duplicate bool
}

func (e *Engine) send(from core.Party, params protocol.SendParams) (later[protocol.Message], error) {
	m, parent, err := e.compose(from, params)
	if err != nil {
		return nil, err
	}
	if core.Fold(params.To) == "" && parent != nil {
		m.To, err = e.otherParty(from, parent)
	} else {
		m.To, err = e.address(from, params.To)
	}
	receipts, err := e.sendOnce(params, m, []core.Party{m.To}, err)
	if err == nil && parent != nil && from == core.Person {
		e.markRead(parent)
	}
	return e.firstState(receipts), err
}

// broadcast sends to every running agent but the caller, or to none if one is refused.
func (e *Engine) broadcast(from core.Party, params protocol.SendParams) (later[[]protocol.Message], error) {
	m, _, err := e.compose(from, params)
	if err != nil {
		return nil, err
	}
	var targets []core.Party
	for _, p := range e.otherAgents(from) {
		targets = append(targets, p.party())
	}
	if params.To = protocol.All; len(targets) == 0 {
		err = core.NotFound("There is no other agent to send to. Start one with `wilco spawn AGENT`.")
	}
	receipts, err := e.sendOnce(params, m, targets, err)
	return e.firstStates(receipts), err
}

// command queues a slash command like a message. With no header before it, anything else would be the person's own prompt.
func (e *Engine) command(from core.Party, params protocol.CommandParams) (later[protocol.Message], error) {
	p, err := e.paneFor(params.Pane)
	if err != nil {
		return nil, err
	}
	line := strings.TrimSpace(core.Clean(params.Command))
	if !slashCommand.MatchString(line) {
		return nil, core.Invalid("A command is one line that begins with / and its name, as in /compact. Send other text with `wilco send`.")
	}
	m := &mailbox.Message{From: from, Body: line, Command: true}
	receipts, err := e.sendOnce(protocol.SendParams{}, m, []core.Party{p.party()}, nil)
	return e.firstState(receipts), err
}

var slashCommand = regexp.MustCompile(`^/[^\s/\p{Cc}]+( \P{Cc}*)?$`)

// compose returns a new message with no target yet, and the message that it replies to.
func (e *Engine) compose(from core.Party, params protocol.SendParams) (m, parent *mailbox.Message, err error) {
	m = &mailbox.Message{From: from, Cause: from.Pane, Body: core.Clean(params.Body), NoSubmit: params.NoSubmit, Now: params.Now, NoAnswer: params.NoAnswer}
	if params.ReplyTo == "" {
		return m, nil, nil
	}
	if parent, err = e.messageFor(params.ReplyTo); err == nil {
		m.ReplyTo, m.Thread = parent.ID, cmp.Or(parent.Thread, parent.ID)
	}
	return m, parent, err
}

// sendOnce queues a copy of a message for each target, unless the sender's key has been used
// before. Unreachable is why there is no such target, in spite of which a retry is answered.
func (e *Engine) sendOnce(params protocol.SendParams, m *mailbox.Message, targets []core.Party, unreachable error) ([]receipt, error) {
	if unreachable != nil {
		targets = nil
	}
	key, earlier, err := e.retried(params, m, targets)
	if earlier != nil || err != nil {
		return earlier, err
	}
	if unreachable != nil {
		return nil, unreachable
	}
	var copies []*mailbox.Message
	for _, m.To = range targets {
		copies = append(copies, new(*m))
	}
	receipts, err := e.admit(params.Force, copies...)
	if err != nil {
		return nil, err
	}
	if key != nil {
		for _, r := range receipts {
			key.Messages = append(key.Messages, r.ID)
		}
	}
	return receipts, e.accept(Write{Key: key}, receipts...)
}

func (e *Engine) resend(from core.Party, params protocol.IDParams) (later[protocol.Message], error) {
	old, err := e.ownMessage(from, params.ID, "resend")
	if err != nil {
		return nil, err
	}
	if why := e.outdated(old); why != "" {
		return nil, core.WrongState("%s To send it again, assign it with `wilco task update %s --assign PANE`.", why, old.Task)
	}
	m, err := old.Copy()
	if err == nil {
		m.To, err = e.reach(m.To, from.Pane)
	}
	if err != nil {
		return nil, err
	}
	receipts, err := e.admit(false, m)
	if err != nil {
		return nil, err
	}
	var write Write
	if m.Assigns() {
		task, err := e.taskFor(m.Task)
		if err != nil {
			return nil, err
		}
		task.Message, task.Told, write.Tasks = receipts[0].ID, tasks.Told{At: e.now}, []*tasks.Task{task}
	}
	if err := e.accept(write, receipts...); err != nil {
		return nil, err
	}
	old.Resent = true
	old.Revise(e.now)
	e.open(old)
	return e.firstState(receipts), nil
}

// firstStates waits until each message is held or has its first delivery state.
func (e *Engine) firstStates(receipts []receipt) later[[]protocol.Message] {
	reportBy := e.now.Add(reportWait)
	return func(clock *core.Clock) (messages []protocol.Message, _ error) {
		for _, r := range receipts {
			if r.Status == protocol.StatusDelivering || r.Outbound() && r.Link.Reported == 0 && r.Wait.Hold != protocol.HoldAway && !r.duplicate && clock.Before(reportBy) {
				return nil, errNotYet
			}
		}
		for i, r := range receipts {
			messages = append(messages, r.Describe())
			messages[i].Duplicate = r.duplicate
		}
		return messages, nil
	}
}

func (e *Engine) firstState(receipts []receipt) later[protocol.Message] {
	all := e.firstStates(receipts)
	return func(clock *core.Clock) (protocol.Message, error) {
		messages, err := all(clock)
		if err != nil {
			return protocol.Message{}, err
		}
		return messages[0], nil
	}
}
