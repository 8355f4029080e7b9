package main

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wilco/server/internal/holder"
	"wilco/server/internal/paths"
	"wilco/server/lab"
)

// listen opens the socket of the holder for the token "secret", which nobody serves. Its path is short enough for any system.
func listen(t *testing.T) (server string, _ net.Listener) {
	dir, err := os.MkdirTemp("/tmp", "wilco") //nolint:usetesting // A test's own folder can be too long for a socket.
	lab.Must(t, err)
	server = filepath.Join(dir, "s.sock")
	listener, err := net.Listen("unix", paths.HolderSocket(server, holder.RunOf("secret")))
	lab.Must(t, err)
	t.Cleanup(func() {
		listener.Close()
		os.RemoveAll(dir)
	})
	return server, listener
}

func TestHookPassesThePayloadOn(t *testing.T) {
	t.Parallel()
	server, listener := listen(t)
	cmd := newPerson(t).With("WILCO_SOCKET="+server, "WILCO_TOKEN=secret").Command("hook")
	cmd.Stdin = strings.NewReader(`{"hook_event_name":"Stop"}`)
	lab.Must(t, cmd.Run())
	_ = listener.(*net.UnixListener).SetDeadline(time.Now().Add(lab.Patience))
	conn, err := listener.Accept()
	lab.Must(t, err)
	defer conn.Close()
	frame, _ := io.ReadAll(conn)
	if want := `{"token":"secret","payload":{"hook_event_name":"Stop"},"ancestors":[`; !strings.Contains(string(frame), want) {
		t.Errorf("got %s", frame)
	}
}

func TestHookNeverDisturbsTheAgent(t *testing.T) {
	t.Parallel()
	silent, neverClosed, err := os.Pipe()
	lab.Must(t, err)
	defer silent.Close()
	defer neverClosed.Close()
	person := newPerson(t)
	server, _ := listen(t)
	frozen := person.With("WILCO_TOKEN=secret", "WILCO_SOCKET="+server)
	for name, test := range map[string]struct {
		caller lab.Caller
		input  io.Reader
	}{
		"outside a pane":        {person, strings.NewReader("{}")},
		"holder gone":           {frozen.With("WILCO_SOCKET=" + filepath.Join(person.Dir, "gone")), strings.NewReader("{}")},
		"holder not reading":    {frozen, strings.NewReader(`"` + strings.Repeat("x", 1<<20) + `"`)},
		"not JSON":              {frozen, strings.NewReader("{oops")},
		"input that never ends": {frozen, silent},
	} {
		cmd := test.caller.Command("hook", "--from-a-newer-release", "extra")
		cmd.Stdin = test.input
		if output, err := cmd.CombinedOutput(); err != nil || len(output) > 0 {
			t.Errorf("%s: %v, %q", name, err, output)
		}
	}
}

func TestAListenerWaitsForAnAgentThatIsSlowToWrite(t *testing.T) {
	t.Parallel()
	server, listener := listen(t)
	pane := newPerson(t).With("WILCO_SOCKET="+server, "WILCO_TOKEN=secret")
	start := func(args ...string) (*exec.Cmd, io.Writer) {
		cmd := pane.Command(args...)
		input, err := cmd.StdinPipe()
		lab.Must(t, err)
		lab.Must(t, cmd.Start())
		return cmd, input
	}
	listening, input := start("hook", "--listen")
	for range 2 { // That is twice as long as a plain hook waits.
		plain, _ := start("hook")
		lab.Must(t, plain.Wait())
	}
	_, err := io.WriteString(input, `{"listener": "plugin"}`)
	lab.Must(t, err)
	_ = listener.(*net.UnixListener).SetDeadline(time.Now().Add(lab.Patience))
	conn, err := listener.Accept()
	lab.Must(t, err)
	conn.Close()
	lab.Must(t, listening.Wait())
}
