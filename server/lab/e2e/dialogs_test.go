package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/sandbox"
	"wilco/server/lab/stub"
)

func TestDialogPermission(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		ran := a.Work().Guarded()
		a.Is(protocol.ActivityBlocked)
		m := a.Send("After the prompt.", "--now")
		lab.Equal(t, "the hold", m.Hold, protocol.HoldBusy)
		lab.Contains(t, "its detail", m.HoldDetail, "permission")

		done := a.MustNot("anything but blocked", func(p protocol.Pane) bool { return p.Activity != protocol.ActivityBlocked })
		for _, cols := range []int{30, 50, 200, 100} {
			a.Resize(cols)
			lab.Stays(w, m, protocol.HoldBusy)
		}
		done()
		a.UntouchedBy(m)

		// The bare digit is an unsent line, as far as keys can tell. It must not park the pane.
		a.Approve(ran)
		a.Starts(m)
	})
}

func TestDialogOverStagedText(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		turn := a.Work()
		m := lab.Await(w, a.Send("Pasted before the prompt.", "--now", "--no-submit"), protocol.NeedsEnter)
		ran := turn.Guarded()
		a.Is(protocol.ActivityBlocked)
		lab.Throughout(t, lab.AWhile, "the command waits", func() bool { return !ran() })

		// Claude's composer keeps the focus. In Codex an Enter would approve.
		if profile == "claude" {
			w.Do("submit", m)
			lab.Await(w, m, protocol.QueuedBehind)
			a.Approve(ran)
		} else {
			w.Refused(protocol.CodeEdited, "submit", m.ID)
			a.Approve(ran)
			a.Is(protocol.ActivityIdle)
			w.Do("submit", lab.Await(w, m, protocol.NeedsEnter))
		}
		a.Finishes(m)
	})
}

// The prompt opens before, during or after the injection, as the offsets and the machine have it.
func TestDialogRacesAMessage(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t, lab.Settings{"injection.echo_timeout": "2s"})
		a := w.Spawn(profile, "a")
		for _, offset := range []time.Duration{0, 30 * time.Millisecond, 100 * time.Millisecond} {
			turn := a.Work()
			lab.Ask[any](w, "pause")
			m := a.Send(fmt.Sprintf("Race at %v.", offset), "--now")
			ran := turn.Guarded()
			time.Sleep(offset)
			lab.Call(w, protocol.WindowResume, protocol.Empty{})

			a.Is(protocol.ActivityBlocked)
			// Until our text has left Claude's composer, a digit is typed there and answers nothing.
			lab.Eventually(t, "the attempt to end", func() bool { return w.Current(m).Status != protocol.StatusDelivering })
			a.Approve(ran)
			a.Finishes(m)
			a.Until("to stop typing", func(p protocol.Pane) bool { return !p.Typing })
		}
	})
}

// A long pause before Enter, set in the person's own profile, leaves room for the prompt on every run.
func TestDialogBetweenThePasteAndEnter(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := openTyping(t, profile, "[traits]\nenter_pause = '6s'\n")
		a := w.Spawn(profile, "a")
		turn := a.Expect("Begin.")
		a.Enters("Begin.")
		turn.Begun()

		m := a.BeginSending(protocol.SendParams{Body: "Pasted just before the prompt.", Now: true})
		a.Shows(m.Body)
		ran := turn.Guarded()
		a.Is(protocol.ActivityBlocked)
		lab.Equal(t, "the status when the prompt opened", w.Current(m).Status, protocol.StatusDelivering)

		// Claude's composer keeps the focus, so the Enter goes there. Codex gets it once the prompt has closed.
		lab.Await(w, m, map[string]protocol.DeliveryState{"claude": protocol.QueuedBehind, "codex": protocol.NeedsEnter}[profile])
		a.Approve(ran)
		a.Finishes(m)
	})
}

// The demo agent swallows the first Enter, and has its prompt open by the time of the retry.
func TestDialogBeforeTheRetry(t *testing.T) {
	w := open(t, lab.Settings{"injection.enter_timeout": "4s"})
	a := w.Spawn("demo", "a", "--turn", "100ms")
	a.Starts(a.Send("Take 3s, then ask permission."))
	a.Enters("/swallow")
	a.Until("to take the command", func(p protocol.Pane) bool { return !p.Draft })
	m := a.Send("Caught between the paste and Enter.")
	a.Is(protocol.ActivityBlocked)
	lab.Throughout(t, 2*lab.AWhile, "no Enter answers the prompt", func() bool { return a.Pane().Activity == protocol.ActivityBlocked })

	w.Configure(lab.Settings{"injection.enter_timeout": "500ms"})
	a.Press("1")
	a.Is(protocol.ActivityIdle)
	lab.Eventually(t, "Submit to get through", func() bool {
		w.Run("submit", m.ID)
		return a.Heard(m.ID) > 0
	})
	a.Starts(m)
}

func TestDialogPicker(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		a.Finishes(a.Send("Codex has no picker until it is quite up."))
		before := settingsFiles(a)
		a.Enters("/model")
		a.Is(protocol.ActivityBlocked)
		done := a.MustNot("idle", isIdle)
		m := lab.Await(w, a.Send("Not a choice of model."), protocol.HoldBusy)
		lab.Stays(w, m, protocol.HoldBusy)
		a.UntouchedBy(m)
		done()

		a.Press(lab.Esc)
		a.Finishes(m)
		lab.Equal(t, "the agent's settings", settingsFiles(a), before)
	})
}

// settingsFiles is the text of the files in which a user configures the agents.
func settingsFiles(a *lab.Agent) (text string) {
	for _, file := range []string{".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml", ".codex/hooks.json", ".mcp.json"} {
		for _, dir := range []string{a.Home, a.Window.Root} {
			content, _ := os.ReadFile(filepath.Join(dir, file))
			text += string(content)
		}
	}
	return text
}

// holdsAtMenu checks that a message waits, unseen by the agent, for as long as a menu is open.
func holdsAtMenu(a *lab.Agent, words string) protocol.Message {
	a.T.Helper()
	m := a.Send("Not an answer to the menu.")
	a.Shows(words)
	a.Is(protocol.ActivityBlocked)
	lab.Stays(a.Window, m, protocol.HoldBusy)
	a.Shows(words)
	a.UntouchedBy(m)
	return m
}

func TestDialogTrust(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a")
		lab.WriteFile(t, filepath.Join(w.Root, ".git", "HEAD"), "ref: refs/heads/main\n") // Codex asks only in a repository.
		lab.Must(t, sandbox.Seed(a.Home, "/some/other/project", w.ModelURL))
		holdsAtMenu(a.Launch(), "rust this folder")
	})
}

func TestDialogUpdate(t *testing.T) {
	w := open(t)
	a := w.Prepare("codex", "a")
	config := filepath.Join(a.Home, ".codex", "config.toml")
	lab.WriteFile(t, config, strings.Replace(lab.ReadFile(t, config), "check_for_update_on_startup = false", "", 1))
	lab.WriteFile(t, filepath.Join(a.Home, ".codex", "version.json"),
		fmt.Sprintf(`{"latest_version": "999.0.0", "last_checked_at": %q}`, time.Now().UTC().Format(time.RFC3339)))
	m := holdsAtMenu(a.Launch(), "Update now")
	a.Press(lab.Esc)
	a.Finishes(m)
}

func asks(u *lab.Turn) {
	u.Agent.T.Helper()
	u.Calls(*stub.Asks(stub.Colour))
	u.Agent.Shows(stub.Colour.Text)
	u.Agent.Is(protocol.ActivityBlocked)
}

func TestDialogQuestionInClaude(t *testing.T) { each(t, "native typed", questionInClaude) }

// With no hooks, the answer is typed into the dialog.
func questionInClaude(t *testing.T, route string) {
	w := open(t)
	a, asker, other := w.Spawn("claude", "a", map[string][]string{"typed": {"--safe-mode"}}[route]...), w.Spawn("demo", "asker"), w.Spawn("demo", "other")

	turn := a.Work()
	asks(turn)
	answer := a.Send("Green, please.")
	lab.Contains(t, "the answer that the model got", turn.Result(), "Green, please.")
	lab.Contains(t, "the receipt", a.Starts(answer).Summary, "answer")
	lab.Equal(t, "the route", string(w.Current(answer).Route), route)
	turn.End()
	a.Finishes(answer)

	turn = a.Expect("Paint it.")
	a.Starts(asker.SendTo("a", "Paint it."))
	asks(turn.Begun())
	stranger := other.SendTo("a", "Nothing to do with colours.")
	lab.Stays(w, stranger, protocol.HoldBusy)
	w.Do("withdraw", stranger)
	answer = asker.SendTo("a", "Purple, please.")
	lab.Contains(t, "the answer that the model got", turn.Result(), "Purple, please.")
	a.Starts(answer)

	asks(turn)
	unwilling := a.Send("Nothing to do with colours.", "--no-answer")
	lab.Stays(w, unwilling, protocol.HoldBusy)
	w.Configure(lab.Settings{"holds.on_question": "none"})
	lab.Stays(w, unwilling, protocol.HoldBusy)
	w.Do("withdraw", unwilling)
	lab.Stays(w, a.Send("Not even the person's."), protocol.HoldBusy)
}

// With no pause, the paste comes while the dialog is still deaf, as one does that it overtakes.
func TestAPasteThatAQuestionDropsGoesInAfterIt(t *testing.T) {
	w := openWithProfile(t, "claude", "[traits]\nanswer_pause = \"1ms\"\n", lab.Settings{"injection.echo_timeout": "1s"})
	a := w.Spawn("claude", "a", "--safe-mode")
	turn := a.Work()
	turn.Calls(*stub.Asks(stub.Colour))
	a.Is(protocol.ActivityBlocked)
	m := a.Send("Green, please.")
	lab.Eventually(t, "it to be sent", func() bool { return w.Current(m).Status == protocol.StatusSent })
	if len(w.Current(m).Delivery.Evidence) == 0 { // On a slow machine it comes late enough to be the answer.
		a.Presses(a.Answer)
	}
	turn.Result()
	turn.End()
	a.Finishes(m)
}

// It loses the right to answer before its Enter, and so stands where one does that a question has overtaken.
func TestAPasteThatMayNotAnswerIsClearedFromAQuestion(t *testing.T) {
	w := openWithProfile(t, "claude", "[traits]\nenter_pause = \"3s\"\n")
	a := w.Spawn("claude", "a", "--safe-mode")
	turn := a.Work()
	asks(turn)
	m := a.BeginSending(protocol.SendParams{Body: "Nothing to do\nwith colours."})
	a.Shows("with colours.")
	w.Configure(lab.Settings{"holds.on_question": "none"})
	lab.Stays(w, lab.Await(w, m, protocol.HoldBusy), protocol.HoldBusy)
	a.Submits("Green")
	result := turn.Result()
	lab.Contains(t, "the answer", result, `"Green"`)
	turn.End()
	lab.Contains(t, "the prompt", a.PromptWith(a.Finishes(m).ID), m.Body)
}

func TestDialogQuestionInCodex(t *testing.T) {
	w := open(t)
	a := w.Spawn("codex", "a")
	a.Finishes(a.Send("Hello.")) // Codex forgets a mode that is chosen before its session has started.
	a.Enters("/plan")
	a.Shows("for Plan mode.")
	turn := a.Work()
	asks(turn)

	// Here an Enter would pick the first option.
	m := a.Send("Green, please.", "--now")
	lab.Stays(w, m, protocol.HoldBusy)
	a.UntouchedBy(m)
	a.Presses(a.Answer)
	lab.Contains(t, "the person's answer", turn.Result(), "Blue")
	turn.End()
	a.Starts(m)
}
