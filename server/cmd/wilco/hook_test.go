package main

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wilco/server/lab"
)

// listen opens a socket that nobody serves. Its path is short enough for any system.
func listen(t *testing.T) net.Listener {
	dir, err := os.MkdirTemp("/tmp", "wilco") //nolint:usetesting // A test's own folder can be too long for a socket.
	lab.Must(t, err)
	listener, err := net.Listen("unix", filepath.Join(dir, "s.sock"))
	lab.Must(t, err)
	t.Cleanup(func() {
		listener.Close()
		os.RemoveAll(dir)
	})
	return listener
}

func TestHookPassesThePayloadOn(t *testing.T) {
	t.Parallel()
	listener := listen(t)
	cmd := newPerson(t).With("WILCO_SOCKET="+listener.Addr().String(), "WILCO_TOKEN=secret").Command("hook")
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
	frozen := person.With("WILCO_TOKEN=secret", "WILCO_SOCKET="+listen(t).Addr().String())
	for name, test := range map[string]struct {
		caller lab.Caller
		input  io.Reader
	}{
		"outside a pane":        {person, strings.NewReader("{}")},
		"server gone":           {frozen.With("WILCO_SOCKET=" + filepath.Join(person.Dir, "gone")), strings.NewReader("{}")},
		"server not reading":    {frozen, strings.NewReader(`"` + strings.Repeat("x", 1<<20) + `"`)},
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
