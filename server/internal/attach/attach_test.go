package attach

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"wilco/protocol"
	"wilco/pty/keys"
	"wilco/pty/screen"
	"wilco/server/internal/terminal"
)

const (
	patience = 30 * time.Second
	// agent sets every kind of mode, and shows each byte that it gets.
	agent = `stty raw -echo; printf '\033]2;agent\a\033[?1049;2004;1003;1006;1004h\033[>7u\033[?25l\033[31mready'; exec cat -v`
	// login runs the client, and then says whether the terminal's settings survived.
	login = `printf '\033]2;mine\a'; before=$(stty -g); sh -c 'echo $$ >pid; exec "$@"' - "$@"
		[ "$before" = "$(stty -g)" ] && echo restored; exec cat`
)

// TestMain doubles as the client, given a socket, a pane and a viewer's key.
func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "attach" {
		os.Exit(m.Run())
	}
	dial := func(context.Context) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, &net.UnixAddr{Name: os.Args[2]})
	}
	if ending, err := Run(context.Background(), dial, Hello{Pane: os.Args[3], Viewer: os.Args[4]}, os.Stdin, os.Stdout); err != nil {
		fmt.Println(err)
	} else {
		fmt.Println(ending)
	}
}

// terminal is a pane that stands in for an agent's terminal or a person's.
type tab struct {
	*terminal.Terminal
	t      *testing.T
	dir    string
	person *terminal.Viewer
}

func start(t *testing.T, cols int, argv ...string) *tab {
	t.Helper()
	dir := t.TempDir()
	env := []string{"PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"}
	p, err := terminal.Start(terminal.Spec{Argv: argv, Env: env, Dir: dir, Cols: cols, Rows: 24, Scrollback: 2000})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return &tab{p, t, dir, p.Attach("", 0, 0)}
}

func (w *tab) send(input string) { w.person.Type([]byte(input)) }

func (w *tab) await(what string, holds func(*screen.Screen) bool) {
	w.t.Helper()
	for deadline := time.After(patience); ; {
		var ok bool
		var text string
		if w.Inspect(func(s terminal.State) { ok, text = holds(s.Screen), s.Screen.String() }); ok {
			return
		}
		select {
		case <-w.Changed():
		case <-deadline:
			w.t.Fatalf("gave up waiting for %s; the screen is:\n%s", what, text)
		}
	}
}

func (w *tab) awaitText(text string) {
	w.t.Helper()
	w.await(text, func(s *screen.Screen) bool { return strings.Contains(s.String(), text) })
}

// endsWith checks the client's last line, and that the terminal is as it was.
func (w *tab) endsWith(line string) {
	w.t.Helper()
	w.awaitText(line + "\nrestored")
	w.await("the modes and title of before", func(s *screen.Screen) bool {
		return s.Modes() == screen.Modes{} && s.Title() == "mine"
	})
}

func (w *tab) signalClient(signal syscall.Signal) {
	w.t.Helper()
	var pid int
	text, _ := os.ReadFile(filepath.Join(w.dir, "pid"))
	if _, err := fmt.Sscan(string(text), &pid); err != nil {
		w.t.Fatal(err)
	}
	if err := syscall.Kill(pid, signal); err != nil {
		w.t.Fatal(err)
	}
}

// server serves one pane, called "agent", to viewers of up to 200x50.
type server struct {
	*tab
	socket string
	conns  chan net.Conn
	served chan struct{}
}

func serve(t *testing.T, script string) *server {
	t.Helper()
	dir, err := os.MkdirTemp("", "attach") //nolint:usetesting // a test's own folder is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	s := &server{start(t, 80, "sh", "-c", script), filepath.Join(dir, "s"), make(chan net.Conn, 9), make(chan struct{}, 9)}
	listener, err := net.Listen("unix", s.socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		listener.Close()
		os.Remove(dir)
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			s.conns <- conn
			go func() {
				Serve(conn.(*net.UnixConn), 200, 50, s.show)
				s.served <- struct{}{}
			}()
		}
	}()
	return s
}

func (s *server) show(v *Visit) error {
	switch v.Hello.Pane {
	case "agent":
		v.Show(s.Terminal, func() Ending { return Ending{Reason: Exited, Code: s.ExitCode()} })
	case "restarting":
		v.begin(nil)
		v.end(Ending{Reason: Restarting, Pane: "agent"})
	default:
		return protocol.Errorf(protocol.CodeNotFound, "no pane is called %s", v.Hello.Pane)
	}
	return nil
}

func (s *server) client(name, key string) []string {
	self, _ := os.Executable()
	return []string{self, "attach", s.socket, name, key}
}

func (s *server) attach(name, key string, cols int) *tab {
	return start(s.t, cols, append([]string{"sh", "-c", login, "-"}, s.client(name, key)...)...)
}

func (s *server) awaitServed() {
	s.t.Helper()
	select {
	case <-s.served:
	case <-time.After(patience):
		s.t.Fatal("Serve did not return")
	}
}

func TestScreenKeysAndSizePassThrough(t *testing.T) {
	s := serve(t, agent)
	s.awaitText("ready")
	w := s.attach("agent", "", 120)
	w.awaitText("ready")
	w.await("the agent's modes", func(s *screen.Screen) bool {
		m := s.Modes()
		return m.AltScreen && m.KittyFlags == 7 && m.MouseEncoding == 1006 && s.Title() == "agent"
	})
	w.send("a\x03\x1b[13;2u" + keys.PasteStart + "\x1d" + keys.PasteEnd)
	w.awaitText("readya^C^[[13;2u^[[200~^]^[[201~")

	hasSize := func(cols, rows int) {
		s.await("the size", func(s *screen.Screen) bool { c, r := s.Size(); return c == cols && r == rows })
	}
	hasSize(120, 24)
	w.person.Resize(90, 40)
	hasSize(90, 40)
	w.person.Resize(300, 60)
	hasSize(200, 50)
}

func TestEveryEndingRestoresTheTerminal(t *testing.T) {
	detached := Ending{Reason: Detached}
	for name, c := range map[string]struct {
		cause func(*server, *tab)
		want  Ending
	}{
		"legacy key": {func(_ *server, w *tab) { w.send("\x1d") }, detached},
		"kitty key":  {func(_ *server, w *tab) { w.send("\x1b[93;5u") }, detached},
		"SIGTERM":    {func(_ *server, w *tab) { w.signalClient(syscall.SIGTERM) }, detached},
		"SIGHUP":     {func(_ *server, w *tab) { w.signalClient(syscall.SIGHUP) }, detached},
		"exit":       {func(s *server, _ *tab) { s.Close() }, Ending{Reason: Exited, Code: 129}},
		"holder":     {func(s *server, _ *tab) { (<-s.conns).Close() }, Ending{Reason: Lost}},
		"reload":     {func(s *server, _ *tab) { s.attach("agent", "tab", 80).awaitText("ready") }, Ending{Reason: Replaced}},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, agent)
			w := s.attach("agent", "tab", 80)
			w.awaitText("ready")
			c.cause(s, w)
			w.endsWith(c.want.String())
			s.awaitServed()
			if c.want.Reason != Exited {
				s.send("!")
				s.awaitText("ready!")
			}
		})
	}
}

func TestAViewerFollowsARestart(t *testing.T) {
	s := serve(t, agent)
	w := s.attach("restarting", "", 80)
	w.awaitText("ready")
	w.send("on\x1d")
	w.endsWith(Ending{Reason: Detached}.String())
	s.awaitText("readyon")
}

func TestKeysBeforeTheDetachKeyArrive(t *testing.T) {
	s := serve(t, agent)
	w := s.attach("agent", "", 80)
	w.awaitText("ready")
	w.send("before\x1dafter")
	s.awaitServed()
	s.send("!")
	s.awaitText("readybefore!")
}

func TestDetachKeySplitAcrossReads(t *testing.T) {
	var finder detachFinder
	now := time.Now()
	for _, read := range []struct {
		after         time.Duration
		input, before string
		found         bool
	}{
		{0, "a\x1b[93", "a\x1b[93", false},
		{0, ";5ub", "", true},
		{0, keys.PasteStart, keys.PasteStart, false},
		{0, "\x1d", "\x1d", false},
		{time.Minute, "c\x1d", "c", true},
	} {
		now = now.Add(read.after)
		if before, found := finder.cut([]byte(read.input), now); string(before) != read.before || found != read.found {
			t.Errorf("%q: got %q, %v", read.input, before, found)
		}
	}
}

func TestWhatTheTerminalShowedStaysInItsScrollback(t *testing.T) {
	s := serve(t, "seq 101 130; printf ready; exec cat")
	s.awaitText("ready")
	w := start(t, 80, append([]string{"sh", "-c", `seq 40; exec "$@"`, "-"}, s.client("agent", "")...)...)
	var want []string
	for _, span := range [][2]int{{1, 40}, {101, 130}} {
		for n := span[0]; n <= span[1]; n++ {
			want = append(want, fmt.Sprint(n))
		}
	}
	w.await("every line, once", func(s *screen.Screen) bool {
		return strings.Join(append(s.History(), s.String()), "\n") == strings.Join(append(want, "ready"), "\n")
	})
}

func TestTheServerLetsGoOfAKilledClientsTerminal(t *testing.T) {
	s := serve(t, agent)
	w := s.attach("agent", "", 80)
	w.awaitText("ready")
	w.signalClient(syscall.SIGKILL)
	s.awaitServed()
	w.send("for the shell")
	w.awaitText("for the shell")
	s.send("!")
	s.awaitText("ready!")
}

func TestAFrozenTerminalDelaysNobodyAndCatchesUp(t *testing.T) {
	s := serve(t, `echo ready; read x; seq 300000; exit 4`)
	w := s.attach("agent", "", 80)
	w.awaitText("ready")
	w.Inspect(func(terminal.State) { // it reads nothing meanwhile
		s.send("\r")
		s.awaitText("300000")
	})
	w.endsWith("299999\n300000\n\nThe agent exited with code 4.")
}

func TestRefusals(t *testing.T) {
	s := serve(t, agent)
	s.attach("nobody", "", 80).endsWith("no pane is called nobody")
	s.attach("agent", "", 201).awaitText("this terminal is 201x24, over the limit of 200x50")
	s.attach("agent", "", 200).awaitText("ready")

	null, _ := os.Open(os.DevNull)
	defer null.Close()
	if _, err := Run(t.Context(), nil, Hello{}, null, null); err == nil || !strings.Contains(err.Error(), "needs a terminal") {
		t.Errorf("without a tab: %v", err)
	}
}

// Whatever follows a greeting, the server comes to the end of it and lets the client go.
func FuzzFrames(f *testing.F) {
	for _, seed := range []string{"", "s\x00\x14" + `{"cols":-1,"rows":9}`, "s\x00\x15" + `{"cols":999,"rows":9}`, "s\xff\xff", "?\x00\x01xs\x00", "s\x7f\xff" + strings.Repeat("[", 1<<15)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, frames string) {
		s := serve(t, agent)
		conn, err := net.Dial("unix", s.socket)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(conn, "h\x00\x10"+`{"pane":"agent"}`+frames) // it may hang up first
		conn.Close()
		s.awaitServed()
		s.await("a size within the limit", func(s *screen.Screen) bool { cols, rows := s.Size(); return cols <= 200 && rows <= 50 })
		if s.ExitCode() >= 0 {
			t.Error("the pane has ended")
		}
	})
}

func TestADescriptorThatIsNoTerminalIsRefused(t *testing.T) {
	s := serve(t, agent)
	conn, err := net.Dial("unix", s.socket)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	file, err := os.Create(filepath.Join(s.dir, "file"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	_, _, _ = conn.(*net.UnixConn).WriteMsgUnix([]byte("h\x00\x10"+`{"pane":"agent"}`), syscall.UnixRights(int(file.Fd())), nil)
	if _, err := (frameReader{conn}).ending(nil); err == nil || !strings.Contains(err.Error(), "not a terminal") {
		t.Errorf("got %v", err)
	}
}

func TestABadGreetingIsRefused(t *testing.T) {
	s := serve(t, agent)
	for _, greeting := range []string{"Content-Length: 2\r\n\r\n{}", "h\x00\x01{", "d\x00\x02{}", "h\xff\xff"} {
		conn, err := net.Dial("unix", s.socket)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(conn, greeting)
		var refusal *protocol.Error
		if _, err := (frameReader{conn}).ending(nil); !errors.As(err, &refusal) || refusal.Code != protocol.CodeInvalidParams {
			t.Errorf("%q: got %v", greeting, err)
		}
		conn.Close()
		s.awaitServed()
	}
}
