package terminal

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
)

func TestMissingProgram(t *testing.T) {
	if _, err := Start(Spec{Argv: []string{"sh"}, Env: []string{"PATH=" + t.TempDir()}}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestEnvironmentDescribesThisTerminal(t *testing.T) {
	got := environment(Spec{Dir: "/b", Env: []string{"TERM=dumb", "TERM_PROGRAM=vscode", "COLUMNS=3", "TMUX=x", "PWD=/a"}})
	if want := []string{"TERM_PROGRAM=vscode", "PWD=/b", "TERM=xterm-256color"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestExitLeavesTheLastScreen(t *testing.T) {
	p := run(t, `read x; seq 20000; printf '`+pasteOn+`last words'; exit 3`)
	if code := p.ExitCode(); code != -1 {
		t.Errorf("while it runs the code is %d", code)
	}
	must(t, p.Press("enter"))
	if code := p.awaitExit(); code != 3 || !strings.HasSuffix(p.text(), "20000\nlast words") {
		t.Errorf("code %d, screen:\n%s", code, p.text())
	}
	for _, err := range []error{p.Paste("a"), p.Press("enter")} {
		if !errors.Is(err, ErrExited) {
			t.Errorf("writing after the exit: %v", err)
		}
	}
}

func TestQueriesAreAnsweredOnce(t *testing.T) {
	const queries, answers = `\033[6n\033]7501;?\033\\\033[c`, "\x1b[1;1R\x1b]7501;?\x1b\\\x1b[?1;2c"
	for viewers := range 3 {
		p := run(t, raw+`printf 'set\r'; head -c1 >/dev/null; printf '`+queries+`ready'; exec cat >input`)
		p.awaitText("set")
		var windows []*window
		for range viewers {
			windows = append(windows, p.window("", 80, 24))
		}
		must(t, p.Press("x"))
		p.awaitText("ready")
		for _, w := range windows {
			if w.awaitText("ready"); w.screen.Replies() != nil {
				t.Error("a query reached a viewer")
			}
			w.Type([]byte(answers))
		}
		must(t, p.Press("x"))
		p.received(answers + "x")
	}
}

func TestTorn(t *testing.T) {
	t.Parallel()
	for name, halves := range map[string][2]string{
		"sequence": {`half\033[3`, `1m`},
		"frame":    {`\033[?2026hhalf`, `\033[?2026l`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := run(t, raw+`printf '`+halves[0]+`'; head -c1 >/dev/null; printf '`+halves[1]+`whole'; exec cat`)
			drawing := func() (d drawing) {
				p.locked(func() { d = p.drawing })
				return d
			}
			p.await("a tear", func(*screen.Screen, evidence.Input) bool { return !p.drawing.until.IsZero() })
			torn := drawing()
			halfway := torn.until.Add(-maxDrawing / 2)
			if !torn.open(halfway) {
				t.Error("it is not torn")
			}
			p.await("the tear to time out", func(*screen.Screen, evidence.Input) bool { return !p.drawing.open(time.Now()) })
			must(t, p.Press("x"))
			p.awaitText("whole")
			if whole := drawing(); whole.open(halfway) {
				t.Error("it is still torn")
			}
		})
	}
}

func TestAWriteRestsOnTheVeryStateThatWasRead(t *testing.T) {
	p := run(t, raw+`printf '`+pasteOn+`ready'; head -c1 >/dev/null; printf dialog; exec cat >input`)
	p.awaitText("ready")
	for name, change := range []func(){
		func() { must(t, p.Press("x")); p.awaitText("dialog") },
		func() { p.person()("k") },
		func() { p.Attach("", 70, 20) },
	} {
		read := p.state().Generation
		change()
		if err := errors.Join(p.Terminal.Press(read, "enter"), p.Terminal.Paste(read, "ours")); !errors.Is(err, ErrStale) {
			t.Errorf("after change %d: %v", name, err)
		}
	}
	must(t, p.Press("y"))
	p.received("ky")
}
