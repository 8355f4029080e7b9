package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/demo"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// Each body is either refused with its cause, or heard as it is and with nothing of the file.
func TestNoSkillOfCodexIsAttachedBecauseABodyNamesIt(t *testing.T) {
	each(t, "codex", func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a")
		skills := map[string]string{
			"own": a.Home + "/.codex/skills", "grouped": a.Home + "/.codex/skills/team", "shared": a.Home + "/.agents/skills",
			"project": w.Root + "/.agents/skills", "local": w.Root + "/.codex/skills",
		}
		for name, folder := range skills {
			lab.WriteFile(t, filepath.Join(folder, name, "SKILL.md"), "---\nname: "+name+"\ndescription: A skill.\n---\nthe file's contents\n")
		}
		a.Launch().Is(protocol.ActivityIdle)
		for name := range skills {
			out := w.Run("send", "a", "Why is `$"+name+"` empty here?", "--wait", "ended")
			lab.Equal(t, "the model got the skill "+name, slices.ContainsFunc(a.Model.Requests(), func(r stub.Request) bool {
				return strings.Contains(r.Text(), "the file's contents")
			}), false)
			lab.Contains(t, "the refusal", out.Stderr, "would attach a file", "$"+name)
		}
		a.Finishes(a.Send("No skill is called $missing here."))
	})
}

func TestAWaitEndsWithTheReplyOrTheError(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		for i := range 5 {
			m := lab.Ask[protocol.Message](w, "send", "a", fmt.Sprintf("Be quick, %d.", i), "--wait", "ended")
			lab.Equal(t, "the reply", m.Turn.Reply, answerTo(a.RequestWith(lab.Header(m)).N))
		}
		a.Expect("Fail now.").Open(stub.Reply{Status: 400})
		out := w.Run("send", "a", "Fail now.", "--wait", "ended")
		lab.Equal(t, "the exit code", out.Code, 4)
		lab.Contains(t, "the receipt", out.Stdout, "stub error 400")
		showsItsTrouble(a)
	})
}

// showsItsTrouble is for an agent whose last turn has just failed.
func showsItsTrouble(a *lab.Agent) {
	t, w := a.T, a.Window
	needsPerson := func(words string) {
		t.Helper()
		a.Until("to need the person for "+words, func(p protocol.Pane) bool {
			return strings.Contains(strings.ToLower(p.Error), words) && !p.NeedsSince.IsZero()
		})
	}
	needsPerson("stub error 400")
	a.Finishes(a.Send("Try again."))
	a.Until("to have an unseen turn, and no error", func(p protocol.Pane) bool { return p.Unseen && p.Error == "" && p.NeedsSince.IsZero() })
	lab.Equal(t, "it is unseen after a look", lab.Call(w, protocol.PaneSeen, protocol.PaneParams{Pane: a.ID}).Unseen, false)

	a.ResizeTo(130, 11)
	a.Submits("ERR400, from the person")
	needsPerson("stub error 400")
	lab.Call(w, protocol.PaneDismiss, protocol.DismissParams{Pane: a.ID, Error: a.Pane().Error})
	a.Send("Reach the LIMIT.")
	needsPerson("usage limit")
}

// A turn lasts longer than the gap here. It is a hop if it only answers, and work if it uses another tool.
func TestAnExchangeWithNoWorkIsALoopHoweverSlow(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		w := open(t, lab.Settings{"guards.loop_hops": 1, "guards.loop_gap": "1ms"})
		peer := w.Spawn("demo", "peer", "--turn", "10ms")
		a := w.Prepare(profile, "a").SetUp()
		a.Launch(a.Unasked...)
		answer := func(body string, work bool) protocol.Message {
			peer.Press(lab.End) // A person's key starts the count afresh.
			peer.Until("to have had a key", func(p protocol.Pane) bool { return p.Typing })
			turn := a.Expect(body)
			asked := peer.SendTo("a", body)
			turn.Begun().Tool("panes", nil)
			if work {
				turn.Calls(stub.Call{Command: "echo done"})
				turn.Result()
			}
			turn.Tool("send", arguments{"to": "peer", "body": "Thanks for: " + body})
			turn.End()
			a.Finishes(asked)
			return w.First("the answer", func(m protocol.Message) bool { return m.ReplyTo == "" && m.Body == "Thanks for: "+body })
		}
		peer.Finishes(answer("Some work.", true))
		lab.Stays(w, answer("Thank you.", false), protocol.HoldLoop)
	})
}

func TestTheReplyOfAnAgentThatExitsAtOnceIsInItsReceipt(t *testing.T) {
	r := newMachine(t)
	program := filepath.Join(r.Scratch, "quitter")
	lab.WriteScript(t, program, `printf '\033[?2004h'; read -r header; read -r body
id=${header##* }
printf '{"type": "prompt", "text": " id: %s"}\n' "$id" >"$`+demo.EnvDir+`/heard.jsonl"
printf '{"prompt": "[Wilco MSG] from: user id: %s\\nAnswer and go."}\n' "$id" >"$1.jsonl"
{ /usr/bin/yes '{}' | /usr/bin/head -n 5000; echo '{"reply": "Goodbye."}'; } >>"$1.jsonl"`)
	r.WriteProfile("quitter", fmt.Sprintf(`
launch = { program = [%q], start = ["${conversation}"] }
transcript.path = "${conversation}.jsonl"
transcript.fact = [
  { name = "prompt", when = { prompt = ".+" }, kind = "taken", text = ["prompt"] },
  { name = "reply", when = { reply = ".+" }, kind = "turn-ended", outcome = "ended", text = ["reply"] },
]`, program))
	w := r.Window("project")
	for i := range 10 {
		a := w.Prepare("quitter", fmt.Sprint("a", i)).Launch()
		m := a.Send("Answer and go.")
		lab.Eventually(t, "Paste Anyway", func() bool { return slices.Contains(w.Current(m).Actions, protocol.ActionPasteAnyway) })
		w.Do("paste-anyway", m)
		a.Press(lab.Enter)
		turn := w.Ended(m).Turn
		lab.Equal(t, "the end of the turn", string(turn.Outcome)+": "+turn.Reply, "ended: Goodbye.")
	}
}
