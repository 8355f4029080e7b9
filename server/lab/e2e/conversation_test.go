package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestAnAgentThatRunsAsAToolIsNoEvidence(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Prepare(profile, "a").SetUp()
		var args []string
		if profile == "codex" {
			args = []string{"--sandbox", "danger-full-access"}
		}
		// Agents keep their keys from a shell tool. The nested one gets a model of its own.
		inner, script := w.Models.Model("nested"), filepath.Join(a.Home, "nested")
		env := append(slices.Clip(a.Env), "PATH="+filepath.Dir(lab.Binary)+":"+a.Variable("PATH"))
		exports := strings.ReplaceAll("export '"+strings.Join(env, "' '")+"'", "="+filepath.Base(a.Home)+".", "=nested.")
		lab.WriteScript(t, script, exports+"\n"+a.OneShot+" 'A question from the tool.' </dev/null")

		turn := a.Launch(args...).Is(protocol.ActivityIdle).Work()
		turn.Permitted(script)
		lab.Equal(t, "the nested agent asked its model", slices.ContainsFunc(inner.Requests(), func(r stub.Request) bool {
			return strings.Contains(r.Text(), "A question from the tool.")
		}), true)
		lab.Equal(t, "the turn has ended with the nested agent's", w.Current(turn.Message).Turn == nil, true)
		turn.Open(stub.Reply{Text: "The pane's own."})
		lab.Contains(t, "the reply", a.Finishes(turn.Message).Turn.Reply, "The pane's own.")
		continues(a.Restart(), "The pane's own.")
	})
}

func TestAnAgentBehindNpxOrAScriptIsRecognisedInAShell(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		shell := w.Prepare("shell", "desk")
		lab.WriteScript(t, filepath.Join(w.Root, "start"), profile+"\nexit $?")
		// npx runs the copy in a project's own packages without asking a registry.
		for folder := range strings.SplitSeq(shell.Variable("PATH"), ":") {
			if lab.Exists(filepath.Join(folder, profile)) {
				lab.Must(t, os.Symlink(filepath.Dir(folder), filepath.Join(w.Root, "node_modules")))
				break
			}
		}
		shell.Launch()
		for _, command := range []string{"./start", "npx --offline " + profile} {
			shell.Press(command + `; echo It has "left" ` + command + lab.Enter)
			m := shell.Finishes(shell.Send("Behind " + command + "."))
			lab.Equal(t, "the start rests on the transcript", lab.RestsOn(m, protocol.SourceTranscript), true)
			lab.Equal(t, "the agent in front", shell.Pane().Foreground, profile)
			shell.Enters("/exit")
			shell.Until("to have the shell in front", func(p protocol.Pane) bool { return p.Foreground == "" })
			shell.Shows("It has left " + command)
		}
	})
}

func TestAnAgentUnderTmuxIsHeldByThatName(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		lab.Unavailable(t, err)
	}
	w := open(t)
	shell := w.Prepare("shell", "desk").Launch()
	shell.Press("tmux -S " + filepath.Join(w.Scratch, "tmux") + " new-session claude\\; set destroy-unattached" + lab.Enter)
	shell.Shows("Claude Code")
	m := lab.Await(w, shell.Send("Not through tmux."), protocol.HoldNotReady)
	lab.Contains(t, "the hold", m.HoldDetail, "tmux")
	lab.Equal(t, "Paste Anyway is offered", slices.Contains(m.Actions, protocol.ActionPasteAnyway), false)
}

// The first thread's reply is written while the second, which has the message, is still at work.
func TestAThreadThatRunsOnInCodexIsNoEvidenceForAnother(t *testing.T) {
	w := open(t)
	a := w.Spawn("codex", "a")
	behind := a.Work().Streams()
	a.Press(lab.Left)
	a.Until("to leave the composer", func(p protocol.Pane) bool { return p.Activity == protocol.ActivityBlocked })
	a.Press("n")
	turn := a.Is(protocol.ActivityIdle).Work()
	behind.Open(stub.Reply{Text: "From the first thread."})
	lab.Throughout(t, lab.AWhile, "the second turn goes on", func() bool { return w.Current(turn.Message).Turn == nil })
	turn.Open(stub.Reply{Text: "From the second thread."})
	lab.Contains(t, "the reply", w.Ended(turn.Message).Turn.Reply, "From the second thread.")
	lab.Equal(t, "the first message has the second's reply", strings.Contains(w.Ended(behind.Message).Turn.Reply, "second"), false)
}
