package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

// The smallest PNG: one pixel.
const pixel = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00\x1f\x15\xc4\x89" +
	"\x00\x00\x00\rIDATx\x9cc\xf8\xcf\xc0\xf0\x1f\x00\x05\x00\x01\xff\x89\x99=\x1d\x00\x00\x00\x00IEND\xaeB`\x82"

// Each body is either refused with its cause, or heard as it is and with nothing of the file.
func TestNoFileIsAttachedBecauseABodyNamesIt(t *testing.T) {
	each(t, allSix, func(t *testing.T, profile string) {
		w := open(t)
		writeFile(t, filepath.Join(w.Root, "notes.txt"), "the file's contents")
		writeFile(t, filepath.Join(w.Root, "src", "override_x.go"), "the file's contents")
		writeFile(t, filepath.Join(w.Root, "shot.png"), pixel)
		a := w.spawn(profile, "a")
		for _, body := range []string{
			"cannot resolve @notes.txt", "see @notes.txt, @./src and @" + w.Root + "/notes.txt:1 for more",
			"a method with @Override on it", "a picture:\n" + w.Root + "/shot.png\nis above",
		} {
			out := w.run(nil, "--json", "send", "a", body)
			if out.code != 0 {
				contains(t, "the refusal", out.stdout, "would attach a file")
				continue
			}
			var m protocol.Message
			must(t, json.Unmarshal([]byte(out.stdout), &m))
			heard := a.requestWith(header(a.finishes(m))).Text()
			for _, attached := range []string{"the file's contents", "<tagged_files>", "@src/override_x.go"} {
				equal(t, fmt.Sprintf("%q brought %q", body, attached), strings.Contains(heard, attached), false)
			}
		}
		a.finishes(a.send("No file is called @missing-one or notes.txt here."))

		// The file appears while the message waits.
		ask[any](w, "pause")
		m := a.send("and then @later.txt too")
		writeFile(t, filepath.Join(w.Root, "later.txt"), "the file's contents")
		ask[any](w, "resume")
		eventually(t, "the message's end", func() bool { return w.current(m).Finished })
		equal(t, "the model got the file", a.heard("the file's contents")+a.heard("<tagged_files>"), 0)
	})
}

func TestNoSkillOfCodexIsAttachedBecauseABodyNamesIt(t *testing.T) {
	each(t, "codex", func(t *testing.T, profile string) {
		w := open(t)
		a := w.prepare(profile, "a")
		skills := map[string]string{
			"own": a.home + "/.codex/skills", "grouped": a.home + "/.codex/skills/team", "shared": a.home + "/.agents/skills",
			"project": w.Root + "/.agents/skills", "local": w.Root + "/.codex/skills",
		}
		for name, folder := range skills {
			writeFile(t, filepath.Join(folder, name, "SKILL.md"), "---\nname: "+name+"\ndescription: A skill.\n---\nthe file's contents\n")
		}
		a.launch().is(protocol.ActivityIdle)
		for name := range skills {
			out := w.run(nil, "send", "a", "Why is `$"+name+"` empty here?", "--wait", "ended")
			equal(t, "the model got the skill "+name, slices.ContainsFunc(a.model.Requests(), func(r stub.Request) bool {
				return strings.Contains(r.Text(), "the file's contents")
			}), false)
			contains(t, "the refusal", out.stderr, "would attach a file", "$"+name)
		}
		a.finishes(a.send("No skill is called $missing here."))
	})
}

func TestAWaitEndsWithTheReplyOrTheError(t *testing.T) {
	each(t, allSix, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		for i := range 5 {
			m := ask[protocol.Message](w, "send", "a", fmt.Sprintf("Be quick, %d.", i), "--wait", "ended")
			equal(t, "the reply", m.Turn.Reply, answerTo(a.requestWith(header(m)).N))
		}
		a.expect("Fail now.").Open(stub.Reply{Status: 400})
		out := w.run(nil, "send", "a", "Fail now.", "--wait", "ended")
		equal(t, "the exit code", out.code, 4)
		contains(t, "the receipt", out.stdout, "stub error 400")
	})
}

// A turn lasts longer than the gap here. It is a hop if it only answers, and work if it uses another tool.
func TestAnExchangeWithNoWorkIsALoopHoweverSlow(t *testing.T) {
	each(t, allSix, func(t *testing.T, profile string) {
		w := open(t, settings{"guards.loop_hops": 1, "guards.loop_gap": "1ms"})
		peer := w.spawn("demo", "peer", "--turn", "10ms")
		a := w.prepare(profile, "a")
		if profile == "gemini" {
			askWith[any](w, a.env, "setup", "gemini")
		}
		a.launch(map[string][]string{"gemini": {"--yolo"}, "qwen": {"--yolo"}, "copilot": {"--allow-all-tools"}, "opencode": {"--auto"}}[profile]...)
		answer := func(body string, work bool) protocol.Message {
			peer.press(end) // A person's key starts the count afresh.
			peer.until("to have had a key", func(p protocol.Pane) bool { return p.Typing })
			turn := a.expect(body)
			asked := peer.sendTo("a", body)
			turn.begun().tool("panes", nil)
			if work {
				turn.calls(stub.Call{Command: "echo done"})
				turn.result()
			}
			turn.tool("send", arguments{"to": "peer", "body": "Thanks for: " + body})
			turn.end()
			a.finishes(asked)
			return w.first("the answer", func(m protocol.Message) bool { return m.ReplyTo == "" && m.Body == "Thanks for: "+body })
		}
		peer.finishes(answer("Some work.", true))
		stays(w, answer("Thank you.", false), protocol.HoldLoop)
	})
}

func TestTheReplyOfAnAgentThatExitsAtOnceIsInItsReceipt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	program := filepath.Join(r.dir, "quitter")
	writeScript(t, program, `printf '\033[?2004h'; read -r header; read -r body
id=${header##* }
printf '{"prompt": "[Wilco MSG] from: user id: %s\\nAnswer and go."}\n' "$id" >"$1.jsonl"
{ /usr/bin/yes '{}' | /usr/bin/head -n 5000; echo '{"reply": "Goodbye."}'; } >>"$1.jsonl"`)
	r.writeProfile("quitter", fmt.Sprintf(`
launch = { program = [%q], start = ["${conversation}"] }
transcript.path = "${conversation}.jsonl"
transcript.fact = [
  { name = "prompt", when = { prompt = ".+" }, kind = "taken", text = ["prompt"] },
  { name = "reply", when = { reply = ".+" }, kind = "turn-ended", outcome = "ended", text = ["reply"] },
]`, program))
	w := r.window("project")
	for i := range 10 {
		name := fmt.Sprint("a", i)
		a := &agent{t: t, w: w, name: name, id: ask[protocol.Pane](w, "spawn", "quitter", "--name", name).ID}
		m := a.send("Answer and go.")
		eventually(t, "Paste Anyway", func() bool { return slices.Contains(w.current(m).Actions, protocol.ActionPasteAnyway) })
		w.do("paste-anyway", m)
		a.press(enter)
		turn := w.ended(m).Turn
		equal(t, "the end of the turn", string(turn.Outcome)+": "+turn.Reply, "ended: Goodbye.")
	}
}
