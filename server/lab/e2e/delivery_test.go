package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

func TestDeliveryStart(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.prepare(profile, "a").launch()

		// An Enter that comes during start-up is lost in both agents.
		early := a.send("Sent during start-up.")
		a.finishes(early)

		a.model.Gate("six times seven").Open(stub.Reply{Text: "Forty-two."})
		m := a.send("What is six times seven?", "--wait", "ended")
		equal(t, "the outcome", m.Turn.Outcome, protocol.OutcomeEnded)
		contains(t, "the reply", m.Turn.Reply, "Forty-two.")
		contains(t, "the prompt", a.promptWith(m.ID), "[Wilco MSG] from: user id: "+m.ID+"\nWhat is six times seven?")
		equal(t, "it rests on the transcript", restsOn(a.starts(m), protocol.SourceTranscript), true)

		a.until("to be idle with an empty queue", func(p protocol.Pane) bool { return p.Delivery.State == protocol.Idle && !p.Draft })
	})
}

func TestDeliveryKeepsTextAsText(t *testing.T) {
	var long strings.Builder
	for i := range 120 {
		fmt.Fprintf(&long, "line %d of a long message\n", i)
	}
	bodies := []string{
		long.String() + "the end",
		strings.Repeat("one long line ", 60) + "the end",
		"!touch ran-a-command",
		"/clear",
		"first line\n!touch ran-a-command\n/exit",
		"exit",
		`ends with a backslash \`,
		"ends with a mention @READ",
		"ends with an emoji's name :smile",
		"ends with a skill's name $sk",
		"Emoji that agents measure their own way: 👍🏽 👩‍💻 👨‍👩‍👧",
		"Grüße, привет, 日本語, مرحبا 🎉",
	}
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		writeFile(t, filepath.Join(w.Root, "README.md"), "for @READ to complete to\n")
		a := w.spawn(profile, "a")
		for _, body := range bodies {
			a.finishes(a.send(body))
		}

		m := w.ended(a.send("before\x1b[201~\r!touch ran-a-command\x03 after"))
		contains(t, "a prompt with control bytes", a.promptWith(m.ID), "before", "!touch ran-a-command", "after")
		equal(t, "a body ran as a command", exists(filepath.Join(w.Root, "ran-a-command")), false)
	})
}

func TestDeliveryBurst(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		ask[any](w, "pause")
		var burst []protocol.Message
		for i := range 5 {
			burst = append(burst, a.send(fmt.Sprintf("Burst %d.", i)))
		}
		ask[any](w, "resume")

		for _, m := range burst {
			a.starts(m)
			equal(t, "messages in the prompt of "+m.ID, strings.Count(a.promptWith(m.ID), "[Wilco MSG] from:"), 1)
		}
		a.heardInOrder(burst...)
	})
}

func (a *agent) heardInOrder(messages ...protocol.Message) {
	a.t.Helper()
	rest := strings.Join(a.prompts(), "\n")
	for _, m := range messages {
		var found bool
		if _, rest, found = strings.Cut(rest, header(m)); !found {
			a.t.Fatalf("%s was heard out of order, or not at all", m.ID)
		}
	}
}

func TestDeliveryToClaudeMidTurn(t *testing.T) {
	w := open(t)
	a := w.spawn("claude", "a")
	turn := a.work().streams()

	// The screen has room for only some of these, so the depth has to come from the transcript.
	var queued []protocol.Message
	for ahead := range 12 {
		m := await(w, a.send(fmt.Sprintf("Queued %d.", ahead)), protocol.QueuedBehind)
		eventually(t, "the exact depth", func() bool {
			m = w.current(m)
			return m.Delivery.QueueDepth != nil && *m.Delivery.QueueDepth == ahead+1
		})
		contains(t, "the summary", m.Delivery.Summary, fmt.Sprintf(", %d ahead", ahead))
		queued = append(queued, m)
	}
	present := a.pane().Delivery
	equal(t, "the pane's state", present.State, protocol.QueuedBehind)
	equal(t, "the pane's depth", *present.QueueDepth, len(queued))
	for _, m := range queued {
		equal(t, "an early start", everWas(w, m, protocol.ReceivedAndStarted), false)
		equal(t, "a hold for the turn", everWas(w, m, protocol.HoldMidTurn), false)
		equal(t, "copies before the turn ends", a.heard(m.ID), 0)
	}
	turn.undisturbed()

	turn.end()
	for _, m := range queued {
		a.finishes(m)
	}
	a.heardInOrder(queued...)

	// At a tool call, Claude takes its queue into the running turn.
	turn = a.work()
	absorbed := await(w, a.send("Also this."), protocol.QueuedBehind)
	turn.tool("panes", nil)
	equal(t, "the turn has ended", a.starts(absorbed).Turn != nil, false)
	turn.end()
	a.finishes(absorbed)
}

func TestDeliveryToCodexMidTurn(t *testing.T) {
	w := open(t)
	a := w.spawn("codex", "a")
	turn := a.work().streams()

	// An Enter now would make Codex abandon the answer that it is streaming.
	now := await(w, a.send("Do not wait.", "--now"), protocol.QueuedBehind)
	later := a.send("Wait for the turn.")
	stays(w, later, protocol.HoldMidTurn)
	a.untouchedBy(later)
	equal(t, "copies before the turn ends", a.heard(now.ID), 0)
	turn.undisturbed()

	turn.end()
	a.starts(now)
	a.finishes(later)
	a.heardInOrder(now, later)
	equal(t, "the first turn", w.current(turn.message).Turn.Outcome, protocol.OutcomeEnded)
}

// ownHook gives Claude a hook of the user's, which runs in the agent's home.
func (a *agent) ownHook(event, script string) *agent {
	a.t.Helper()
	writeFile(a.t, filepath.Join(a.home, ".claude", "settings.json"), fmt.Sprintf(
		`{"permissions": {"defaultMode": "default"}, "hooks": {%q: [{"hooks": [{"type": "command", "command": %q}]}]}}`,
		event, "cd; "+script))
	return a
}

func TestDeliveryBehindUsersHook(t *testing.T) {
	w := open(t, settings{"injection.evidence_timeout": "500ms"})
	const script = "until [ -e proceed ]; do sleep 0.05; done; [ ! -e refuse ] || { echo refused >&2; exit 2; }"
	a := w.prepare("claude", "a").ownHook("UserPromptSubmit", script).launch().is(protocol.ActivityIdle)

	slow := await(w, a.send("Past a slow hook."), protocol.ReceivedNotStarted)
	stays(w, slow, protocol.ReceivedNotStarted)
	equal(t, "the pane's state", a.pane().Delivery.State, protocol.ReceivedNotStarted)
	equal(t, "copies while the hook runs", a.heard(slow.ID), 0)
	equal(t, "the exit code of a wait", w.run(nil, "status", slow.ID, "--wait", "started", "--timeout", "100ms").code, 3)
	writeFile(t, filepath.Join(a.home, "proceed"), "")
	a.finishes(slow)

	writeFile(t, filepath.Join(a.home, "refuse"), "")
	blocked := await(w, a.send("Into a blocking hook."), protocol.NeedsEnter)
	stays(w, blocked, protocol.NeedsEnter)
	equal(t, "a start", everWas(w, blocked, protocol.ReceivedAndStarted), false)
	equal(t, "copies of a blocked prompt", a.heard(blocked.ID), 0)
}

func TestDeliveryInterrupted(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		turn := a.work().streams()
		waiting := a.send("After the interrupt.")
		await(w, waiting, map[string]string{"claude": "queued_behind", "codex": "mid-turn"}[profile])
		a.press(esc)
		equal(t, "the outcome", w.ended(turn.message).Turn.Outcome, protocol.OutcomeInterrupted)
		equal(t, "the next outcome", a.finishes(waiting).Turn.Outcome, protocol.OutcomeEnded)

		a.model.Gate("Fail.").Open(stub.Reply{Status: http.StatusBadRequest})
		equal(t, "the outcome of an API error", a.finishes(a.send("Fail.")).Turn.Outcome, protocol.OutcomeError)
	})
}

// An interrupt before any output puts Claude's prompt back in the composer, with no hook and no record.
func TestDeliveryPutBack(t *testing.T) {
	w := open(t)
	a := w.spawn("claude", "a")
	m := a.work().message
	a.press(esc)
	await(w, m, protocol.NeedsEnter)
	next := await(w, a.send("Not joined to it."), protocol.HoldComposer)
	stays(w, m, protocol.NeedsEnter)

	w.do("discard", m)
	a.finishes(next)
	equal(t, "copies of the interrupted prompt", a.heard(m.ID), 1)
}

func TestDeliveryAroundCompaction(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		first := a.work().streams()
		compaction := &turn{a: a, Gate: a.model.GateIf(func(r stub.Request) bool {
			return r.Turn && r.N > first.request.N
		})}
		// Queued like this, the compaction follows straight on the end of the turn and its hooks.
		a.press(paste("/compact "))
		a.shows("/compact")
		a.press(map[string]string{"claude": enter, "codex": tab}[profile])
		a.until("to queue the command", func(p protocol.Pane) bool { return !p.Draft })
		first.end()
		compaction.begun()

		a.until("not to be idle", func(p protocol.Pane) bool { return !isIdle(p) })
		done := a.mustNot("idle while it compacts", isIdle)
		m := a.send("After the compaction.")
		throughout(t, aWhile, "it has not started", func() bool { return !everWas(w, m, protocol.ReceivedAndStarted) })
		compaction.undisturbed()
		done()
		compaction.Open(stub.Reply{Text: "<summary>One job was done.</summary>"})
		a.finishes(m)
	})
}

func TestDeliveryToFrozenAgent(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t, settings{"injection.echo_timeout": "500ms"})
		a := w.spawn(profile, "a")
		group := -a.pane().PID
		must(t, syscall.Kill(group, syscall.SIGSTOP))
		m := await(w, a.send("Into the silence."), protocol.Unknown)

		must(t, syscall.Kill(group, syscall.SIGCONT))
		await(w, m, protocol.NeedsEnter)
		w.do("submit", m)
		a.finishes(m)
	})
}

func TestDeliveryWithoutEvidence(t *testing.T) {
	w := open(t, settings{"injection.evidence_timeout": "300ms"})

	lossy := w.spawn("demo", "lossy", "--lose-prompts", "1")
	lost := await(w, lossy.send("Dropped."), protocol.Idle)
	stays(w, lost, protocol.Idle)
	equal(t, "copies of a dropped prompt", lossy.heard(lost.ID), 0)
	lossy.starts(w.do("resend", lost))

	// This one takes the text and works on it, but neither shows it nor writes it where Wilco looks.
	terse := w.prepare("demo", "terse")
	terse.launch("--terse", "--turn", "1s", "--transcript", filepath.Join(terse.home, "elsewhere.jsonl")).is(protocol.ActivityIdle)
	unproven := await(w, terse.send("Scrolled away."), protocol.Unknown)
	terse.is(protocol.ActivityIdle)
	stays(w, unproven, protocol.Unknown)
	equal(t, "copies of an unproven prompt", terse.heard(unproven.ID), 1)
}

func TestDeliveryOfPartOfAPaste(t *testing.T) {
	for name, limit := range map[string]string{"shown": "200", "collapsed": "2000"} {
		t.Run(name, func(t *testing.T) {
			w := open(t, settings{"injection.echo_timeout": "1s", "injection.evidence_timeout": "300ms"})
			a := w.spawn("demo", "a", "--paste-limit", limit, "--turn", "100ms")
			m := a.send(strings.Repeat("word ", 1000) + "the end")
			eventually(t, "the attempt to end", func() bool { return w.current(m).Status == protocol.StatusSent })
			throughout(t, aWhile, "no start is claimed", func() bool { return !everWas(w, m, protocol.ReceivedAndStarted) })
			equal(t, "copies of the last words", a.heard("the end"), 0)
		})
	}
}
