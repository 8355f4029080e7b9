package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/internal/wire"
	"wilco/server/lab"
)

// olderRelease is the binary with another version in place of its own, in a folder of its own.
func olderRelease(r *lab.Machine) (path, version string) {
	r.T.Helper()
	program, err := os.ReadFile(lab.Binary)
	lab.Must(r.T, err)
	version = strings.Replace(wire.Version, "-dev", "-old", 1)
	path = filepath.Join(r.Scratch, "extension-"+version, "wilco")
	lab.WriteFile(r.T, path+".bytes", string(bytes.ReplaceAll(program, []byte(wire.Version), []byte(version))))
	// A file that this process wrote could still be open in a fork, and so too busy to run.
	lab.Must(r.T, exec.Command("install", path+".bytes", path).Run())
	return path, version
}

func TestAnUpdateLeavesTheOldServerWorkingAndItsRestartCutsNoTurn(t *testing.T) {
	w := open(t)
	a := w.Prepare("claude", "builder")
	w.Stop()
	old, oldVersion := olderRelease(w.Machine)
	start := w.Command("server", "start")
	start.Path = old
	lab.Must(t, start.Run())
	w.Start()
	lab.Must(t, os.RemoveAll(filepath.Dir(old)))

	// The MCP server is the binary whose folder has just gone.
	u := a.Launch().Is(protocol.ActivityIdle).Work()
	lab.Contains(t, "the list of panes", u.Tool("panes", arguments{}), "builder")
	u.End()
	before := a.Finishes(u.Message)
	lab.Contains(t, "the status", w.Run("server", "status").Stdout, oldVersion, wire.Version, "wilco server restart")
	lab.Equal(t, "the server", w.Conn.Server().Version, oldVersion)

	// The new server takes the old release's holder up as it is, in the middle of a turn and of a wait for that.
	u, pid := a.Work().Streams(), a.Pane().PID
	waiting := w.OnTerminal("status", u.Message.ID, "--wait", "ended", "--timeout", "0")
	waiting.Prints("Waiting until ended")
	w.Output("server", "restart")
	w.Start()
	lab.Equal(t, "the server", w.Conn.Server().Version, wire.Version)
	lab.Equal(t, "the agent", a.Pane().PID, pid)
	u.Undisturbed()
	lab.Contains(t, "the list of panes", u.Tool("panes", arguments{}), "builder")
	u.End()
	lab.Contains(t, "the end of the wait", waiting.Exits(0), answerTo(u.Request.N))
	lab.Equal(t, "conversations with both messages", conversationsWith(a, before, a.Finishes(a.Send("After the update."))), 1)
}

// speakNewer stands before the server's socket, and makes every client seem to speak the next protocol.
func speakNewer(w *lab.Window) {
	w.T.Helper()
	behind := filepath.Join(w.Scratch, "old.sock")
	lab.Must(w.T, os.Rename(w.Socket, behind))
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: w.Socket})
	lab.Must(w.T, err)
	listener.SetUnlinkOnClose(false)
	w.T.Cleanup(func() { listener.Close() })

	field := func(version int) []byte { return fmt.Appendf(nil, `"protocolVersion":%d`, version) }
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("unix", behind)
		if err != nil {
			return
		}
		go func() {
			defer server.Close()
			hello := make([]byte, 4096)
			n, _ := client.Read(hello)
			_, _ = server.Write(bytes.Replace(hello[:n], field(protocol.Version), field(protocol.Version+1), 1))
			_, _ = io.Copy(server, client)
		}()
		_, _ = io.Copy(client, server)
		if still, err := net.Dial("unix", behind); err != nil {
			listener.Close() // It goes with the server that it stands for.
		} else {
			still.Close()
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
}

func TestAClientOfAnotherProtocolNamesBothAndCanRestartTheServer(t *testing.T) {
	w := open(t)
	a := w.Spawn("demo", "builder", "--turn", "10ms")
	before, pid := a.Finishes(a.Send("Before the update.")), a.Pane().PID
	speakNewer(w)

	oneLine(t, w.Run("panes"), wire.Version, "wilco server restart",
		fmt.Sprintf("protocol %d and not %d", protocol.Version, protocol.Version+1))
	lab.Equal(t, "the agent", a.Pane().PID, pid)

	lab.Ask[any](w.With(a.Env...), "server", "restart")
	w.Start()
	lab.Equal(t, "the agent", a.Pane().PID, pid)
	lab.Equal(t, "conversations with both messages", conversationsWith(a, before, a.Finishes(a.Send("After the update."))), 1)
}
