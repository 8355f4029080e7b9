package queue

import (
	"math"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
)

// send is one use of a sender's budget.
type send struct {
	from string
	at   time.Time
}

// chain is the run of agent-to-agent messages that last reached a pane.
type chain struct {
	hops int
	at   time.Time
	// worked reports that the agent has since used a tool that is not Wilco's.
	worked bool
}

// continuesChain reports that a message sent now follows too soon on the last, or with no work in between.
func (m *Machine) continuesChain(now time.Time, sender *target) bool {
	return now.Sub(sender.chain.at) <= m.settings.Guards.LoopGap.Duration || sender.traits.RecordsTools && !sender.chain.worked
}

// creditWork notes that a pane's turn has used a tool. The record of that may come after what the turn sent.
func (m *Machine) creditWork(now time.Time, sender *target) {
	sender.chain.worked = true
	for _, msg := range m.open {
		if msg.queued() && msg.Hops > 1 && msg.tellsSender() && msg.From == sender.name && !m.continuesChain(msg.CreatedAt, sender) {
			msg.Hops = 1
			m.follow(now, msg)
			m.save(msg)
		}
	}
}

// Duplicate returns an earlier copy of a new message that is still on its way, or nil.
func (m *Machine) Duplicate(msg *Message) *Message {
	t := m.targetOf(msg)
	if t == nil {
		return nil
	}
	body := strings.TrimSpace(Clean(msg.Body))
	return t.first(func(earlier *Message) bool {
		return earlier.onItsWay() && earlier.From == msg.From && strings.TrimSpace(earlier.Body) == body
	})
}

// Admit checks a new message against the guards and fills in its record. Nothing
// else changes: the driver stores it, and only then calls [Machine.Accept].
func (m *Machine) Admit(now time.Time, msg *Message) error {
	msg.Body = Clean(msg.Body)
	if err := m.checkSize(now, msg); err != nil {
		return err
	}
	if msg.fromAgent() && !msg.inbound() {
		if err := m.checkRate(now, msg); err != nil {
			return err
		}
		msg.Hops = 1
		if sender := m.target(msg.From); sender != nil && m.continuesChain(now, sender) {
			msg.Hops += sender.chain.hops
		}
	}
	m.number(now, msg)
	return nil
}

// Accept queues a message that was admitted and stored.
func (m *Machine) Accept(now time.Time, msg *Message) {
	t := m.follow(now, msg)
	if msg.fromAgent() {
		window := m.settings.Guards.RateWindow.Duration
		t.sends = slices.DeleteFunc(t.sends, func(s send) bool { return now.Sub(s.at) >= window })
		t.sends = append(t.sends, send{msg.From, now})
	}
	m.publish(msg)
}

// Restore takes back a stored message. One that was being typed may or may not
// have arrived, so it counts as sent, and is never typed again.
func (m *Machine) Restore(now time.Time, msg *Message) {
	typed := msg.Status == protocol.StatusDelivering || msg.Status == protocol.StatusSent && !msg.Finished() ||
		msg.Open && msg.is(protocol.Unknown, protocol.Idle)
	t := m.follow(now, msg)
	if typed && !msg.outbound() {
		msg.Status = protocol.StatusSent
		msg.trail = t.witness.Inherit(now, msg.ID, msg.envelope(), msg.Delivery)
	}
}

func (m *Machine) number(now time.Time, msg *Message) {
	m.seq++
	msg.Seq, msg.Rev, msg.CreatedAt, msg.Status, msg.Open = m.seq, 1, now, protocol.StatusQueued, true
	if msg.ID == "" {
		msg.ID = m.newID()
	}
	msg.log(now)
}

func (m *Machine) checkSize(now time.Time, msg *Message) error {
	limits, t := m.settings.Limits, m.targetOf(msg)
	switch {
	case strings.TrimSpace(msg.Body) == "":
		return protocol.Errorf(protocol.CodeInvalidParams, "The message is empty. Give it some text.")
	case len(msg.Body) > limits.BodyBytes:
		return protocol.Errorf(protocol.CodeLimit, "The message is %d bytes, over the limit of %d (limits.body_bytes). Put the text in a file and send its path.", len(msg.Body), limits.BodyBytes)
	case t == nil:
		return nil
	case t.count((*Message).pending) >= limits.PendingPerTarget:
		return protocol.Errorf(protocol.CodeLimit, "%s already has %d messages waiting, which is the limit (limits.pending_per_target). Wait, or withdraw some.", msg.To, limits.PendingPerTarget)
	case t.window == "" && !t.running() && !t.lost && now.Sub(t.goneAt) >= m.settings.Holds.Gone.Duration:
		return wrongState("%s has exited. Resume it first, with `wilco restart %s`.", t.name, t.name)
	}
	return t.checkPaste(msg)
}

// checkPaste refuses a message that the agent would not pass on as text, or not as just that.
func (t *target) checkPaste(msg *Message) error {
	if words := t.attachment(msg); words != "" {
		return protocol.Errorf(protocol.CodeInvalidParams,
			"%s would attach a file to the message, because %q names one. Write it with no @ or $ before it, inside a line of other words.", t.traits.Title, words)
	}
	limit := t.traits.MaxPaste
	if limit == 0 {
		return nil
	}
	// An agent may turn tabs into spaces before it counts.
	if size := len(strings.ReplaceAll(msg.envelope(), "\t", "    ")); size > limit {
		return protocol.Errorf(protocol.CodeLimit, "With its header the message is %d bytes, over the %d that %s takes as text. Put the text in a file and send its path.", size, limit, t.traits.Title)
	}
	return nil
}

func (t *target) attachment(msg *Message) string {
	if t.attaches == nil || !t.running() {
		return ""
	}
	return t.attaches(msg.envelope())
}

func (m *Machine) checkRate(now time.Time, msg *Message) error {
	guards, t := m.settings.Guards, m.targetOf(msg)
	if t == nil {
		return nil
	}
	spent := slices.DeleteFunc(slices.Clone(t.sends), func(s send) bool {
		return s.from != msg.From || now.Sub(s.at) >= guards.RateWindow.Duration
	})
	if len(spent) < guards.RateMessages {
		return nil
	}
	retry := spent[len(spent)-guards.RateMessages].at.Add(guards.RateWindow.Duration).Sub(now)
	return protocol.Errorf(protocol.CodeRateLimited, "%s has sent %s %d messages in %s, which is the limit (guards.rate_messages). Retry in %.0f s, with everything in one message.",
		msg.From, msg.To, len(spent), spoken(guards.RateWindow.Duration), math.Ceil(retry.Seconds()))
}

// passedOn notes that a message has reached the pane's agent, whose next one continues its chain.
func (t *target) passedOn(msg *Message) {
	if msg.Notice == "" {
		t.chain = chain{hops: msg.Hops, at: t.clock.Now}
	}
}
