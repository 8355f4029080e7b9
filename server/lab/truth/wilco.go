package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/sandbox"
	"wilco/server/lab/stub"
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
}

func startWilco(m *lab.Machine, agent sandbox.Agent) (courier, *stub.Model) {
	m.Configure(wilcoSettings)
	window := m.Window(projectFolder)
	a := window.Agent(agent.Name, "agent", m.NewAccount(window.Root, agent))
	return wilco{a.SetUp().Launch(a.Asking...), map[string]string{}, map[string]time.Time{}}, a.Model
}

func (w wilco) restart() { w.Restart() }

func (w wilco) viewer() *exec.Cmd { return w.Viewer() }

func (w wilco) send(mark, body string, urgent bool) {
	cmd := w.Window.Command("--json", "send", fmt.Sprint("--now=", urgent), w.Name, "-")
	cmd.Stdin = strings.NewReader(body)
	var m protocol.Message
	lab.Must(w.T, json.Unmarshal([]byte(lab.Output(w.T, cmd)), &m))
	w.ids[mark] = m.ID
}

func (w wilco) find(mark string) lab.Followed { return w.Window.Journal.Message(w.ids[mark]) }

func (w wilco) claimed(mark string) time.Time { return w.find(mark).Claimed }

// promises holds for a while even where Wilco has found no trace, since late evidence may correct that.
func (w wilco) promises(mark string) bool {
	f := w.find(mark)
	traceless := f.Delivery != nil && (f.Delivery.State == protocol.Unknown || f.Delivery.State == protocol.Idle)
	return f.Claimed.IsZero() && (!traceless || time.Since(f.Changed) < patience/2)
}

func (w wilco) click(draftLeft bool) string {
	id, args := w.button(draftLeft)
	if args == nil {
		return ""
	}
	w.clicked[id] = time.Now()
	return strings.TrimSpace(strings.Join(args, " ") + " " + w.Window.Run(args...).Stderr)
}

// button is the command behind the button that the person would press now, and whose it is. They never resend.
func (w wilco) button(draftLeft bool) (id string, args []string) {
	pane, waiting := w.Window.Journal.Pane(w.ID), false
	for mark := range w.ids {
		f := w.find(mark)
		offers := func(action protocol.Action) bool {
			return slices.Contains(f.Actions, action) && time.Since(f.Changed) > reaction && time.Since(w.clicked[f.ID]) > quiet
		}
		switch {
		case offers(protocol.ActionDiscard) && !f.Claimed.IsZero():
			return f.ID, []string{"discard", f.ID} // An interrupt has put it back.
		case offers(protocol.ActionSubmit) && pane.Activity != protocol.ActivityBlocked:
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

func (w wilco) account(since time.Time) string {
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
