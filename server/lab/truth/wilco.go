package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/sandbox"
)

// reaction is how long a button is on show before the person presses it.
const reaction = 3 * time.Second

// wilcoSettings are all that differs from the defaults: nobody has a minute for each abandoned draft.
var wilcoSettings = lab.Settings{"holds.abandoned_draft": "6s"}

// wilco carries messages with the real binary, and follows its events as the editor does.
type wilco struct {
	*lab.Agent
	// ids are by mark.
	ids map[string]string
	// clicked is when the person last pressed a button of a message or the pane, by id.
	clicked map[string]time.Time
	// typed reports that the native route is switched off.
	typed bool
	// killed is set from just before the server's end until it is started again.
	killed atomic.Bool
}

func startWilco(m *lab.Machine, agent sandbox.Agent, changes arrangement) *wilco {
	typed := changes.sum().typed
	if typed {
		m.WriteProfile(agent.Name, lab.TypeOnly)
	}
	m.Configure(wilcoSettings)
	window := m.Window(projectFolder)
	a := window.Agent(agent.Name, "agent", m.NewAccount(window.Root, agent))
	changes.launch(a)
	return &wilco{Agent: a, ids: map[string]string{}, clicked: map[string]time.Time{}, typed: typed}
}

func (w *wilco) restart() { w.Restart() }

func (w *wilco) viewer() *exec.Cmd { return w.Viewer() }

// send tries again if the server is killed under it, as a script would. The key makes that safe.
func (w *wilco) send(mark, body string, how manner) bool {
	command := func() *exec.Cmd {
		cmd := w.Window.Command("--json", "send", string(how), "--key", mark, w.Name, "-")
		cmd.Stdin = strings.NewReader(body)
		return cmd
	}
	out, err := command().Output()
	if err != nil && w.killed.Load() {
		w.revive()
		out, err = command().Output()
	}
	if err != nil && w.typed && bytes.Contains(out, []byte("If this message were typed")) {
		return false
	}
	if err != nil {
		w.T.Fatalf("wilco send: %v: %s", err, bytes.TrimSpace(out))
	}
	var m protocol.Message
	lab.Must(w.T, json.Unmarshal(out, &m))
	w.ids[mark] = m.ID
	// The answer to a question goes by the question's own hook.
	if w.typed && m.Route == protocol.RouteNative && !strings.Contains(w.Window.Output("explain", w.Name), "native route is off") {
		w.T.Fatalf("the set-up had no effect: %s took the native route", m.ID)
	}
	return true
}

// command queues a slash command. It is no message, so the judge has only what follows it.
func (w *wilco) command(line string) { w.Window.Output("command", w.Name, line) }

// kill ends the server as a crash would. Another goroutine may call it, once.
func (w *wilco) kill() {
	pid := w.Window.PID()
	w.killed.Store(true)
	_ = syscall.Kill(pid, syscall.SIGKILL) // It fails only if the server has ended already.
}

// revive starts the server again, if it has been killed.
func (w *wilco) revive() {
	if w.killed.Swap(false) {
		<-w.Window.Conn.Done()
		w.Window.Start()
	}
}

// prompt is the id of the one that the agent has open, if Wilco offers its options.
func (w *wilco) prompt() string {
	if p := w.Window.Journal.Pane(w.ID).Prompt; p != nil && len(p.Options) > 0 {
		return p.ID
	}
	return ""
}

func (w *wilco) blocked() bool {
	return w.Window.Journal.Pane(w.ID).Activity == protocol.ActivityBlocked
}

// heldByVim reports that Wilco has said for a while that a message waits for the person to leave Vim's normal mode.
func (w *wilco) heldByVim() bool {
	for mark := range w.ids {
		if f := w.find(mark); strings.Contains(f.HoldDetail, "Vim's normal mode") && time.Since(f.Changed) > reaction {
			return true
		}
	}
	return false
}

func (w *wilco) find(mark string) lab.Followed { return w.Window.Journal.Message(w.ids[mark]) }

func (w *wilco) claimed(mark string) time.Time { return w.find(mark).Claimed }

// promises holds for a while even where Wilco has found no trace, since late evidence may correct that.
func (w *wilco) promises(mark string) bool {
	f := w.find(mark)
	traceless := f.Delivery != nil && (f.Delivery.State == protocol.Unknown || f.Delivery.State == protocol.Idle)
	return f.Claimed.IsZero() && (!traceless || time.Since(f.Changed) < patience/2)
}

func (w *wilco) click(draftLeft bool) string {
	id, args := w.button(draftLeft)
	if args == nil {
		return ""
	}
	w.clicked[id] = time.Now()
	return strings.TrimSpace(strings.Join(args, " ") + " " + w.Window.Run(args...).Stderr)
}

// button is the command behind the button that the person would press now, and whose it is. They never resend.
func (w *wilco) button(draftLeft bool) (id string, args []string) {
	pane, waiting := w.Window.Journal.Pane(w.ID), false
	for mark := range w.ids {
		f := w.find(mark)
		offers := func(action protocol.Action) bool {
			return slices.Contains(f.Actions, action) && time.Since(f.Changed) > reaction && time.Since(w.clicked[f.ID]) > quiet
		}
		switch {
		case offers(protocol.ActionDiscard) && (!f.Claimed.IsZero() || strings.Contains(f.Summary, "may have heard it")):
			return f.ID, []string{"discard", f.ID} // An interrupt has put it back.
		case offers(protocol.ActionSubmit) && !w.blocked():
			return f.ID, []string{"submit", f.ID}
		case offers(protocol.ActionRelease):
			return f.ID, []string{"release", f.ID}
		case offers(protocol.ActionSetDraftAside) && draftLeft:
			return f.ID, []string{"draft", "aside", w.Name}
		}
		waiting = waiting || f.Claimed.IsZero()
	}
	if pane.SavedDraft && !waiting && !pane.Draft && time.Since(w.clicked[w.ID]) > reaction {
		return w.ID, []string{"draft", "restore", w.Name}
	}
	return "", nil
}

func (w *wilco) account(since time.Time) string {
	var out strings.Builder
	explained := w.Window.Run("explain", w.Name)
	fmt.Fprintf(&out, "--- wilco explain\n%s%s\n--- Wilco's events\n", explained.Stdout, explained.Stderr)
	for _, event := range w.Window.Journal.Events() {
		switch at, p, m := event.At.Format(clock), event.Pane, event.Message; {
		case !event.At.After(since):
		case p != nil:
			fmt.Fprintf(&out, "%s pane: %s %s, draft %t, typing %t\n", at, p.Activity, p.Detail, p.Draft, p.Typing)
		case m != nil:
			fmt.Fprintf(&out, "%s %s: %s %s %v\n", at, m.ID, m.Status, m.Summary, m.Actions)
		}
	}
	return out.String()
}
