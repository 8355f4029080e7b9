package main

import (
	"database/sql"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	_ "modernc.org/sqlite"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/lab"
)

// An inbox is a pane with one message waiting for it.
type inbox struct {
	person, pane lab.Caller
	id           string
}

func newInbox(t *testing.T) inbox {
	t.Parallel()
	person := newPerson(t)
	pane := asPane(person, "worker")
	return inbox{person, pane, lab.Ask[protocol.Message](person, "send", "worker", "a question").ID}
}

// becomes waits for a status or a delivery state, and checks that no start was claimed on the way.
func (in inbox) becomes(state string) {
	t := in.person.T
	t.Helper()
	lab.Eventually(t, "the message to be "+state, func() bool {
		m := lab.Ask[protocol.Message](in.person, "status", in.id)
		if strings.Contains(fmt.Sprint(m.Timeline), string(protocol.ReceivedAndStarted)) {
			t.Fatalf("a start was claimed: %+v", m.Timeline)
		}
		return string(m.Status) == state || m.Delivery != nil && string(m.Delivery.State) == state
	})
}

func (in inbox) yields(want int) {
	in.person.T.Helper()
	if taken := lab.Ask[[]protocol.Message](in.pane, "inbox", "--take"); len(taken) != want {
		in.person.T.Fatalf("took %+v, want %d", taken, want)
	}
}

func pipe(t lab.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	lab.Must(t, err)
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

func TestATakeThatNobodyCanReadLeavesTheMessageQueued(t *testing.T) {
	in := newInbox(t)
	r, w := pipe(t)
	r.Close()
	take := in.pane.Command("inbox", "--take")
	take.Stdout = w
	if take.Run() == nil {
		t.Error("it succeeded")
	}
	in.becomes("queued")
	in.yields(1)
	in.person.Output("status", in.id, "--wait", "started")
	in.yields(0)
}

func TestATakeThatIsReadInPartIsUnknown(t *testing.T) {
	for name, cut := range map[string]func(in inbox, take *exec.Cmd, output *os.File){
		"the reader leaves":     func(_ inbox, _ *exec.Cmd, output *os.File) { output.Close() },
		"the command is killed": func(_ inbox, take *exec.Cmd, _ *os.File) { _ = take.Process.Kill() },
		"the server is killed": func(in inbox, _ *exec.Cmd, _ *os.File) {
			_ = syscall.Kill(lab.Ask[protocol.InitializeResult](in.person, "server", "status").PID, syscall.SIGKILL)
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := newInbox(t)
			r, w := pipe(t)
			take := in.pane.Command("inbox", "--take")
			take.Stdout = w
			lab.Must(t, take.Start())
			if _, err := r.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
			cut(in, take, r)
			_ = take.Wait()
			in.becomes("unknown")
		})
	}
}

func TestATakeThatCannotBeStoredGivesNothing(t *testing.T) {
	in := newInbox(t)
	file := in.person.Home.Workspace(in.person.Dir).Database()
	db, err := sql.Open("sqlite", file+"?_pragma=busy_timeout(10000)&_txlock=immediate")
	lab.Must(t, err)
	defer db.Close()
	lock, err := db.Begin()
	lab.Must(t, err)
	if out, err := in.pane.Command("inbox", "--take").Output(); err == nil || strings.Contains(string(out), "a question") {
		t.Errorf("got %q, %v", out, err)
	}
	_ = lock.Rollback()
	in.becomes("queued")
	lab.Eventually(t, "the store to work again", func() bool { return len(lab.Ask[[]protocol.Message](in.pane, "inbox")) == 1 })
	in.yields(1)
}

// rawTools starts `wilco mcp` for a test that writes the lines itself.
func (in inbox) rawTools() (server *exec.Cmd, say func(string), hear *os.File) {
	t := in.pane.T
	requests, saying := pipe(t)
	hear, answers := pipe(t)
	server = in.pane.Command("mcp")
	server.Stdin, server.Stdout = requests, answers
	lab.Must(t, server.Start())
	say = func(line string) { _, _ = io.WriteString(saying, line+"\n") }
	say(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	_, err := hear.Read(make([]byte, 1<<16))
	lab.Must(t, err)
	say(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return server, say, hear
}

const (
	takeCall   = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"inbox","arguments":{"take":true}}}`
	cancelTake = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`
)

func TestAToolResultThatIsLostLeavesTheMessageQueued(t *testing.T) {
	in := newInbox(t)
	server, say, hear := in.rawTools()
	hear.Close()
	say(takeCall)
	_ = server.Wait()
	in.becomes("queued")
	in.yields(1)
}

func TestAToolResultThatCrossesItsCancellationIsUnknown(t *testing.T) {
	in := newInbox(t)
	_, say, hear := in.rawTools()
	say(takeCall)
	if _, err := hear.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	say(cancelTake)
	say(`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"task_create","arguments":{"title":"Later"}}}`)
	lab.Eventually(t, "the call after the cancellation", func() bool { return len(lab.Ask[[]protocol.Task](in.person, "task", "list")) == 1 })
	go func() { _, _ = io.Copy(io.Discard, hear) }()
	in.becomes("unknown")
	in.yields(0)
}

func TestATakeOverTheProtocolNeedsNoConfirmation(t *testing.T) {
	in := newInbox(t)
	options := client.Options{}
	for _, variable := range in.pane.Env() {
		switch name, value, _ := strings.Cut(variable, "="); name {
		case protocol.EnvSocket:
			options.Socket = value
		case protocol.EnvToken:
			options.Token = value
		}
	}
	conn, err := client.Connect(t.Context(), options)
	lab.Must(t, err)
	defer conn.Close()
	taken, err := client.Call(t.Context(), conn, protocol.MessageInbox, protocol.InboxParams{Take: true})
	if err != nil || len(taken) != 1 || taken[0].Delivery.State != protocol.ReceivedAndStarted {
		t.Fatalf("got %+v, %v", taken, err)
	}
	in.person.Output("status", in.id, "--wait", "started")
}

func TestAStagedMessageIsNotInTheInbox(t *testing.T) {
	in := newInbox(t)
	in.person.Output("send", "worker", "not before Enter", "--no-submit")
	in.yields(1)
}
