package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestDeliveryStart(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a").Launch()

		// An Enter that comes during start-up is lost in both agents.
		early := a.Send("Sent during start-up.")
		a.Finishes(early)

		a.Model.Gate("six times seven").Open(stub.Reply{Text: "Forty-two."})
		m := a.Send("What is six times seven?", "--wait", "ended")
		lab.Equal(t, "the outcome", m.Turn.Outcome, protocol.OutcomeEnded)
		lab.Contains(t, "the reply", m.Turn.Reply, "Forty-two.")
		lab.Contains(t, "the prompt", a.PromptWith(m.ID), "[Wilco MSG] from: user id: "+m.ID+"\nWhat is six times seven?")
		lab.Equal(t, "it rests on the transcript", lab.RestsOn(a.Starts(m), protocol.SourceTranscript), true)

		a.Until("to be idle with an empty queue", func(p protocol.Pane) bool { return p.Delivery.State == protocol.Idle && !p.Draft })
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
		w := openTyping(t, profile, "")
		lab.WriteFile(t, filepath.Join(w.Root, "README.md"), "for @READ to complete to\n")
		a := w.Spawn(profile, "a")
		for _, body := range bodies {
			a.Finishes(a.Send(body))
		}

		m := w.Ended(a.Send("before\x1b[201~\r!touch ran-a-command\x03 after"))
		lab.Contains(t, "a prompt with control bytes", a.PromptWith(m.ID), "before", "!touch ran-a-command", "after")
		lab.Equal(t, "a body ran as a command", lab.Exists(filepath.Join(w.Root, "ran-a-command")), false)
	})
}

func TestDeliveryBurst(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		lab.Ask[any](w, "pause")
		var burst []protocol.Message
		for i := range 5 {
			burst = append(burst, a.Send(fmt.Sprintf("Burst %d.", i)))
		}
		lab.Ask[any](w, "resume")

		for _, m := range burst {
			a.Starts(m)
			lab.Equal(t, "messages in the prompt of "+m.ID, strings.Count(a.PromptWith(m.ID), "[Wilco MSG] from:"), 1)
		}
		heardInOrder(a, burst...)
	})
}

func heardInOrder(a *lab.Agent, messages ...protocol.Message) {
	a.T.Helper()
	rest := strings.Join(a.Prompts(), "\n")
	for _, m := range messages {
		var found bool
		if _, rest, found = strings.Cut(rest, lab.Header(m)); !found {
			a.T.Fatalf("%s was heard out of order, or not at all", m.ID)
		}
	}
}

func TestDeliveryToClaudeMidTurn(t *testing.T) {
	w := open(t)
	a := w.Spawn("claude", "a")
	turn := a.Work().Streams()

	// The screen has room for only some of these, so the depth has to come from the transcript.
	var queued []protocol.Message
	for ahead := range 12 {
		m := lab.Await(w, a.Send(fmt.Sprintf("Queued %d.", ahead)), protocol.QueuedBehind)
		lab.Eventually(t, "the exact depth", func() bool {
			m = w.Current(m)
			return m.Delivery.QueueDepth != nil && *m.Delivery.QueueDepth == ahead+1
		})
		lab.Contains(t, "the summary", m.Delivery.Summary, fmt.Sprintf(", %d ahead", ahead))
		queued = append(queued, m)
	}
	present := a.Pane().Delivery
	lab.Equal(t, "the pane's state", present.State, protocol.QueuedBehind)
	lab.Equal(t, "the pane's depth", *present.QueueDepth, len(queued))
	for _, m := range queued {
		lab.Equal(t, "an early start", lab.EverWas(w, m, protocol.ReceivedAndStarted), false)
		lab.Equal(t, "a hold for the turn", lab.EverWas(w, m, protocol.HoldMidTurn), false)
		lab.Equal(t, "copies before the turn ends", a.Heard(m.ID), 0)
	}
	turn.Undisturbed()

	turn.End()
	for _, m := range queued {
		a.Finishes(m)
	}
	heardInOrder(a, queued...)

	// At a tool call, Claude takes its queue into the running turn.
	turn = a.Work()
	absorbed := lab.Await(w, a.Send("Also this."), protocol.QueuedBehind)
	turn.Tool("panes", nil)
	lab.Equal(t, "the turn has ended", a.Starts(absorbed).Turn != nil, false)
	turn.End()
	a.Finishes(absorbed)
}

func TestDeliveryToCodexMidTurn(t *testing.T) {
	w := open(t)
	a := w.Spawn("codex", "a")
	turn := a.Work().Streams()

	// An Enter now would make Codex abandon the answer that it is streaming.
	now := lab.Await(w, a.Send("Do not wait.", "--now"), protocol.QueuedBehind)
	later := a.Send("Wait for the turn.")
	lab.Stays(w, later, protocol.HoldMidTurn)
	a.UntouchedBy(later)
	lab.Equal(t, "copies before the turn ends", a.Heard(now.ID), 0)
	turn.Undisturbed()

	turn.End()
	a.Starts(now)
	a.Finishes(later)
	heardInOrder(a, now, later)
	lab.Equal(t, "the first turn", w.Current(turn.Message).Turn.Outcome, protocol.OutcomeEnded)
}

// ownHook gives Claude a hook of the user's, which runs in the agent's home.
func ownHook(a *lab.Agent, event, script string) *lab.Agent {
	a.T.Helper()
	lab.WriteFile(a.T, filepath.Join(a.Home, ".claude", "settings.json"), fmt.Sprintf(
		`{"permissions": {"defaultMode": "default"}, "hooks": {%q: [{"hooks": [{"type": "command", "command": %q}]}]}}`,
		event, "cd; "+script))
	return a
}

func TestDeliveryBehindUsersHook(t *testing.T) {
	each(t, "native typed", behindUsersHook)
}

func behindUsersHook(t *testing.T, route string) {
	w := openWithProfile(t, "claude", map[string]string{"typed": lab.TypeOnly}[route], lab.Settings{"injection.evidence_timeout": "500ms"})
	const script = "until [ -e proceed ]; do sleep 0.05; done; [ ! -e refuse ] || { echo refused >&2; exit 2; }"
	a := ownHook(w.Prepare("claude", "a"), "UserPromptSubmit", script).Launch().Is(protocol.ActivityIdle)

	slow := lab.Await(w, a.Send("Past a slow hook."), protocol.ReceivedNotStarted)
	lab.Stays(w, slow, protocol.ReceivedNotStarted)
	lab.Equal(t, "the pane's state", a.Pane().Delivery.State, protocol.ReceivedNotStarted)
	lab.Equal(t, "copies while the hook runs", a.Heard(slow.ID), 0)
	lab.Equal(t, "the exit code of a wait", w.Run("status", slow.ID, "--wait", "started", "--timeout", "100ms").Code, 3)
	lab.WriteFile(t, filepath.Join(a.Home, "proceed"), "")
	a.Finishes(slow)

	lab.WriteFile(t, filepath.Join(a.Home, "refuse"), "")
	state := map[string]string{"typed": string(protocol.NeedsEnter), "native": string(protocol.StatusFailed)}[route]
	blocked := lab.Await(w, a.Send("Into a blocking hook."), state)
	lab.Stays(w, blocked, state)
	lab.Equal(t, "a start", lab.EverWas(w, blocked, protocol.ReceivedAndStarted), false)
	lab.Equal(t, "copies of a blocked prompt", a.Heard(blocked.ID), 0)
}

func TestDeliveryInterrupted(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := openTyping(t, profile, "")
		a := w.Spawn(profile, "a")
		turn := a.Work().Streams()
		waiting := a.Send("After the interrupt.")
		lab.Await(w, waiting, map[string]string{"claude": "queued_behind", "codex": "mid-turn"}[profile])
		a.Presses(a.Interrupt)
		lab.Equal(t, "the outcome", w.Ended(turn.Message).Turn.Outcome, protocol.OutcomeInterrupted)
		lab.Equal(t, "the next outcome", a.Finishes(waiting).Turn.Outcome, protocol.OutcomeEnded)

		a.Model.Gate("Fail.").Open(stub.Reply{Status: http.StatusBadRequest})
		lab.Equal(t, "the outcome of an API error", a.Finishes(a.Send("Fail.")).Turn.Outcome, protocol.OutcomeError)
	})
}

// An interrupt before any output puts Claude's prompt back in the composer, with no hook and no record.
func TestDeliveryPutBack(t *testing.T) {
	w := openTyping(t, "claude", "")
	a := w.Spawn("claude", "a")
	m := a.Work().Message
	a.Presses(a.Interrupt)
	lab.Await(w, m, protocol.NeedsEnter)
	next := lab.Await(w, a.Send("Not joined to it."), protocol.HoldComposer)
	lab.Stays(w, m, protocol.NeedsEnter)

	w.Do("discard", m)
	a.Finishes(next)
	lab.Equal(t, "copies of the interrupted prompt", a.Heard(m.ID), 1)
}

// The agent takes such a prompt out of its conversation, whether or not the model had been asked.
func TestWhatIsPutBackIsDoneIfThePersonFollowsTheAdvice(t *testing.T) {
	each(t, "claude qwen copilot", func(t *testing.T, profile string) {
		w := openTyping(t, profile, "")
		a := w.Spawn(profile, "a")
		turn := a.Work()
		turn.Interrupted()
		m := lab.Await(w, turn.Message, protocol.NeedsEnter)
		lab.Equal(t, "the advice's first word", strings.Fields(m.Advice)[0], "Submit")

		again := a.Expect(m.Body)
		w.SubmitAgain(m)
		prompts := strings.Join(again.Begun().Request.Prompts, "\n")
		again.End()
		lab.Equal(t, "copies in the conversation", strings.Count(prompts, m.ID), 1)
		lab.Equal(t, "the outcome", w.Ended(m).Turn.Outcome, protocol.OutcomeEnded)
	})
}

func TestDeliveryAroundCompaction(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		first := a.Work().Streams()
		compaction := &lab.Turn{Agent: a, Gate: a.Model.GateIf(func(r stub.Request) bool {
			return r.Turn && r.N > first.Request.N
		})}
		// Queued like this, the compaction follows straight on the end of the turn and its hooks.
		a.Press(lab.Paste("/compact "))
		a.Shows("/compact")
		a.Press(a.QueueKey)
		a.Until("to queue the command", func(p protocol.Pane) bool { return !p.Draft })
		first.End()
		compaction.Begun()

		a.Until("not to be idle", func(p protocol.Pane) bool { return !isIdle(p) })
		done := a.MustNot("idle while it compacts", isIdle)
		m := a.Send("After the compaction.")
		lab.Throughout(t, lab.AWhile, "it has not started", func() bool { return !lab.EverWas(w, m, protocol.ReceivedAndStarted) })
		compaction.Undisturbed()
		done()
		compaction.Open(stub.Reply{Text: "<summary>One job was done.</summary>"})
		a.Finishes(m)
	})
}

func TestDeliveryToFrozenAgent(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := openTyping(t, profile, "", lab.Settings{"injection.echo_timeout": "500ms", "holds.abandoned_draft": "1s"})
		a := w.Spawn(profile, "a")
		resume := suspend(t, a.Pane().PID)
		m := lab.Await(w, a.Send("Into the silence."), protocol.Unknown)

		resume()
		lab.Await(w, m, protocol.NeedsEnter)
		w.Do("submit", m)
		a.Finishes(m)

		t.Log("It freezes again, with a line of the person's that it has yet to draw.")
		a.Press("")
		resume = suspend(t, a.Pane().PID)
		a.Press(lab.Paste("an unseen line"))
		lab.Eventually(t, "the line to arrive", func() bool { return a.Unread() >= len("an unseen line") })
		m = lab.Await(w, a.Send("Not into the line."), protocol.HoldNotReady)
		lab.Stays(w, m, protocol.HoldNotReady)
		w.Do("withdraw", m)
		resume()
		a.Shows("an unseen line")
		a.UntouchedBy(m)
	})
}

func TestDeliveryWithoutEvidence(t *testing.T) {
	w := open(t, lab.Settings{"injection.evidence_timeout": "300ms"})

	lossy := w.Spawn("demo", "lossy", "--lose-prompts", "1")
	lost := lab.Await(w, lossy.Send("Dropped."), protocol.Idle)
	lab.Stays(w, lost, protocol.Idle)
	lab.Equal(t, "copies of a dropped prompt", lossy.Heard(lost.ID), 0)
	lossy.Starts(w.Do("resend", lost))

	// This one takes the text and works on it, but neither shows it nor writes it where Wilco looks.
	terse := w.Prepare("demo", "terse")
	terse.Launch("--terse", "--turn", "1s", "--transcript", filepath.Join(terse.Home, "elsewhere.jsonl")).Is(protocol.ActivityIdle)
	unproven := lab.Await(w, terse.Send("Scrolled away."), protocol.Unknown)
	terse.Is(protocol.ActivityIdle)
	lab.Stays(w, unproven, protocol.Unknown)
	lab.Equal(t, "copies of an unproven prompt", terse.Heard(unproven.ID), 1)
}

func TestDeliveryOfPartOfAPaste(t *testing.T) {
	for name, limit := range map[string]string{"shown": "200", "collapsed": "2000"} {
		t.Run(name, func(t *testing.T) {
			w := open(t, lab.Settings{"injection.echo_timeout": "1s", "injection.evidence_timeout": "300ms"})
			a := w.Spawn("demo", "a", "--paste-limit", limit, "--turn", "100ms")
			m := a.Send(strings.Repeat("word ", 1000) + "the end")
			lab.Eventually(t, "the attempt to end", func() bool { return w.Current(m).Status == protocol.StatusSent })
			lab.Throughout(t, lab.AWhile, "no start is claimed", func() bool { return !lab.EverWas(w, m, protocol.ReceivedAndStarted) })
			lab.Equal(t, "copies of the last words", a.Heard("the end"), 0)
		})
	}
}
