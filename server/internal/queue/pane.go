package queue

import (
	"reflect"
	"slices"
	"strings"

	"wilco/protocol"
)

// maxUnresolved bounds how many finished messages a pane keeps open for late evidence.
const maxUnresolved = 20

// PaneState is the part of a pane's description that follows from its screen and its messages.
type PaneState struct {
	Activity protocol.Activity
	Detail   string
	Draft    bool
	Typing   bool
	Delivery protocol.Delivery
	Rule     string
	Stuck    string
	Waiting  int
}

// Pane returns the state of a pane as of the last step.
func (m *Machine) Pane(name string) PaneState {
	if t := m.target(name); t != nil {
		return t.state
	}
	return PaneState{}
}

// reviewPane is the order of business for a pane of this window.
func (m *Machine) reviewPane(t *target) {
	t.witness.Review(&t.clock, m.settings.Injection.EvidenceTimeout.Duration)
	m.dropUndeliverable(t)
	if t.job != nil {
		t.job.run()
	}
	m.updateReceipts(t)
	if t.job == nil {
		m.startJob(t)
	}
	m.updateHolds(t)
	m.reportInbound(t)
	m.updateState(t)
	if t.ending && !t.written && !t.witness.Writing(&t.clock, m.settings.Injection.EvidenceTimeout.Duration) {
		t.written = true
		m.emit(Effect{Kind: Written, Pane: t.name})
	}
	if t.job == nil {
		m.release(t)
	}
	t.Fresh = false
}

// dropUndeliverable ends the queued messages that should no longer go in.
func (m *Machine) dropUndeliverable(t *target) {
	for _, msg := range t.messages {
		switch {
		case !msg.queued():
		case !t.running() && !t.lost && !m.mayReturn(t):
			m.fail(t, msg, protocol.ReasonPaneClosed, t.name+" was closed and did not return.")
		case m.staleNotice(msg):
			m.withdraw(t, msg, "Dropped: it was out of date before it could go in.")
		case m.deserted(t, msg):
			m.fail(t, msg, protocol.ReasonNoReport, "The window that sent it stopped answering.")
		}
	}
}

// startJob begins the next thing that Wilco has to do in the pane, if it is safe.
func (m *Machine) startJob(t *target) {
	t.stashed = t.stashed && (t.View.Composer.Stashed || !t.View.Composer.Visible)
	next := t.first(func(msg *Message) bool {
		return msg.queued() && m.ownHold(t, msg).Hold == "" && !m.staleNotice(msg)
	})
	owed := t.first(func(msg *Message) bool { return msg.owed })
	switch {
	case owed != nil && m.mayPayEnter(t, owed):
		m.newJob(t, owed).submit()
	case next != nil && m.hold(t, next, 0).Hold == "":
		if next.Notice != "" && t.attachment(next) != "" {
			next.Body = strings.NewReplacer("@", "＠", "$", "＄").Replace(next.Body) // Nobody is there to reword a notice.
		}
		// The agent in front, or its files, may be others than when the message was accepted.
		if err := t.checkPaste(next); err != nil {
			m.fail(t, next, protocol.ReasonRefused, err.Error())
			t.stale = true
		} else {
			m.newJob(t, next).deliver()
		}
	case t.stashed && t.canUnstash():
		m.newJob(t, nil).unstash()
	}
}

// mayPayEnter reports that an Enter which was withheld is safe now.
func (m *Machine) mayPayEnter(t *target, msg *Message) bool {
	return msg.is(protocol.NeedsEnter) && msg.trail.Alone() && t.View.Composer.Focused && t.submitKeys() != nil &&
		!t.blocked() && !t.ending && !m.paused && !t.expired(msg) && !m.justTyped(t)
}

func (m *Machine) updateHolds(t *target) {
	ahead := 0
	for _, msg := range t.messages {
		if msg.queued() {
			m.setWait(t, msg, m.hold(t, msg, ahead))
		}
		if msg.pending() && m.ownHold(t, msg).Hold == "" {
			ahead++
		}
	}
}

func (m *Machine) setWait(t *target, msg *Message, wait Wait) {
	if wait != msg.Wait {
		msg.Wait = wait
		m.changed(t.clock.Now, msg)
	}
}

// updateReceipts judges each message that has been typed, but for one that is still being typed.
func (m *Machine) updateReceipts(t *target) {
	unresolved := 0
	for _, msg := range slices.Backward(t.messages) {
		if msg.trail == nil || msg.pending() {
			continue
		}
		m.judge(t, msg)
		if msg.Finished() {
			unresolved++
			if msg.Turn != nil || unresolved > maxUnresolved {
				t.forget(msg)
			}
		}
	}
}

func (m *Machine) judge(t *target, msg *Message) {
	verdict := t.witness.Judge(&t.clock, m.settings.Injection.EvidenceTimeout.Duration, msg.trail)
	delivery := verdict.Delivery
	msg.owed = msg.owed && !msg.trail.Touched() && !msg.trail.Moved()
	// One that was given up on before may have been resent since.
	awaited := (msg.onItsWay() || msg.Status == protocol.StatusSent && msg.Delivery == nil) && !msg.Fetched()
	switch {
	case verdict.Gone && awaited && (verdict.Lost == "" || msg.pending() || msg.owed):
		m.requeue(t, msg)
		return
	case msg.Status == protocol.StatusFailed && delivery.State == protocol.Unknown:
		return // Only evidence corrects a failure.
	case verdict.Lost != "":
		m.fail(t, msg, verdict.Lost, delivery.Summary)
		return
	case awaited && !t.running() && delivery.State == protocol.Unknown:
		m.noticeUnknown(t.clock.Now, msg, delivery)
	case msg.owed && delivery.State == protocol.NeedsEnter:
		delivery.Summary += " Enter was held back, and follows once it is safe."
		delivery.Advice = "Answer any prompt in the terminal."
	case delivery.State == protocol.QueuedBehind && m.deep(delivery):
		delivery.Advice = adviceDeep
	}
	if msg.Status == protocol.StatusSent && msg.Turn == verdict.Turn && reflect.DeepEqual(msg.Delivery, &delivery) {
		return
	}
	msg.Status, msg.Reason, msg.Detail = protocol.StatusSent, "", ""
	msg.Delivery, msg.Rule = &delivery, verdict.Rule
	if verdict.Turn != nil && !slices.ContainsFunc(msg.Timeline, isStart) {
		msg.log(t.clock.Now) // A quick turn starts and ends in one step; the timeline shows both.
	}
	msg.Turn = verdict.Turn
	m.changed(t.clock.Now, msg)
}

func isStart(change protocol.Change) bool { return change.State == string(protocol.ReceivedAndStarted) }

func (m *Machine) deep(d protocol.Delivery) bool {
	depth := d.QueueDepthAtLeast
	if d.QueueDepth != nil {
		depth = *d.QueueDepth
	}
	return depth >= m.settings.Guards.DeepQueue
}

func (m *Machine) updateState(t *target) {
	stuck := t.stuck()
	pasting := t.job != nil && t.job.msg != nil && t.job.msg.pending() && t.job.msg.trail != nil
	state := PaneState{
		Activity: t.View.Activity,
		Detail:   string(t.View.Dialog),
		Draft:    t.View.Composer.Text != "" && !pasting,
		Typing:   t.running() && m.typing(t),
		Waiting:  t.count((*Message).pending),
	}
	if stuck != nil {
		state.Stuck = stuck.ID
	}
	arrived := t.first(func(msg *Message) bool { return msg.is(protocol.ReceivedNotStarted) }) != nil
	verdict := t.witness.Present(stuck != nil || m.abandonedDraft(t), arrived)
	state.Delivery, state.Rule = verdict.Delivery, verdict.Rule
	if state.Delivery.State == protocol.QueuedBehind && m.deep(state.Delivery) {
		state.Delivery.Advice = adviceDeep
	}
	if !reflect.DeepEqual(state, t.state) {
		t.state = state
		m.out.Panes = append(m.out.Panes, t.name)
	}
}

func (m *Machine) release(t *target) {
	if t.keysHeld {
		t.keysHeld = false
		m.emit(Effect{Kind: Release, Pane: t.name})
	}
}
