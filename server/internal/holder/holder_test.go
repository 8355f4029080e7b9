package holder

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/pty"
	"wilco/server/internal/attach"
	"wilco/server/internal/wire"
)

const (
	patience = 30 * time.Second
	token    = "secret"
	// echo shows each byte that it gets.
	echo = `stty raw -echo; printf '\033[?2004hready'; exec cat -v`
)

// TestMain doubles as a holder, and as a process other than the server that gives one orders.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 4 && os.Args[1] == Verb:
		_ = Main(os.Args[2], os.Args[3])
	case len(os.Args) == 3 && os.Args[1] == "order":
		for _, said := range []hello{{}, {Lead: true}, {Read: &reading{}}, {Show: &attach.Terms{}}, {Revive: "wrong"}, {Lead: true, Revive: token}, {Fetch: "wrong"}, {Lead: true, Fetch: token}} {
			_, err := Address{os.Args[2], RunOf(token)}.ask(said, func(conn *net.UnixConn) error {
				return wire.WriteFrame(conn, request{End: &End{}})
			})
			fmt.Println(err != nil && strings.Contains(err.Error(), "only from its workspace's server"))
		}
	default:
		os.Exit(m.Run())
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A server is this process, leading a holder. It keeps the sum of what it has been told.
type server struct {
	*Conn
	t    *testing.T
	told Report
}

func start(t *testing.T, script string) *server {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "holder") //nolint:usetesting // A socket's path must be short.
	must(t, err)
	at := Address{filepath.Join(dir, "s.sock"), RunOf(token)}
	listener, err := wire.Listen(at.Server)
	must(t, err)
	go wire.Accept(listener, func(conn *net.UnixConn, _ int) { conn.Close() }, func(error) {})
	spec := Spec{Argv: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin", "KEY=hunter2"}, Dir: dir, Folder: dir, Scrollback: 100}
	conn, first, err := Start(os.Args[0], at, spec, "")
	must(t, err)
	t.Cleanup(func() {
		pty.Kill([]pty.Process{conn.Process()})
		listener.Close()
		os.RemoveAll(dir)
	})
	return &server{conn, t, first}
}

// next is the server that follows.
func (s *server) next() *server {
	next := &server{Conn: TakeUp(s.Address, Running(s.Server)[s.Run], s.folder), t: s.t}
	s.t.Cleanup(next.Leave)
	next.await("the run", func(told Report) bool { return told.Run != nil })
	return next
}

func (s *server) await(what string, holds func(told Report) bool) {
	s.t.Helper()
	for deadline := time.After(patience); ; {
		if s.told = s.told.with(s.News()); holds(s.told) {
			return
		}
		select {
		case <-s.Changed():
		case <-deadline:
			s.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (s *server) awaitText(text string) {
	s.t.Helper()
	s.await(text, func(told Report) bool {
		return told.Screen != nil && strings.Contains(told.Screen.Draw(0).String(), text)
	})
}

func (s *server) write(w Write) *Refusal {
	s.t.Helper()
	s.told.Refusal = nil
	number := s.Write(w)
	s.await("the answer", func(told Report) bool { return told.Answered == number })
	return s.told.Refusal
}

func (s *server) hook(token, payload string) {
	must(s.t, PassHook(s.t.Context(), s.Server, protocol.HookParams{Token: token, Payload: json.RawMessage(payload)}))
}

func TestAMissingProgramLeavesNoHolder(t *testing.T) {
	s := start(t, echo)
	other := Address{s.Server, "other"}
	_, _, err := Start(os.Args[0], other, Spec{Argv: []string{"no-such-program"}}, "")
	if _, left := os.Stat(other.Socket()); !errors.Is(err, exec.ErrNotFound) || left == nil || len(Running(s.Server)) != 1 {
		t.Errorf("got %v, with the holders %v", err, Running(s.Server))
	}
}

func TestTheNextServerLearnsWhatWasWrittenAndAloneMayWrite(t *testing.T) {
	s := start(t, echo)
	s.awaitText("ready")
	old := s.told.Screen.Generation
	if refusal := s.write(Write{ID: "first", Generation: old, Paste: "one"}); refusal != nil {
		t.Fatal(refusal)
	}
	s.awaitText("one^[[201~")
	if refusal := s.write(Write{ID: "stale", Generation: old, Paste: "two"}); refusal == nil || !refusal.Stale {
		t.Errorf("a write on an old screen got %v", refusal)
	}
	s.Note(json.RawMessage(`"kept"`))
	s.write(Write{})

	next := s.next()
	next.awaitText("one")
	s.Write(Write{ID: "late", Generation: next.told.Screen.Generation, Paste: "three"})
	next.write(Write{Generation: next.told.Screen.Generation, Press: []string{"x"}})
	next.awaitText("one^[[201~x")
	if run := next.next().told.Run; len(run.Written) != 1 || run.Written[0].ID != "first" || string(run.Note) != `"kept"` || !slices.Contains(run.Env, "KEY=hunter2") {
		t.Errorf("got %+v", run)
	}
}

func TestOnlyTheServerGivesOrders(t *testing.T) {
	s := start(t, echo)
	out, err := exec.Command(os.Args[0], "order", s.Server).Output()
	must(t, err)
	if got, want := strings.Fields(string(out)), "false true true true true false true false"; strings.Join(got, " ") != want {
		t.Errorf("refused: %v, want %v", got, want)
	}
	s.awaitText("ready")
	s.write(Write{Generation: s.told.Screen.Generation, Press: []string{"x"}})
	s.awaitText("readyx")
	if info, err := os.Stat(s.Socket()); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the socket is %v, %v", info, err)
	}
}

func TestHooksWaitForTheNextServerInOrderAndWithinTheirCap(t *testing.T) {
	s := start(t, echo)
	s.Leave()
	const count = 30
	for n := range count {
		s.hook(token, fmt.Sprintf(`[%d,%q]`, n, strings.Repeat("x", maxHookBytes/20)))
	}
	must(t, s.Check())
	hooks := s.next().told.Hooks
	for i, hook := range hooks {
		if want := fmt.Sprintf("[%d,", count-len(hooks)+i); !strings.HasPrefix(string(hook.Payload), want) {
			t.Fatalf("hook %d of %d is %.10s", i, len(hooks), hook.Payload)
		}
	}
	if len(hooks) != 19 {
		t.Errorf("%d hooks were kept", len(hooks))
	}
}

func TestAHookNeedsTheRunsToken(t *testing.T) {
	s := start(t, echo)
	_, err := s.open(t.Context(), hello{Hook: &protocol.HookParams{Token: "wrong", Payload: json.RawMessage("1")}})
	must(t, err)
	s.hook(token, "2")
	s.await("a hook", func(told Report) bool { return len(told.Hooks) > 0 })
	if got := string(s.told.Hooks[0].Payload); got != "2" {
		t.Errorf("got %s", got)
	}
}

func TestAnExitWithNoServerIsLeftOnTheDiskWithoutTheEnvironment(t *testing.T) {
	s := start(t, `until [ -e go ]; do sleep 0.01; done; seq 60; exit 7`)
	s.Leave()
	s.hook(token, `"last words"`)
	must(t, errors.Join(s.Check(), os.WriteFile(filepath.Join(s.folder, "go"), nil, 0o600)))
	for deadline := time.Now().Add(patience); s.Process().Running() && time.Now().Before(deadline); {
		pty.Await(s.Process())
	}
	stored, err := os.ReadFile(exitFile(s.folder))
	if must(t, err); s.Process().Running() || strings.Contains(string(stored), "hunter2") {
		t.Fatalf("running: %v, having left %s", s.Process().Running(), stored)
	}
	told := s.next().told
	if text := Text(told.Screen.Draw(100), true); *told.Exit != 7 || !strings.HasPrefix(text, "1\n2\n") || len(told.Hooks) != 1 {
		t.Errorf("got %+v with %q", told, text)
	}
}

func TestADeletedSocketComesBack(t *testing.T) {
	s := start(t, echo)
	s.Leave()
	must(t, os.Remove(s.Socket()))
	s.next().awaitText("ready")
}

func TestAListenerOutlivesItsServerAndGetsOnlyWhatRestsOnThePresentScreen(t *testing.T) {
	s := start(t, echo)
	s.awaitText("ready")
	lines, err := Listen(t.Context(), s.Server, protocol.HookParams{Token: token, Payload: []byte("{}")})
	must(t, err)
	s.Leave()
	s = s.next()
	s.await("the listener", func(told Report) bool { return told.Listeners != nil && len(*told.Listeners) == 1 })
	to, generation := (*s.told.Listeners)[0].Number, s.told.Screen.Generation

	if refusal := s.write(Write{To: to, Line: "stale", Generation: generation - 1}); refusal == nil || !refusal.Stale {
		t.Errorf("a line for an old screen: %v", refusal)
	}
	if refusal := s.write(Write{To: to, Line: "fresh", Generation: generation}); refusal != nil {
		t.Fatal(refusal.Reason)
	}
	if line, err := lines.ReadString('\n'); line != "fresh\n" {
		t.Errorf("it got %q, %v", line, err)
	}
	s.Dismiss(to)
	s.await("it to go", func(told Report) bool { return len(*told.Listeners) == 0 })
	if s.write(Write{To: to, Line: "late", Generation: generation}) == nil {
		t.Error("a line for a listener that has gone counts as written")
	}
}
