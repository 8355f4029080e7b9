package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestThePersonIsCalled(t *testing.T) {
	m := newMachine(t, lab.Settings{"notify.long_turn": "1ms"})
	desktop, record, calls := m.Desktop(), filepath.Join(m.Scratch, "call me"), filepath.Join(m.Scratch, "calls; $(true)")
	lab.WriteScript(t, record, `/bin/cat >>"$1"`)
	m.Configure(lab.Settings{"notify.command": []string{record, calls}})
	m.Person("project").With(desktop.Env...).Output("server", "start")
	w := m.Window("project")
	called := func(times int) (last protocol.Call) {
		t.Helper()
		lab.Eventually(t, fmt.Sprint("call ", times), func() bool { return lab.Exists(calls) && strings.Count(lab.ReadFile(t, calls), "\n") >= times })
		lines := strings.Split(strings.TrimSpace(lab.ReadFile(t, calls)), "\n")
		lab.Equal(t, "calls", len(lines), times)
		lab.Must(t, json.Unmarshal([]byte(lines[times-1]), &last))
		return last
	}
	shown := func(times int) string {
		t.Helper()
		lab.Eventually(t, fmt.Sprint("notification ", times), func() bool { return len(desktop.Shown()) >= times })
		lab.Equal(t, "notifications", len(desktop.Shown()), times)
		return desktop.Shown()[times-1]
	}

	// OpenCode does not ask its terminal for the focus.
	asker, failer, watched := w.Prepare("claude", "asker").Launch(), w.Prepare("codex", "failer").Launch(), w.Spawn("opencode", "watched")
	asking, failing, looked := asker.Work(), failer.Work(), watched.Work()
	watched.Press("\x1b[I")
	looked.End()
	watched.Finishes(looked.Message)

	asking.Guarded()
	prompt := asker.Asked("touch")
	lab.Equal(t, "the notification", shown(1), "Wilco: project\nasker needs an answer")
	lab.Equal(t, "the event", called(1).Events[0], protocol.CallEvent{Cause: protocol.CausePrompt, At: called(1).Events[0].At, Pane: "asker", Prompt: prompt.ID})

	failing.Open(stub.Reply{Status: 400})
	lab.Equal(t, "the notification", shown(2), "Wilco: project\nfailer has failed")
	lab.Equal(t, "the cause", called(2).Events[0].Cause, protocol.CauseFailed)
	w.Kill()
	m.Person("project").With(desktop.Env...).Output("server", "start")
	w.Start()

	// Nothing is told again, what comes together is merged, and text stays text.
	w.Configure(lab.Settings{"notify.text": true})
	for _, body := range []string{`<a href="x">R&D</a>`, "Second."} {
		failer.SendTo(protocol.Person, body)
	}
	lab.Equal(t, "the notification", shown(3), "Wilco: project\nfailer has written to you: &lt;a href=\"x\"&gt;R&amp;D&lt;/a&gt;\nfailer has written to you: Second.")
	lab.Equal(t, "the event's text", called(3).Events[0].Text, `<a href="x">R&D</a>`)

	w.Configure(lab.Settings{"notify.desktop": false})
	w.Answers(asker.Asked("touch"), "allow")
	lab.Equal(t, "the cause", called(4).Events[0].Cause, protocol.CauseFinished)
	lab.Throughout(t, lab.AWhile/2, "the desktop is left alone", func() bool { return len(desktop.Shown()) == 3 })

	w.Configure(lab.Settings{"notify.command": []string{"/bin/false"}})
	failer.SendTo(protocol.Person, "Third.")
	lab.Eventually(t, "the failed command to be a problem", func() bool {
		return strings.Contains(fmt.Sprint(lab.Call(w, protocol.WindowGet, protocol.Empty{}).Problems), "notify.command failed")
	})
}
