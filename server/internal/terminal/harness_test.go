package terminal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
)

const (
	patience = 30 * time.Second
	raw      = "stty raw -echo; "
	pasteOn  = `\033[?2004h`
)

// program is a shell script in a pane of 80x24.
type program struct {
	*Terminal
	t   *testing.T
	dir string
}

func run(t *testing.T, script string) program {
	t.Helper()
	dir := t.TempDir()
	spec := Spec{Argv: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}, Dir: dir, Cols: 80, Rows: 24, Scrollback: 100}
	p, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return program{p, t, dir}
}

// recorder prints setup, and then keeps every byte that it is sent.
func recorder(t *testing.T, setup string) program {
	t.Helper()
	p := run(t, raw+`printf '`+setup+`ready'; exec cat >input`)
	p.awaitText("ready")
	return p
}

// await looks again only when the pane says that it has changed.
func (p program) await(what string, holds func(*screen.Screen, evidence.Input) bool) {
	p.t.Helper()
	for deadline := time.After(patience); ; {
		var ok bool
		if p.Inspect(func(s State) { ok = holds(s.Screen, s.Input) }); ok {
			return
		}
		select {
		case <-p.Changed():
		case <-deadline:
			p.t.Fatalf("gave up waiting for %s; the screen is:\n%s", what, p.text())
		}
	}
}

func (p program) awaitText(text string) {
	p.t.Helper()
	p.await(text, func(s *screen.Screen, _ evidence.Input) bool { return strings.Contains(s.String(), text) })
}

func (p program) awaitExit() int {
	p.t.Helper()
	select {
	case <-p.Done():
	case <-time.After(patience):
		p.t.Fatal("the program did not exit")
	}
	return p.ExitCode()
}

// received checks that the program has been sent want, and nothing before it.
func (p program) received(want string) {
	p.t.Helper()
	var got []byte
	for deadline := time.Now().Add(patience); len(got) < len(want) && time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		got, _ = os.ReadFile(filepath.Join(p.dir, "input"))
	}
	if string(got) != want {
		p.t.Fatalf("the program got %d bytes, %.200q; want %d, %.200q", len(got), got, len(want), want)
	}
}

func (p program) text() (text string) {
	p.Inspect(func(s State) { text = s.Screen.String() })
	return text
}

func (p program) state() (state State) {
	p.Inspect(func(s State) { state = s })
	return state
}

func (p program) typed() evidence.Input { return p.state().Input }

// Paste and Press look again, as the server does, for as long as the screen changes first.
func (p program) Paste(text string) error {
	return p.afterLook(func(generation uint64) error { return p.Terminal.Paste(generation, text) })
}

func (p program) Press(names ...string) error {
	return p.afterLook(func(generation uint64) error { return p.Terminal.Press(generation, names...) })
}

func (p program) afterLook(write func(generation uint64) error) error {
	for {
		if err := write(p.state().Generation); !errors.Is(err, ErrStale) {
			return err
		}
	}
}

func (p program) person() func(string) {
	v := p.Attach("", 0, 0)
	return func(input string) { v.Type([]byte(input)) }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
