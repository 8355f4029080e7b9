package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/paths"
)

const (
	paneName = "agent"
	// wilcoConfig is all that differs from the defaults: nobody has a minute for each abandoned draft.
	wilcoConfig = "holds.abandoned_draft = \"6s\"\n"
	// reaction is how long a button is on show before the person presses it.
	reaction = 3 * time.Second
)

// wilco carries messages with the real binary, and follows its events as the editor does.
type wilco struct {
	site
	binary string
	conn   *client.Client

	mu sync.Mutex
	// ids are by mark, and messages by id.
	ids      map[string]string
	messages map[string]*followed
	pane     protocol.Pane
	changes  []change
}

type followed struct {
	protocol.Message
	// claimed is when it was first received_and_started, and since is when its row last changed.
	claimed, since time.Time
	// clicked is when the person last pressed one of its buttons.
	clicked time.Time
}

type change struct {
	at   time.Time
	text string
}

func newWilco(s site, binary string) *wilco {
	s.env = append(s.env, paths.EnvHome+"="+s.dir)
	return &wilco{site: s, binary: binary, ids: map[string]string{}, messages: map[string]*followed{}}
}

func (w *wilco) do(args ...string) error {
	_, err := w.output("", w.binary, args...)
	return err
}

func (w *wilco) start() error {
	home := paths.Home{Config: w.dir, State: filepath.Join(w.dir, "state")}
	if err := os.WriteFile(home.Settings(), []byte(wilcoConfig), 0o600); err != nil {
		return err
	}
	if err := w.do(append([]string{"--workspace", w.project, "spawn", w.agent, "--name", paneName, "--"}, w.args...)...); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var err error
	if w.conn, err = client.Connect(ctx, client.Options{Socket: home.Workspace(w.project).Socket, Name: "truth", OnEvent: w.note}); err != nil {
		return err
	}
	_, err = client.Call(ctx, w.conn, protocol.Subscribe, protocol.Empty{})
	return err
}

func (w *wilco) note(event protocol.Event) {
	now := time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	if p := event.Pane; p != nil {
		w.pane = *p
		w.changes = append(w.changes, change{now, fmt.Sprintf("pane: %s %s, draft %t, typing %t", p.Activity, p.Detail, p.Draft, p.Typing)})
	}
	m := event.Message
	if m == nil {
		return
	}
	w.changes = append(w.changes, change{now, fmt.Sprintf("%s: %s %s %v", m.ID, m.Status, m.Summary, m.Actions)})
	f := w.messages[m.ID]
	if f == nil {
		f = &followed{}
		w.messages[m.ID] = f
	}
	if f.Summary != m.Summary || !slices.Equal(f.Actions, m.Actions) {
		f.since = now
	}
	f.Message = *m
	if f.is(protocol.ReceivedAndStarted) && f.claimed.IsZero() {
		f.claimed = now
	}
}

func (f followed) is(state protocol.DeliveryState) bool {
	return f.Delivery != nil && f.Delivery.State == state
}

func (f followed) offers(action protocol.Action) bool {
	return slices.Contains(f.Actions, action) && time.Since(f.since) > reaction && time.Since(f.clicked) > quiet
}

func (w *wilco) restart() error { return w.do("restart", paneName) }

func (w *wilco) viewer() *exec.Cmd {
	return w.command(context.Background(), w.binary, "attach", paneName)
}

func (w *wilco) send(mark, body string, urgent bool) error {
	out, err := w.output(body, w.binary, "--json", "send", fmt.Sprint("--now=", urgent), paneName, "-")
	if err != nil {
		return err
	}
	var m protocol.Message
	if err := json.Unmarshal(out, &m); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ids[mark] = m.ID
	return nil
}

func (w *wilco) find(mark string) followed {
	w.mu.Lock()
	defer w.mu.Unlock()
	if f := w.messages[w.ids[mark]]; f != nil {
		return *f
	}
	return followed{}
}

func (w *wilco) claimed(mark string) time.Time { return w.find(mark).claimed }

// promises holds for a while even where Wilco has found no trace, since late evidence may correct that.
func (w *wilco) promises(mark string) bool {
	f := w.find(mark)
	traceless := f.is(protocol.Unknown) || f.is(protocol.Idle)
	return f.claimed.IsZero() && (!traceless || time.Since(f.since) < patience/2)
}

func (w *wilco) click(draftLeft bool) string {
	args := w.button(draftLeft)
	if args == nil {
		return ""
	}
	if err := w.do(args...); err != nil {
		return err.Error()
	}
	return strings.Join(args, " ")
}

// button is the command behind the button that the person would press now. They never resend.
func (w *wilco) button(draftLeft bool) (args []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	waiting := false
	for f := range maps.Values(w.messages) {
		switch {
		case f.offers(protocol.ActionDiscard) && !f.claimed.IsZero():
			args = []string{"discard", f.ID} // An interrupt has put it back.
		case f.offers(protocol.ActionSubmit) && w.pane.Activity != protocol.ActivityBlocked:
			args = []string{"submit", f.ID}
		case f.offers(protocol.ActionSetDraftAside) && draftLeft:
			args = []string{"draft", "aside", paneName}
		default:
			waiting = waiting || f.claimed.IsZero()
			continue
		}
		f.clicked = time.Now()
		return args
	}
	if w.pane.SavedDraft && !waiting && !w.pane.Draft {
		w.pane.SavedDraft = false
		return []string{"draft", "restore", paneName}
	}
	return nil
}

func (w *wilco) account(since time.Time) string {
	explained, err := w.output("", w.binary, "explain", paneName)
	if err != nil {
		explained = []byte(err.Error())
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var out strings.Builder
	fmt.Fprintf(&out, "--- wilco explain\n%s\n--- Wilco's events\n", explained)
	for _, c := range w.changes {
		if c.at.After(since) {
			fmt.Fprintln(&out, c.at.Format(clock), c.text)
		}
	}
	return out.String()
}

func (w *wilco) stop() {
	if w.conn != nil {
		w.conn.Close()
	}
	_ = w.do("server", "stop")
}
