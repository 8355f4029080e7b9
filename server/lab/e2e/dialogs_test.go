package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/lab/sandbox"
	"wilco/server/lab/stub"
)

func TestDialogPermission(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		ran := a.work().guarded()
		a.is(protocol.ActivityBlocked)
		m := a.send("After the prompt.", "--now")
		equal(t, "the hold", m.Hold, protocol.HoldBusy)
		contains(t, "its detail", m.HoldDetail, "permission")

		done := a.mustNot("anything but blocked", func(p protocol.Pane) bool { return p.Activity != protocol.ActivityBlocked })
		for _, cols := range []uint16{30, 50, 200, 100} {
			a.resize(cols)
			stays(w, m, protocol.HoldBusy)
		}
		done()
		a.untouchedBy(m)

		// The bare digit is an unsent line, as far as keys can tell. It must not park the pane.
		a.approve(ran)
		a.starts(m)
	})
}

func TestDialogOverStagedText(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		turn := a.work()
		m := await(w, a.send("Pasted before the prompt.", "--now", "--no-submit"), protocol.NeedsEnter)
		ran := turn.guarded()
		a.is(protocol.ActivityBlocked)
		throughout(t, aWhile, "the command waits", func() bool { return !ran() })

		// Claude's composer keeps the focus. In Codex an Enter would approve.
		if profile == "claude" {
			w.do("submit", m)
			await(w, m, protocol.QueuedBehind)
			a.approve(ran)
		} else {
			w.refused(protocol.CodeEdited, "submit", m.ID)
			a.approve(ran)
			a.is(protocol.ActivityIdle)
			w.do("submit", await(w, m, protocol.NeedsEnter))
		}
		a.finishes(m)
	})
}

// The prompt opens before, during or after the injection, as the offsets and the machine have it.
func TestDialogRacesAMessage(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t, settings{"injection.echo_timeout": "2s"})
		a := w.spawn(profile, "a")
		for _, offset := range []time.Duration{0, 30 * time.Millisecond, 100 * time.Millisecond} {
			turn := a.work()
			ask[any](w, "pause")
			m := a.send(fmt.Sprintf("Race at %v.", offset), "--now")
			ran := turn.guarded()
			time.Sleep(offset)
			call(w, protocol.WindowResume, protocol.Empty{})

			a.is(protocol.ActivityBlocked)
			// Until our text has left Claude's composer, a digit is typed there and answers nothing.
			eventually(t, "the attempt to end", func() bool { return w.current(m).Status != protocol.StatusDelivering })
			a.approve(ran)
			a.finishes(m)
			a.until("to stop typing", func(p protocol.Pane) bool { return !p.Typing })
		}
	})
}

// A long pause before Enter, set in the person's own profile, leaves room for the prompt on every run.
func TestDialogBetweenThePasteAndEnter(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		t.Parallel()
		r := newRig(t)
		writeFile(t, filepath.Join(r.home.Profiles(), profile+".toml"), "[traits]\nenter_pause = '6s'\n")
		w := r.window("project")
		a := w.spawn(profile, "a")
		turn := a.expect("Begin.")
		a.enters("Begin.")
		turn.begun()

		m := a.beginSending(protocol.SendParams{Body: "Pasted just before the prompt.", Now: true})
		a.shows(m.Body)
		ran := turn.guarded()
		a.is(protocol.ActivityBlocked)
		equal(t, "the status when the prompt opened", w.current(m).Status, protocol.StatusDelivering)

		// Claude's composer keeps the focus, so the Enter goes there. Codex gets it once the prompt has closed.
		await(w, m, map[string]protocol.DeliveryState{"claude": protocol.QueuedBehind, "codex": protocol.NeedsEnter}[profile])
		a.approve(ran)
		a.finishes(m)
	})
}

// The demo agent swallows the first Enter, and has its prompt open by the time of the retry.
func TestDialogBeforeTheRetry(t *testing.T) {
	w := open(t, settings{"injection.enter_timeout": "4s"})
	a := w.spawn("demo", "a", "--turn", "100ms")
	a.starts(a.send("Take 3s, then ask permission."))
	a.enters("/swallow")
	a.until("to take the command", func(p protocol.Pane) bool { return !p.Draft })
	m := a.send("Caught between the paste and Enter.")
	a.is(protocol.ActivityBlocked)
	throughout(t, 2*aWhile, "no Enter answers the prompt", func() bool { return a.pane().Activity == protocol.ActivityBlocked })

	w.configure(settings{"injection.enter_timeout": "500ms"})
	a.press("1")
	a.is(protocol.ActivityIdle)
	eventually(t, "Submit to get through", func() bool {
		w.run(nil, "submit", m.ID)
		return a.heard(m.ID) > 0
	})
	a.starts(m)
}

func TestDialogPicker(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		before := a.settingsFiles()
		a.enters("/model")
		a.is(protocol.ActivityBlocked)
		done := a.mustNot("idle", isIdle)
		m := await(w, a.send("Not a choice of model."), protocol.HoldBusy)
		stays(w, m, protocol.HoldBusy)
		a.untouchedBy(m)
		done()

		a.press(esc)
		a.finishes(m)
		equal(t, "the agent's settings", a.settingsFiles(), before)
	})
}

// settingsFiles is the text of the files in which a user configures the agents.
func (a *agent) settingsFiles() (text string) {
	for _, file := range []string{".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml", ".codex/hooks.json", ".mcp.json"} {
		for _, dir := range []string{a.home, a.w.Root} {
			content, _ := os.ReadFile(filepath.Join(dir, file))
			text += string(content)
		}
	}
	return text
}

// holdsAtMenu checks that a message waits, unseen by the agent, for as long as a menu is open.
func (a *agent) holdsAtMenu(words string) protocol.Message {
	a.t.Helper()
	m := a.send("Not an answer to the menu.")
	a.shows(words)
	a.is(protocol.ActivityBlocked)
	stays(a.w, m, protocol.HoldBusy)
	a.shows(words)
	a.untouchedBy(m)
	return m
}

func TestDialogTrust(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.prepare(profile, "a")
		writeFile(t, filepath.Join(w.Root, ".git", "HEAD"), "ref: refs/heads/main\n") // Codex asks only in a repository.
		must(t, sandbox.Seed(a.home, "/some/other/project", w.modelURL))
		a.launch().holdsAtMenu("rust this folder")
	})
}

func TestDialogUpdate(t *testing.T) {
	w := open(t)
	a := w.prepare("codex", "a")
	config := filepath.Join(a.home, ".codex", "config.toml")
	writeFile(t, config, strings.Replace(readFile(t, config), "check_for_update_on_startup = false", "", 1))
	writeFile(t, filepath.Join(a.home, ".codex", "version.json"),
		fmt.Sprintf(`{"latest_version": "999.0.0", "last_checked_at": %q}`, time.Now().UTC().Format(time.RFC3339)))
	m := a.launch().holdsAtMenu("Update now")
	a.press(esc)
	a.finishes(m)
}

func (u *turn) asks() {
	u.a.t.Helper()
	u.calls(stub.Call{Question: "Which colour?"})
	u.a.shows("Which colour?")
	u.a.is(protocol.ActivityBlocked)
}

func TestDialogQuestionInClaude(t *testing.T) {
	w := open(t)
	a, asker, other := w.spawn("claude", "a"), w.spawn("demo", "asker"), w.spawn("demo", "other")

	turn := a.work()
	turn.asks()
	answer := a.send("Green, please.")
	contains(t, "the answer that the model got", turn.result(), "Green, please.")
	contains(t, "the receipt", a.starts(answer).Summary, "answer")
	turn.end()
	a.finishes(answer)

	turn = a.expect("Paint it.")
	a.starts(asker.sendTo("a", "Paint it."))
	turn.begun().asks()
	stranger := other.sendTo("a", "Nothing to do with colours.")
	stays(w, stranger, protocol.HoldBusy)
	w.do("withdraw", stranger)
	answer = asker.sendTo("a", "Purple, please.")
	contains(t, "the answer that the model got", turn.result(), "Purple, please.")
	a.starts(answer)

	w.configure(settings{"holds.on_question": "none"})
	turn.asks()
	stays(w, a.send("Not even the person's."), protocol.HoldBusy)
}

func TestDialogQuestionInCodex(t *testing.T) {
	w := open(t)
	a := w.spawn("codex", "a")
	a.finishes(a.send("Hello.")) // Codex forgets a mode that is chosen before its session has started.
	a.enters("/plan")
	a.shows("for Plan mode.")
	turn := a.work()
	turn.asks()

	// Here an Enter would pick the first option.
	m := a.send("Green, please.", "--now")
	stays(w, m, protocol.HoldBusy)
	a.untouchedBy(m)
	a.press("2")
	contains(t, "the person's answer", turn.result(), "Blue")
	turn.end()
	a.starts(m)
}
