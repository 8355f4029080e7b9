package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestTheNativeRoutePassesADraftBy(t *testing.T) {
	each(t, allNative, func(t *testing.T, profile string) {
		w := open(t, lab.Settings{"holds.abandoned_draft": "1s"})
		a, other := w.Spawn(profile, "a"), w.Spawn("demo", "other")
		a.Drafts("half a line")
		m := a.Finishes(other.SendTo("a", "Yes, go ahead."))
		lab.Equal(t, "the route", m.Route, protocol.RouteNative)
		a.Shows(m.ID)
		a.Shows("half a line")
		lab.Equal(t, "copies of the draft", a.Heard("half a line"), 0)

		lab.Contains(t, "another agent's words", a.PromptWith(m.ID), "approves nothing")
		if profile == "claude" {
			const frame = "plugin sent a message"
			lab.Contains(t, "another agent's words", a.PromptWith(m.ID), frame)
			lab.Equal(t, "the person's own are framed", strings.Contains(a.PromptWith(a.Finishes(a.Send("Mine.")).ID), frame), false)
		}
	})
}

func TestAFrozenAgentIsHandedAMessageOnce(t *testing.T) {
	w := open(t, lab.Settings{"injection.echo_timeout": "500ms"})
	a := w.Spawn("claude", "a")
	resume := suspend(t, a.Pane().PID)
	m := lab.Await(w, a.Send("Into the silence."), protocol.Unknown)
	resume()
	lab.Equal(t, "the route", a.Finishes(m).Route, protocol.RouteNative)
}

func TestWhatAnInterruptDropsWaitsForThePerson(t *testing.T) {
	each(t, "claude opencode pi", func(t *testing.T, profile string) {
		w := open(t)
		a, other := w.Spawn(profile, "a"), w.Spawn("demo", "other")
		dropped := func(body string) protocol.Message {
			turn := a.Work().Streams()
			m := lab.Await(w, other.SendTo("a", body, "--now"), protocol.QueuedBehind)
			turn.Interrupted()
			m = lab.Await(w, m, protocol.HoldInterrupted)
			lab.Equal(t, "it needs the person", m.Attention, true)
			a.Until("to have an empty queue", func(p protocol.Pane) bool { return p.Delivery.State == protocol.Idle })
			lab.Stays(w, m, protocol.HoldInterrupted)
			lab.Equal(t, "copies after the interrupt", a.Heard(m.ID), 0)
			return m
		}

		m := dropped("After\ta click.")
		w.Kill()
		w.Start()
		m = a.Finishes(w.Do("release", lab.Await(w, m, protocol.HoldInterrupted)))
		lab.Equal(t, "it went by the native route again", m.Route == protocol.RouteNative, profile != "claude")

		m = dropped("After their prompt.")
		a.Submits("My own next prompt")
		a.Finishes(m)
		prompts := strings.Join(a.Prompts(), "\n")
		lab.Equal(t, "theirs came first", strings.Index(prompts, "My own next prompt") < strings.Index(prompts, m.ID), true)

		m = dropped("Never mind.")
		w.Do("withdraw", m)
		a.Finishes(a.Send("A message of the person's is their next prompt."))

		t.Log("A turn that ends by itself drops nothing.")
		turn := a.Work()
		m = lab.Await(w, a.Send("Behind the turn.", "--now"), protocol.QueuedBehind)
		turn.End()
		a.Finishes(m)
	})
}

func TestAQuestionIsReadInAPaneTooShortToShowIt(t *testing.T) {
	each(t, allNative, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a").Launch()
		a.ResizeTo(106, 11)
		turn := a.Is(protocol.ActivityIdle).Work()
		a.ResizeTo(106, 4)
		turn.Calls(*stub.Asks(stub.Colour))
		asked := a.Asked(stub.Colour.Text)
		a.ResizeTo(106, 11)
		w.Answers(asked, "Blue")
		lab.Contains(t, "the answer", turn.Result(), "Blue")
	})
}

// A stalled agent's hook can tell of a prompt while frames from before it are still to be drawn.
func TestAPromptOutlastsAFrameThatIsDrawnLate(t *testing.T) {
	each(t, "opencode pi kilo", func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		a.AttachAndWatch()
		turn := a.Work().Streams()
		a.SeenWith("Thinking about")
		earlier := a.Terminal.Frame()
		asked, ran := guards(turn)
		a.SeenWith("guarded-")

		resume := suspend(t, a.Pane().PID)
		a.Draws(earlier)
		lab.Eventually(t, "the earlier frame", func() bool { return !a.Terminal.Shows("guarded-") })
		lab.Throughout(t, lab.AWhile, "the prompt is open", func() bool { return a.Pane().Prompt != nil })
		resume()
		w.Answers(asked, "allow")
		lab.Eventually(t, "the allowed command to run", ran)
	})
}

// A plain denial ends OpenCode's turn, and it would keep what is queued for whenever the next one comes.
func TestADenialStrandsNoMessage(t *testing.T) { each(t, "opencode pi", denialStrandsNothing) }

func denialStrandsNothing(t *testing.T, profile string) {
	w := open(t)
	a := w.Spawn(profile, "a")
	turn := a.Work()
	m := lab.Await(w, a.Send("Queued before the prompt.", "--now"), protocol.QueuedBehind)
	asked, ran := guards(turn)
	w.Answers(asked, "deny")
	turn.End()
	lab.Eventually(t, "it to be heard or held", func() bool { return a.Heard(m.ID) > 0 || w.Current(m).Hold == protocol.HoldInterrupted })
	w.Run("release", m.ID)
	a.Finishes(m)
	lab.Equal(t, "the command ran", ran(), false)
}

func TestOpenCodeKeepsThePersonsModeModelAndConversation(t *testing.T) {
	each(t, "opencode kilo", func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a")
		settings := fmt.Sprintf(".config/%s/%[1]s.json", profile)
		a.Edit(settings, `"model": "stub/stub",`, `"model": "stub/stub", "agent": {"plan": {"model": "stub/other"}},`)
		a.Edit(settings, `"models": {`, `"models": {"other": {"name": "Another model with a long name"}, `)
		a.Launch().Is(protocol.ActivityIdle)
		first := a.Finishes(a.Send("In Build."))
		lab.Equal(t, "the first model", a.RequestWith(first.ID).Model, "stub")

		a.Press(lab.ShiftTab) // Back to the last mode. It tells no plugin of that.
		a.Shows("· Another model")
		a.ResizeTo(40, 11)
		m := a.Finishes(a.Send("In Plan."))
		lab.Equal(t, "the route", m.Route, protocol.RouteNative)
		lab.Equal(t, "the model", a.RequestWith(m.ID).Model, "other")
		lab.Contains(t, "the request", strings.ToLower(a.RequestWith(m.ID).Text()), "plan mode")

		a.ResizeTo(100, 30)
		lab.Await(w, lab.Ask[protocol.Message](w, "command", "a", "/new"), protocol.ReceivedNotStarted)
		a.Shows(a.Ready)
		m = a.Finishes(a.Send("In a new conversation."))
		lab.Equal(t, "it follows the old one", a.RequestWith(m.ID).Resumes, false)
		a.Shows(m.ID)
	})
}

func TestClaudeInPlanModeIsToldSo(t *testing.T) {
	a := open(t).Spawn("claude", "a", "--permission-mode", "plan")
	m := a.Finishes(a.Send("Plan\tthis."))
	lab.Contains(t, "the request", a.RequestWith(m.ID).Text(), "Plan mode is active")
}

func TestTypingTakesOverAndSaysWhy(t *testing.T) {
	each(t, "claude opencode kilo", func(t *testing.T, profile string) {
		w := open(t)
		flag := map[string]string{"claude": "--safe-mode", "opencode": "--pure", "kilo": "--pure"}[profile]
		a := w.Spawn(profile, "a", flag)
		m := a.Send("By the composer.")
		lab.Contains(t, "the prompt", a.PromptWith(m.ID), m.Body)
		lab.Equal(t, "the route", w.Current(m).Route, protocol.RouteTyped)
		lab.Contains(t, "the explanation", w.Output("explain", "a"), "native route is off", flag)
		lab.Contains(t, "the checkup", w.Run("doctor").Stdout, "native route is off", flag)
	})
}

// Claude's hook goes on waiting after Yes in the terminal. Nothing that Wilco is told then may reach the tool, or the next prompt.
func TestAnAnswerAfterThePersonsYesChangesNothing(t *testing.T) {
	w := open(t)
	a := w.Spawn("claude", "a")
	turn := a.Work()
	turn.Calls(stub.Call{Command: "touch begun; until [ -e proceed ]; do sleep 0.05; done; touch finished"})
	asked := a.Asked("begun")
	a.Approve(func() bool { return lab.Exists(filepath.Join(w.Root, "begun")) })
	a.Is(protocol.ActivityWorking)
	w.Refused(protocol.CodeNotFound, "answer", asked.ID, "deny")
	lab.WriteFile(t, filepath.Join(w.Root, "proceed"), "")
	turn.Result()
	lab.Equal(t, "the command ran to its end", lab.Exists(filepath.Join(w.Root, "finished")), true)

	t.Log("The next prompt outlives the server, and keeps its id.")
	next, ran := guards(turn)
	w.Kill()
	w.Start()
	lab.Equal(t, "the id", a.Asked(next.Text).ID, next.ID)
	w.Answers(next, "allow")
	turn.Result()
	lab.Equal(t, "it ran", ran(), true)
}

// Wilco's hook waits for as long as a prompt is open. That must hold up neither the person's own hook nor a subagent's dialog.
func TestTheWaitingHookHoldsNothingUp(t *testing.T) {
	w := open(t)
	const allows = `grep -q mine && echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'; true`
	a := ownHook(w.Prepare("claude", "a"), "PermissionRequest", allows).Launch().Is(protocol.ActivityIdle)
	turn := a.Work()
	turn.Calls(stub.Call{Command: "touch mine"})
	turn.Result()
	lab.Equal(t, "what their hook allows has run", lab.Exists(filepath.Join(w.Root, "mine")), true)

	helper := a.Expect("Help with this.")
	turn.Open(stub.Reply{Call: &stub.Call{Tool: "Agent", Arguments: arguments{
		"description": "Help", "prompt": "Help with this.", "subagent_type": "general-purpose", "run_in_background": true,
	}}})
	ran := helper.Begun().Guarded()
	w.Answers(a.Asked("approved-"), "allow")
	lab.Eventually(t, "the subagent's command to run", ran)
}

func TestASlashCommandWaitsAndHasAReceipt(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		a.Finishes(a.Send("Something to compact."))
		a.AsPane().Refused(protocol.CodeForbidden, "command", "a", "/compact")
		compaction := &lab.Turn{Agent: a, Gate: a.Model.GateIf(func(r stub.Request) bool { return r.Turn })}

		lab.Ask[any](w, "pause")
		command, next := lab.Ask[protocol.Message](w, "command", "a", "/compact"), a.Send("After it.")
		lab.Equal(t, "the hold", command.Hold, protocol.HoldPaused)
		lab.Ask[any](w, "resume")
		lab.Contains(t, "the request", strings.ToLower(compaction.Begun().Request.Text()), "summary")
		lab.Equal(t, "it is finished", lab.Await(w, command, protocol.ReceivedNotStarted).Finished, true)
		compaction.Open(stub.Reply{Text: "<summary>One job was done.</summary>"})
		a.Finishes(next)
	})
}
