package queue_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"wilco/protocol"
	"wilco/server/internal/classify"
	"wilco/server/internal/queue"
)

// TestPromises throws random events at two windows. The model agents fail it at
// once if a key of ours reaches a draft, a dialog or a shell; the rest is checked
// after every event. A failure prints its seed, for -rapid.seed.
func TestPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := &chaos{world: newWorld(t), t: t, ran: map[seat][]*fakeAgent{}}
		for _, s := range seats {
			c.start(s)
		}
		for range rapid.IntRange(1, 150).Draw(t, "events") {
			c.event()
			c.settle()
			c.check()
		}
		c.clearEveryHold()
		c.check()
		for _, w := range c.windows {
			for _, msg := range w.messages() {
				if msg.Status == protocol.StatusQueued || msg.Status == protocol.StatusDelivering {
					t.Fatalf("%s in %s never moved: %s", msg.ID, w.name, msg.Describe().Summary)
				}
			}
		}
	})
}

type seat struct{ window, pane, kind string }

var seats = []seat{{"here", "a", "claude"}, {"here", "b", "codex"}, {"there", "c", "claude"}}

type chaos struct {
	*world
	t   *rapid.T
	ran map[seat][]*fakeAgent
	n   int
}

func (c *chaos) start(s seat) {
	a := &fakeAgent{traits: kinds[s.kind]}
	a.traits.EnterPause = 100 * time.Millisecond
	c.ran[s] = append(c.ran[s], a)
	c.window(s.window).start(s.pane, a)
}

func pick[T any](c *chaos, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(c.t, label)
}

func (c *chaos) event() {
	s := pick(c, "seat", seats...)
	w := c.window(s.window)
	a := w.agents[s.pane]
	switch kind := pick(c, "kind", "send", "wait", "agent", "send", "wait", "person", "action", "window"); {
	case kind == "send":
		c.send(w, s)
	case kind == "wait":
		c.pass(pick(c, "for", 100*time.Millisecond, 50*time.Millisecond, 2*time.Second, 5*time.Second, 61*time.Second, 3*time.Minute, 31*time.Minute))
	case kind == "action":
		c.action(w, s)
	case kind == "window":
		c.windowEvent(w, s)
	case a == nil:
		c.start(s)
	case kind == "agent":
		c.agentEvent(a)
	default:
		c.keystroke(a)
	}
}

func (c *chaos) send(w *window, from seat) {
	to := pick(c, "to", seats...)
	c.n++
	msg := &queue.Message{
		From: pick(c, "from", protocol.Person, from.pane), To: to.pane,
		Body: fmt.Sprintf("message %d%s", c.n, pick(c, "length", "", "\n2\n3\n4\n5")),
		Now:  pick(c, "now", false, false, true), NoSubmit: pick(c, "staged", false, false, false, false, true),
	}
	if to.window != from.window {
		msg.To = to.window + "/" + to.pane
	}
	_, _ = w.send(msg, false) // A refusal is as good as no event.
}

func (c *chaos) agentEvent(a *fakeAgent) {
	switch pick(c, "agent", "end turn", "permission", "question", "menu", "complete", "close dialog", "swallow", "slow hook") {
	case "end turn":
		a.endTurn(protocol.OutcomeEnded, "reply")
	case "permission":
		a.working, a.dialog, a.answer = true, classify.Permission, nil
	case "question":
		a.working, a.dialog = true, classify.Question
	case "menu":
		a.menu = true
	case "complete":
		a.completing = true
	case "close dialog":
		a.menu, a.completing, a.dialog, a.answer = false, false, "", nil
	case "swallow":
		a.swallow++
	case "slow hook":
		a.slowHook = !a.slowHook
		a.finishHook()
	}
	a.redrawn = true
}

func (c *chaos) keystroke(a *fakeAgent) {
	switch pick(c, "key", "text", "enter", "ctrl-c", "esc", "up") {
	case "text":
		a.key(c.now, false, func() { a.typed("draft") })
	case "enter":
		a.key(c.now, true, a.submit)
	case "ctrl-c":
		a.keyAtOnce(c.now, false, func() { a.composer = nil })
	case "esc":
		a.keyAtOnce(c.now, false, a.takeBack)
	case "up":
		a.key(c.now, false, a.recall)
	}
}

// action is a person's click. Most are refused, which is as good as no event.
func (c *chaos) action(w *window, s seat) {
	messages := w.messages()
	if len(messages) == 0 {
		return
	}
	msg := w.message(messages[len(messages)-1-rapid.IntRange(0, min(3, len(messages)-1)).Draw(c.t, "message")].ID)
	switch pick(c, "action", "withdraw", "submit", "discard", "set aside") {
	case "withdraw":
		_ = w.machine.Withdraw(c.now, msg)
	case "submit":
		_ = w.ask(msg.To, func() error { return w.machine.Submit(c.now, msg) })
	case "discard":
		_ = w.ask(msg.To, func() error { return w.machine.Discard(c.now, msg) })
	case "set aside":
		_ = w.setDraftAside(s.pane)
	}
}

func (c *chaos) windowEvent(w *window, s seat) {
	switch pick(c, "window", "lag", "pause", "exit", "crash", "crash soon", "cut", "slow", "mend") {
	case "lag":
		w.lagging = !w.lagging
	case "pause":
		w.pause(!w.paused)
	case "exit":
		if w.agents[s.pane] != nil {
			w.exit(s.pane)
		}
	case "crash":
		w.crash()
	case "crash soon":
		w.fuse = rapid.IntRange(1, 8).Draw(c.t, "effects")
	case "cut":
		c.cut = true
	case "slow":
		c.delaying = true
	case "mend":
		c.mend()
	}
}

// clearEveryHold does what a person would do about each hold, until nothing is left to go in.
func (c *chaos) clearEveryHold() {
	c.mend()
	for _, w := range c.windows {
		w.lagging, w.fuse = false, 0
		w.pause(false)
	}
	for round := 0; round < 200 && (round == 0 || c.window("here").machine.Pending() || c.window("there").machine.Pending()); round++ {
		for _, s := range seats {
			a := c.window(s.window).agents[s.pane]
			if a == nil {
				c.start(s)
				continue
			}
			a.swallow, a.slowHook, a.menu, a.completing, a.dialog, a.answer = 0, false, false, false, "", nil
			a.endTurn(protocol.OutcomeEnded, "reply")
			a.keyAtOnce(c.now, false, func() { a.composer = nil })
		}
		c.pass(15 * time.Second)
	}
}

func (c *chaos) check() {
	for _, s := range seats {
		w := c.window(s.window)
		var firstPastes, heard []string
		for _, a := range c.ran[s] {
			c.checkOrder(w, a.pasted)
			for _, id := range a.pasted {
				if hears(heard, id) {
					c.t.Fatalf("%s was typed again after the model had heard it", id)
				}
				if !slices.Contains(firstPastes, id) {
					firstPastes = append(firstPastes, id)
				}
			}
			heard = append(heard, a.heard...)
		}
		c.checkOrder(w, firstPastes)
		live := w.agents[s.pane]
		for _, w := range c.windows {
			for _, msg := range w.messages() {
				if msg.To == s.pane || msg.To == s.window+"/"+s.pane {
					c.checkReceipt(msg, live != nil && slices.Contains(live.pasted, msg.ID), hears(heard, msg.ID))
				}
			}
		}
	}
	for _, w := range c.windows {
		noticed := map[string]bool{}
		for _, msg := range w.messages() {
			if msg.About != "" && noticed[msg.About] {
				c.t.Fatalf("%s got a second still-held notice", msg.About)
			}
			noticed[msg.About] = true
		}
	}
}

func hears(prompts []string, id string) bool {
	return strings.Contains(strings.Join(prompts, "\n"), "id: "+id)
}

// checkOrder holds that nothing is among the pastes twice, and that what one window sent is typed in order.
func (c *chaos) checkOrder(w *window, pasted []string) {
	last := map[bool]string{}
	for _, id := range pasted {
		inbound := w.disk[id].Remote != nil
		if id <= last[inbound] {
			c.t.Fatalf("%s was typed after %s: %v", id, last[inbound], pasted)
		}
		last[inbound] = id
	}
}

// checkReceipt takes pasted for the agent that is running: what an earlier one had unheard is gone.
func (c *chaos) checkReceipt(msg *queue.Message, pasted, heard bool) {
	queuedHere := msg.Status == protocol.StatusQueued && (msg.Remote == nil || msg.Remote.Inbound)
	switch {
	case (pasted || heard) && (msg.Status == protocol.StatusWithdrawn || queuedHere):
		c.t.Fatalf("%s is %s, and was typed", msg.ID, msg.Status)
	case msg.Started() && !heard:
		c.t.Fatalf("%s is started, and the model never heard it", msg.ID)
	case msg.Status == protocol.StatusQueued && msg.Wait.Hold == "":
		c.t.Fatalf("%s waits for nothing that has a name", msg.ID)
	}
}
