package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/mailbox"
	"wilco/server/internal/core/tasks"
)

var (
	firstSeed = flag.Uint64("sim.from", 1, "the first seed of the simulation")
	seeds     = flag.Uint64("sim.seeds", 150, "how many seeds to play")
)

// TestSimulation throws random events at two windows, which for even seeds are on two machines: sends, keys, dialogs, closes and renames, a disk
// that fails, packets that are lost or repeated, and kills between any write and what follows from it.
// The model agents fail it at once if a key of ours reaches a draft, a dialog or a shell. The other
// promises are checked at each paste and after each event.
func TestSimulation(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		s := &simulation{T: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0))}
		s.play()
	}
}

type simulation struct {
	*testing.T
	*world
	seed   uint64
	random *rand.Rand
	story  []string
	slots  []slot
	// sends has the reply to each, which says that its message was accepted.
	sends map[*engine.Reply]*window
}

type slot struct{ window, pane, kind string }

var slots = []slot{{"here", "a", "claude"}, {"here", "b", "codex"}, {"there", "c", "modded"}}

func (s *simulation) Fatalf(format string, args ...any) {
	s.T.Fatalf("a promise is broken at -sim.from %d: %s\nafter:\n%s", s.seed, fmt.Sprintf(format, args...), strings.Join(s.story, "\n"))
}

func pick[T any](s *simulation, choices ...T) T {
	choice := choices[s.random.IntN(len(choices))]
	s.story[len(s.story)-1] += fmt.Sprint(" ", choice)
	return choice
}

func (s *simulation) play() {
	s.world, s.sends = newWorld(s), map[*engine.Reply]*window{}
	s.settings.Link.Heartbeat.Duration = 3 * time.Minute // Most of the run would otherwise be heartbeats.
	s.settings.Link.Away = s.settings.Link.NoReport
	s.slots = slices.Clone(slots)
	if s.seed%2 == 0 {
		s.slots[2].window = "tower:there"
		s.window("tower:there").skew = time.Duration(s.random.IntN(25)-12) * time.Hour
	}
	for _, at := range s.slots {
		s.start(at)
	}
	for range 150 {
		s.event()
	}
	s.story = append(s.story, "every hold is cleared")
	s.clearEveryHold()
	s.check()
	s.checkNothingIsLost()
}

func (s *simulation) start(at slot) {
	a := &fakeAgent{traits: kinds[at.kind]}
	a.traits.EnterPause = 100 * time.Millisecond
	_ = s.window(at.window).start(at.pane, at.kind, a) // Here and below, a refusal is as good as no event.
}

func (s *simulation) event() {
	s.story = append(s.story, s.now.Format("15:04:05.00"))
	at := pick(s, s.slots...)
	w := s.window(at.window)
	a := w.agent(at.pane)
	switch kind := pick(s, "send", "wait", "agent", "send", "wait", "person", "click", "window", "pane"); {
	case kind == "send":
		s.send(w, at)
	case kind == "wait":
		s.pass(pick(s, 100*time.Millisecond, 50*time.Millisecond, 2*time.Second, 5*time.Second, 61*time.Second, 3*time.Minute, 31*time.Minute))
	case kind == "click":
		s.click(w, at)
	case kind == "window":
		s.windowEvent(w)
	case a == nil || a.ended:
		s.start(at)
	case kind == "pane":
		s.paneEvent(w, at)
	case kind == "agent":
		s.agentEvent(a)
	default:
		s.keystroke(a)
	}
	s.settle()
	s.check()
}

func (s *simulation) send(w *window, from slot) {
	to := pick(s, s.slots...)
	address := s.window(to.window).name
	if machine := s.window(to.window).machine; machine != w.machine {
		address = machine + ":" + address
	}
	params := protocol.SendParams{
		To: address + "/" + to.pane, Body: fmt.Sprintf("message %d%s", len(s.sends), strings.Repeat("\nmore", pick(s, 0, 4))),
		Now: pick(s, false, false, true), NoSubmit: pick(s, false, false, false, false, true),
	}
	s.sends[begin(w, pick(s, protocol.Person, from.pane), protocol.MessageSend, params)] = w
}

func (s *simulation) agentEvent(a *fakeAgent) {
	switch pick(s, "end turn", "end turn", "permission", "question", "menu", "complete", "close dialog", "swallow", "race", "slow hook") {
	case "end turn":
		a.endTurn(pick(s, protocol.OutcomeEnded, protocol.OutcomeEnded, protocol.OutcomeError), "reply")
	case "permission":
		a.working, a.dialog, a.answer = true, "permission prompt", nil
	case "question":
		a.working, a.dialog = true, "question"
	case "menu":
		a.menu = true
	case "complete":
		a.completing = true
	case "close dialog":
		a.menu, a.completing, a.dialog, a.answer = false, false, "", nil
	case "swallow":
		a.swallow++
	case "race":
		dialog := pick(s, evidence.Permission, "")
		a.race = func() {
			if dialog != "" {
				a.working, a.dialog, a.answer = true, dialog, nil
			}
		}
	case "slow hook":
		a.slowHook = !a.slowHook
		a.finishHook()
	}
	a.redrawn = true
}

func (s *simulation) keystroke(a *fakeAgent) {
	switch pick(s, "text", "enter", "ctrl-c", "esc", "up") {
	case "text":
		a.key(s.now, false, func() { a.typed(fmt.Sprint("draft", len(s.story))) })
	case "enter":
		a.key(s.now, true, a.submit)
	case "ctrl-c":
		a.keyAtOnce(s.now, false, func() { a.composer = nil })
	case "esc":
		a.keyAtOnce(s.now, false, a.takeBack)
	case "up":
		a.key(s.now, false, a.recall)
	}
}

func (s *simulation) click(w *window, at slot) {
	messages := w.disk.all()
	if len(messages) == 0 {
		return
	}
	id := protocol.IDParams{ID: messages[max(0, len(messages)-pick(s, 1, 2, 3, 4))].ID}
	switch pick(s, "withdraw", "submit", "discard", "resend", "erase", "set aside") {
	case "withdraw":
		begin(w, "", protocol.MessageWithdraw, id)
	case "submit":
		begin(w, "", protocol.MessageSubmit, id)
	case "discard":
		begin(w, "", protocol.MessageDiscard, id)
	case "resend":
		s.sends[begin(w, "", protocol.MessageResend, id)] = w
	case "erase":
		begin(w, "", protocol.MessageErase, protocol.EraseParams{IDs: []string{id.ID}})
	case "set aside":
		begin(w, "", protocol.PaneSetDraftAside, protocol.PaneParams{Pane: at.pane})
	}
}

// paneEvent is what an agent may ask for, or the person in its place.
func (s *simulation) paneEvent(w *window, at slot) {
	caller, other := pick(s, protocol.Person, at.pane), pick(s, s.slots...).pane
	switch pick(s, "exit", "lose", "close", "restart", "rename", "inbox", "inbox", "assign", "update") {
	case "exit":
		w.exit(w.agent(at.pane))
	case "lose":
		w.lose(w.agent(at.pane))
	case "close":
		begin(w, caller, protocol.PaneClose, protocol.CloseParams{Pane: at.pane})
	case "restart":
		s.start(at)
	case "rename":
		if other != "c" && at.pane != "c" {
			begin(w, caller, protocol.PaneRename, protocol.RenameParams{Pane: at.pane, Name: other})
		}
	case "inbox":
		taken, _ := begin(w, at.pane, protocol.MessageInbox, protocol.InboxParams{Take: true}).Result.([]protocol.Message)
		outcome := pick(s, protocol.TakingRead, protocol.TakingLost, "silence")
		for _, m := range taken {
			if s.heard(m.ID) {
				s.Fatalf("%s was in the inbox after the model had heard it", m.ID)
			}
			if outcome != protocol.TakingLost {
				s.read = append(s.read, m.ID)
			}
		}
		begin(w, at.pane, protocol.MessageTaken, protocol.Taken(taken, outcome))
	case "assign":
		after := pick(s, nil, []string{fmt.Sprint("t", len(w.disk.tasks))})
		begin(w, caller, protocol.TaskCreate, protocol.TaskCreateParams{Title: "Work", Assign: other, After: after})
	case "update":
		params := protocol.TaskUpdateParams{ID: fmt.Sprint("t", len(w.disk.tasks)-pick(s, 0, 1)), State: pick(s, protocol.TaskBlocked, protocol.TaskDone, protocol.TaskFailed)}
		begin(w, caller, protocol.TaskUpdate, params)
	}
}

func (s *simulation) windowEvent(w *window) {
	switch pick(s, "lag", "pause", "resume", "resume", "kill", "down", "reboot", "kill soon", "kill soon", "disk full", "cut", "away", "slow", "lossy", "mend", "mend") {
	case "lag":
		w.lagging = !w.lagging
	case "pause":
		begin(w, "", protocol.WindowPause, protocol.Empty{})
	case "resume":
		begin(w, "", protocol.WindowResume, protocol.Empty{})
	case "kill":
		w.crash()
	case "down":
		w.kill()
		s.whileDown(w)
		w.boot()
	case "reboot":
		w.reboot()
	case "kill soon":
		w.fuse = 1 + s.random.IntN(24)
	case "disk full":
		w.disk.failing = true
		for range 4 {
			s.event()
		}
		w.disk.failing = false
	case "cut":
		s.cut = true
	case "away":
		s.cut, s.awaySince = true, s.now
	case "slow":
		s.slow = true
	case "lossy":
		s.copies = func() int { return s.random.IntN(3) }
	case "mend":
		s.copies = func() int { return 1 }
		s.mend()
	}
}

// whileDown has agents and their people go on with no server.
func (s *simulation) whileDown(w *window) {
	for _, a := range w.running() {
		for range pick(s, 0, 1, 3) {
			s.now = s.now.Add(pick(s, 10*time.Millisecond, 2*time.Second))
			if pick(s, "agent", "person") == "agent" {
				s.agentEvent(a)
			} else {
				s.keystroke(a)
			}
		}
		if pick(s, false, false, false, true) {
			w.exit(a)
		}
	}
}

// clearEveryHold does what a person would do about each hold, until nothing is left to go in.
func (s *simulation) clearEveryHold() {
	for _, w := range s.windows {
		w.lagging, w.fuse, w.disk.failing = false, 0, false
		begin(w, "", protocol.WindowResume, protocol.Empty{})
	}
	s.copies = func() int { return 1 }
	s.mend()
	pending := func(w *window) bool { return slices.ContainsFunc(w.disk.all(), (*mailbox.Message).Pending) }
	for round := 0; round < 200 && (round == 0 || slices.ContainsFunc(s.windows, pending)); round++ {
		for _, at := range s.slots {
			a := s.window(at.window).agent(at.pane)
			if a == nil || a.ended {
				s.start(at)
				continue
			}
			a.race = nil
			a.swallow, a.slowHook, a.menu, a.completing, a.dialog, a.answer = 0, false, false, false, "", nil
			a.endTurn(protocol.OutcomeEnded, "reply")
			a.keyAtOnce(s.now, false, func() { a.composer = nil })
			s.releaseAll(s.window(at.window))
		}
		s.pass(15 * time.Second)
	}
}

func (s *simulation) releaseAll(w *window) {
	for _, m := range w.disk.all() {
		if m.Wait.Hold == protocol.HoldInterrupted && !m.Outbound() {
			begin(w, "", protocol.MessageRelease, protocol.IDParams{ID: m.ID})
		}
		if m.Wait.Hold == protocol.HoldUnread {
			begin(w, "", protocol.MessageTaken, protocol.TakenParams{IDs: []string{m.ID}, Outcome: protocol.TakingRead})
		}
	}
}

func (s *simulation) check() {
	for _, w := range s.windows {
		s.checkPastes(w)
		noticed := map[string]bool{}
		for _, m := range w.disk.messages {
			if m.Notice == protocol.NoticeStillHeld && noticed[m.About] {
				s.Fatalf("%s got a second still-held notice", m.About)
			}
			noticed[m.About] = true
		}
		for _, m := range w.told {
			s.checkReceipt(w, m)
		}
		for _, t := range w.disk.tasks {
			s.checkTask(w, t)
		}
	}
}

// checkPastes holds that nothing is typed twice into one run, and that a sender's messages keep their order.
func (s *simulation) checkPastes(w *window) {
	for _, a := range w.ran {
		last := map[string]string{}
		for _, id := range a.pasted {
			m := w.disk.messages[id]
			line := fmt.Sprint(m.From.Window, m.Notice, w.disk.firstTarget[id])
			if m.FromMachine() { // Each sender there has a rate of its own.
				line += m.From.Name
			}
			// An interrupt drops what was handed over, and sends what was typed after it.
			overtaken := m.Notice == protocol.NoticeTask || slices.Contains(a.gaveBack, id) && w.disk.messages[last[line]] != nil && w.disk.messages[last[line]].NoSubmit
			if overtaken && id < last[line] {
				continue
			}
			if id <= last[line] {
				s.Fatalf("%s was typed after %s, in %v: %v", id, last[line], a.pasted, m.Timeline)
			}
			last[line] = id
		}
	}
}

// checkTask holds that no crash comes between the end of one task and the handing out of the next.
func (s *simulation) checkTask(w *window, t tasks.Task) {
	due := !slices.ContainsFunc(t.After, func(first tasks.Prerequisite) bool { return w.disk.tasks[first.Seq].State != protocol.TaskDone })
	switch {
	case t.Open() && due && t.Deferred != nil:
		s.Fatalf("%s waits for tasks that are done", t.ID())
	case t.Waits() && t.Message != "":
		s.Fatalf("%s was handed out before %v", t.ID(), t.WaitsFor())
	}
}

func (s *simulation) checkReceipt(w *window, m protocol.Message) {
	typed := func() bool {
		return slices.ContainsFunc(w.running(), func(a *fakeAgent) bool { return slices.Contains(a.pasted, m.ID) })
	}
	switch queuedHere := m.Status == protocol.StatusQueued && !strings.Contains(m.To, "/"); {
	case (m.Status == protocol.StatusWithdrawn || queuedHere && !slices.Contains(s.read, m.ID)) && (s.heard(m.ID) || typed()):
		s.Fatalf("%s is %s, and went in: %v", m.ID, m.Status, m.Timeline)
	case m.Delivery != nil && m.Delivery.State == protocol.ReceivedAndStarted && !s.heard(m.ID):
		s.Fatalf("%s is started, and the model never heard it", m.ID)
	case m.Status == protocol.StatusQueued && m.Hold == "":
		s.Fatalf("%s waits for nothing that has a name", m.ID)
	}
}

func (s *simulation) checkNothingIsLost() {
	for reply, w := range s.sends {
		if m, _ := reply.Result.(protocol.Message); reply.Err == nil && w.disk.messages[m.ID] == nil {
			s.Fatalf("%s was accepted, and is not stored", m.ID)
		}
	}
	for _, w := range s.windows {
		for _, m := range w.disk.all() {
			if m.Pending() {
				s.Fatalf("%s in %s never moved: %s", m.ID, w.name, m.Describe().Summary)
			}
		}
	}
}
