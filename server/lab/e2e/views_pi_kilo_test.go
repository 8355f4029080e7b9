package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestViewsOfPi(t *testing.T) {
	each(t, "pi", func(t *testing.T, profile string) {
		a := openTyping(t, profile, "").Prepare(profile, "a")
		a.Edit(".pi/agent/settings.json", "{", `{"editorPaddingX": 2, "tuiMode": "regular", `)
		a.Launch().Finishes(a.Send(strings.Repeat("Typed into a padded composer. ", 8) + "The end."))

		visit(a, view{"session tree", command(a, "/tree"), keys(a, lab.Esc), anyWidth})
		visit(a, view{"menu", keys(a, lab.CtrlL), keys(a, lab.Esc), anyWidth})
		visit(a, view{"menu", command(a, "/fork"), keys(a, lab.Esc), nil})

		a.Press(lab.CtrlL)
		a.Is(protocol.ActivityBlocked)
		lab.Equal(t, "a menu was saved as a draft", lab.Ask[protocol.CloseResult](a.Window, "close", "a").SavedDraft, false)
	})
}

func TestPiIsFollowedWithNoTranscriptAndAfterAReload(t *testing.T) {
	each(t, "pi", func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a", "--no-session")
		lab.Contains(t, "the reply", a.Finishes(a.Send("Off\tthe record.")).Turn.Reply, answerTo(1))
		a.RunsCommand("/reload")
		a.Shows("Reloaded")
		lab.Equal(t, "the route", a.Finishes(a.Send("After\tthe reload.")).Route, protocol.RouteNative)
	})
}

func TestViewsOfKilo(t *testing.T) {
	eachWithKilo(t, "kilo", func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		m := usesOwnTool(a, "task", arguments{"subagent_type": "general", "description": "Look", "prompt": "Look around."})
		lab.Contains(t, "the reply", m.Turn.Reply, "The main reply.")
		visit(a, view{"subagent's view", keys(a, lab.CtrlX+lab.Down), keys(a, lab.Up), []int{30, 100}})
		visit(a, view{"menu", typed(a, "/help"), keys(a, lab.Esc), nil})

		a.Enters("/vim")
		a.Shows("INSERT")
		keys(a, lab.Esc, "NORMAL")()
		turn := a.Work()
		lab.Equal(t, "the route in Vim's normal mode", turn.Message.Route, protocol.RouteNative)

		turn.Calls(stub.Call{Command: "touch lasting"})
		asked := a.Asked("lasting")
		lab.Contains(t, "the lasting option", asked.Options[2].Label, "From now on")
		w.Answers(asked, "always")
		turn.Result()
		lab.Eventually(t, "the rule to be in the person's settings", func() bool {
			return strings.Contains(lab.ReadFile(t, filepath.Join(a.Home, ".config/kilo/kilo.json")), "touch *")
		})
	})
}

// Pi counts joined emoji as narrower than a terminal does, and so parks the cursor beside the one that it draws.
func TestPisComposerIsReadWithJoinedEmoji(t *testing.T) {
	a := openTyping(t, "pi", "").Spawn("pi", "a")
	a.Finishes(a.Send("Ship it 🚀 when ✅, 👍🏽 🇯🇵 ❤️ 1️⃣ 👩\u200d💻done 👨\u200d👩\u200d👧"))
}

// Kilo dismisses the model's question if a prompt is queued.
func TestAnUrgentMessageLeavesKilosQuestionOpen(t *testing.T) {
	w := open(t)
	a := w.Spawn("kilo", "a")
	turn := a.Work()
	m := a.Send("Urgent.", "--now", "--no-answer")
	lab.Stays(w, m, protocol.HoldMidTurn)
	asks(turn)
	a.Presses(a.Answer)
	lab.Contains(t, "the person's answer", turn.Result(), `="Red"`)
	turn.End()
	a.Finishes(m)
}
