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
)

// olderRelease is the binary with another version in place of its own, in a folder of its own.
func (r *rig) olderRelease() (path, version string) {
	r.t.Helper()
	program, err := os.ReadFile(binary)
	must(r.t, err)
	version = strings.Replace(wire.Version, "-dev", "-old", 1)
	path = filepath.Join(r.dir, "extension-"+version, "wilco")
	writeFile(r.t, path+".bytes", string(bytes.ReplaceAll(program, []byte(wire.Version), []byte(version))))
	// A file that this process wrote could still be open in a fork, and so too busy to run.
	must(r.t, exec.Command("install", path+".bytes", path).Run())
	return path, version
}

func TestAnUpdateLeavesTheOldServerWorkingUntilItIsRestarted(t *testing.T) {
	w := open(t)
	a := w.prepare("claude", "builder")
	w.stop()
	old, oldVersion := w.olderRelease()
	start := w.command(t.Context(), nil, "server", "start")
	start.Path = old
	must(t, start.Run())
	w.start()
	must(t, os.RemoveAll(filepath.Dir(old)))

	// The MCP server is the binary whose folder has just gone.
	u := a.launch().is(protocol.ActivityIdle).work()
	contains(t, "the list of panes", u.tool("panes", arguments{}), "builder")
	u.end()
	before := a.finishes(u.message)
	contains(t, "the status", w.run(nil, "server", "status").stdout, oldVersion, wire.Version, "wilco server restart")
	equal(t, "the server", w.conn.Server().Version, oldVersion)

	askWith[any](w, a.env, "server", "restart")
	w.start()
	equal(t, "the server", w.conn.Server().Version, wire.Version)
	equal(t, "conversations with both messages", a.conversationsWith(before, a.finishes(a.send("After the update."))), 1)
}

// speakNewer stands before the server's socket, and makes every client seem to speak the next protocol.
func (w *window) speakNewer() {
	w.t.Helper()
	behind := filepath.Join(w.dir, "old.sock")
	must(w.t, os.Rename(w.Socket, behind))
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: w.Socket})
	must(w.t, err)
	listener.SetUnlinkOnClose(false)
	w.t.Cleanup(func() { listener.Close() })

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
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
}

func TestAClientOfAnotherProtocolNamesBothAndCanRestartTheServer(t *testing.T) {
	w := open(t)
	a := w.spawn("demo", "builder", "--turn", "10ms")
	before, pid := a.finishes(a.send("Before the update.")), a.pane().PID
	w.speakNewer()

	oneLine(t, w.run(nil, "panes"), wire.Version, "wilco server restart",
		fmt.Sprintf("protocol %d and not %d", protocol.Version, protocol.Version+1))
	equal(t, "the agent", a.pane().PID, pid)

	askWith[any](w, a.env, "server", "restart")
	w.start()
	equal(t, "conversations with both messages", a.conversationsWith(before, a.finishes(a.send("After the update."))), 1)
}
