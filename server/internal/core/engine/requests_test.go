package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/engine"
)

func withPanes(t *testing.T, kind string, names ...string) *window {
	w := newWorld(t).window("here")
	for _, name := range names {
		if err := w.start(name, kind, nil); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func (w *window) send(from, to, body string) (protocol.Message, error) {
	return call(w, from, protocol.MessageSend, protocol.SendParams{To: to, Body: body})
}

func wantRefusal(t *testing.T, err error, code protocol.Code, words string) {
	t.Helper()
	if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != code || !strings.Contains(refusal.Message, words) {
		t.Errorf("got %v, want code %d and %q", err, code, words)
	}
}

func TestNamesMatchAsPeopleTypeThem(t *testing.T) {
	w := withPanes(t, "claude", "Réviseur", "straße")
	for _, name := range []struct{ typed, want string }{{" réviseur ", "Réviseur"}, {"RE\u0301VISEUR", "Réviseur"}, {"STRASSE", "straße"}} {
		if m, err := w.send("", name.typed, "for "+name.typed); m.To != name.want {
			t.Errorf("%q went to %q: %v", name.typed, m.To, err)
		}
	}
	_, err := w.send("", "reviser", "hello")
	wantRefusal(t, err, protocol.CodeNotFound, "Did you mean Réviseur?")
	wantRefusal(t, w.start("RÉVISEUR", "claude", nil), protocol.CodeWrongState, "running already")
	for _, name := range []string{"User", "all", "two words", "a/b", "-flag", "x]", strings.Repeat("é", 65)} {
		wantRefusal(t, w.start(name, "claude", nil), protocol.CodeInvalidParams, name)
	}
}

func TestWindowsThatShareAFolderName(t *testing.T) {
	w := withPanes(t, "claude")
	w.cut = true
	w.apply(engine.Peers{{Workspace: "/one/api"}, {Workspace: "/two/API"}, {Workspace: "/one/web"}})

	var addresses []string
	window, _ := call(w, "", protocol.WindowGet, protocol.Empty{})
	for _, peer := range window.Peers {
		addresses = append(addresses, peer.Address)
	}
	if want := []string{"/one/api", "/two/API", "web"}; !slices.Equal(addresses, want) {
		t.Errorf("got %v, want %v", addresses, want)
	}
	_, err := w.send("", "api/lead", "hello")
	wantRefusal(t, err, protocol.CodeAmbiguous, "/one/api, /two/API")

	reply := begin(w, "", protocol.MessageSend, protocol.SendParams{To: "/two/API/lead", Body: "hello"})
	w.pass(time.Second)
	if m, _ := reply.Result.(protocol.Message); m.Hold != protocol.HoldRemoteAck {
		t.Errorf("held as %q: %v", m.Hold, reply.Err)
	}
}

func TestANewPaneDoesNotGetTheNumberOfOneThatWasJustClosed(t *testing.T) {
	w := withPanes(t, "shell", "")
	if _, err := call(w, "", protocol.PaneClose, protocol.CloseParams{Pane: "shell-1"}); err != nil {
		t.Fatal(err)
	}
	if pane, err := call(w, "", protocol.PaneSpawn, protocol.SpawnParams{Agent: "shell", Terminal: terminal}); pane.Name != "shell-2" {
		t.Errorf("got %q: %v", pane.Name, err)
	}
}

func TestABroadcastSkipsShells(t *testing.T) {
	_, err := call(withPanes(t, "shell", "desk"), "", protocol.MessageBroadcast, protocol.SendParams{Body: "hello"})
	wantRefusal(t, err, protocol.CodeNotFound, "no other agent")
}

func TestRepliesFindTheOtherParty(t *testing.T) {
	w := withPanes(t, "claude", "lead", "builder")
	asked, _ := w.send("lead", "builder", "Build it.")
	answer, _ := call(w, "builder", protocol.MessageSend, protocol.SendParams{ReplyTo: asked.ID, Body: "Built."})
	more, _ := call(w, "builder", protocol.MessageSend, protocol.SendParams{ReplyTo: answer.ID, Body: "And tested."})
	for _, m := range []protocol.Message{answer, more} {
		if m.To != "lead" || m.Thread != asked.ID {
			t.Errorf("%q went to %q in thread %q", m.Body, m.To, m.Thread)
		}
	}
	_, err := call(w, "builder", protocol.MessageWithdraw, protocol.IDParams{ID: asked.ID})
	wantRefusal(t, err, protocol.CodeForbidden, "only its own")
}

// One agent has the backlog in a queue of its own, and the other leaves it in Wilco's.
func TestALongQueueCostsNoMoreForEachMessage(t *testing.T) {
	for _, kind := range []string{"claude", "codex"} {
		for _, to := range []string{"here/a", "there/a"} {
			cost := func(backlog int) (events, writes float64) {
				here := withPanes(t, kind, "a")
				target := here.window(strings.Split(to, "/")[0])
				if err := target.start("a", kind, &fakeAgent{traits: kinds[kind], working: true}); err != nil {
					t.Fatal(err)
				}
				for i := range backlog {
					_, _ = here.send("", to, fmt.Sprint("message ", i))
				}
				a := target.agent("a")
				for range backlog + 1 {
					a.endTurn(protocol.OutcomeEnded, "reply")
					a.redrawn = true
					here.pass(3 * time.Second)
				}
				if len(a.heard) != backlog {
					t.Fatalf("%s heard %d of %d", to, len(a.heard), backlog)
				}
				return float64(here.events+target.events) / float64(backlog), float64(here.disk.written+target.disk.written) / float64(backlog)
			}
			fewEvents, fewWrites := cost(10)
			if events, writes := cost(100); events > 1.2*fewEvents || writes > 1.2*fewWrites {
				t.Errorf("%s in %s: each of 100 took %.1f events and %.1f writes, and each of 10 took %.1f and %.1f", kind, to, events, writes, fewEvents, fewWrites)
			}
		}
	}
}

func TestTheLastClosedPanesComeBackAndTakeNoNameAway(t *testing.T) {
	w := withPanes(t, "claude")
	closed := func() []protocol.ClosedPane {
		window, _ := call(w, "", protocol.WindowGet, protocol.Empty{})
		return window.Closed
	}
	for range 25 {
		if err := w.start("worker", "claude", nil); err != nil {
			t.Fatal(err)
		}
		begin(w, "", protocol.PaneClose, protocol.CloseParams{Pane: "worker"})
		w.pass(time.Second)
	}
	if err := w.start("worker", "claude", nil); err != nil || len(closed()) != 20 {
		t.Fatalf("%d are kept: %v", len(closed()), err)
	}
	oldest := closed()[19].ID
	back, err := call(w, "", protocol.PaneRestart, protocol.RestartParams{Pane: oldest, Terminal: protocol.Terminal{Env: []string{"A=b"}}})
	if back.ID != oldest || back.Name != "worker-1" {
		t.Errorf("%s came back as %s, named %q: %v", oldest, back.ID, back.Name, err)
	}
}
