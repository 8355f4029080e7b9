package hub

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/config"
)

// A window is a hub whose panes are shells, at which messages stay queued.
// Delivery to agents is tested in the queue, and end to end.
type window struct {
	*Hub
	t *testing.T
}

var person Caller

func newWindow(t *testing.T, panes ...string) *window {
	t.Helper()
	dir := t.TempDir()
	w := &window{t: t, Hub: must(Open(Options{
		Workspace: dir, Database: filepath.Join(dir, "wilco.db"), Wilco: filepath.Join(dir, "wilco"),
		Settings: config.Default(), Log: zap.NewNop(),
	}))}
	t.Cleanup(func() { w.Close() })
	for _, name := range panes {
		must(w.spawn(name))
	}
	return w
}

func (w *window) restart() {
	w.Close()
	w.Hub = must(Open(w.options))
}

func (w *window) spawn(name string) (protocol.Pane, error) {
	env := []string{"SHELL=/bin/sh", "PATH=/usr/bin:/bin", "HOME=" + w.options.Workspace}
	return w.PaneSpawn(w.t.Context(), person, protocol.SpawnParams{Agent: "shell", Name: name, Terminal: protocol.Terminal{Env: env}})
}

func (w *window) as(pane string) Caller {
	return must(withSeat(w.t.Context(), w.Hub, pane, func(_ time.Time, s *seat) (Caller, error) { return Caller{s.ID}, nil }))
}

func (w *window) sendAs(caller Caller, to, body string) (protocol.Message, error) {
	return w.MessageSend(w.t.Context(), caller, protocol.SendParams{To: to, Body: body})
}

func (w *window) get(id string) protocol.Message {
	return must(w.MessageGet(w.t.Context(), person, protocol.IDParams{ID: id}))
}

func (w *window) wantRefusal(err error, code protocol.Code, words string) {
	w.t.Helper()
	if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != code || !strings.Contains(refusal.Message, words) {
		w.t.Errorf("got %v, want code %d and %q", err, code, words)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
