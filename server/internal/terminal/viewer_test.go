package terminal

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/pty/screen"
)

// window is a viewer's terminal. It reads only when it is told to wait.
type window struct {
	*Viewer
	t      *testing.T
	screen *screen.Screen
	read   int
}

func (p program) window(key string, cols, rows int) *window {
	p.t.Helper()
	w := &window{Viewer: p.Attach(key, cols, rows), t: p.t, screen: screen.New(cols, rows, 100)}
	watchdog := time.AfterFunc(patience, w.Detach)
	p.t.Cleanup(func() { watchdog.Stop() })
	must(p.t, w.draw())
	return w
}

func (w *window) draw() error {
	output, err := w.Next()
	w.read += len(output)
	_, _ = w.screen.Write(output)
	return err
}

func (w *window) awaitText(text string) {
	w.t.Helper()
	for !strings.Contains(w.screen.String(), text) {
		if err := w.draw(); err != nil {
			w.t.Fatalf("waiting for %q: %v; the window shows:\n%s", text, err, w.screen)
		}
	}
}

func (w *window) awaitEnd() (err error) {
	for err == nil {
		err = w.draw()
	}
	return err
}

func (w *window) agreesWith(p program) {
	w.t.Helper()
	var same bool
	p.Inspect(func(s State) { same = bytes.Equal(reportingFocus(s.Screen.Snapshot(0)), w.screen.Snapshot(0)) })
	if !same {
		w.t.Errorf("the window shows:\n%s\nand the pane:\n%s", w.screen, p.text())
	}
}

func TestViewersThatJoinAtAnyMomentAgree(t *testing.T) {
	p := run(t, `printf '\033[>7u`+pasteOn+`'; i=0; while read x; do i=$((i+1)); printf '\033[3%dm語 %d \033[' $((i%8)) $i; printf 0m; done`)
	var windows []*window
	for range 20 {
		must(t, p.Press(slices.Repeat([]string{"enter"}, 20)...))
		windows = append(windows, p.window("", 80, 24))
	}
	p.person()("\x04")
	p.awaitExit()
	for _, w := range append(windows, p.window("", 80, 24)) {
		if err := w.awaitEnd(); !errors.Is(err, ErrExited) {
			t.Fatal(err)
		}
		w.agreesWith(p)
	}
}

func TestAStalledViewerSkipsAhead(t *testing.T) {
	p := run(t, `read x; seq 300000; printf end; exec cat`)
	w := p.window("", 80, 24)
	must(t, p.Press("enter"))
	p.awaitText("end")
	w.awaitText("end")
	w.agreesWith(p)
	if w.read > maxLag {
		t.Errorf("it had to read %d bytes to catch up", w.read)
	}
}

func TestInterruptSkipsWhatAViewerHasYetToShow(t *testing.T) {
	p := run(t, `trap 'echo stopped' INT; read x; seq 20000; printf end; read x; exec cat`)
	w := p.window("", 80, 24)
	must(t, p.Press("enter"))
	p.awaitText("end")
	w.Type([]byte("\x03"))
	w.awaitText("end")
	if w.read > interruptLag {
		t.Errorf("it read %d bytes", w.read)
	}
}

func TestInterruptEndsAFlood(t *testing.T) {
	p := run(t, "exec yes")
	w := p.window("", 80, 24)
	p.awaitText("y\ny")
	w.Type([]byte("\x03"))
	if code := p.awaitExit(); code != 130 {
		t.Errorf("exit code %d", code)
	}
}

func TestTheViewerThatTypedLastSetsTheSize(t *testing.T) {
	p := run(t, `stty -echo; while read x; do printf '\033[H\033[2J'; stty size; done`)
	expect := func(why string, cols, rows int) {
		t.Helper()
		var gotCols, gotRows int
		p.Inspect(func(s State) { gotCols, gotRows = s.Screen.Size() })
		if gotCols != cols || gotRows != rows {
			t.Fatalf("%s: the size is %dx%d, want %dx%d", why, gotCols, gotRows, cols, rows)
		}
	}
	first := p.window("editor", 100, 30)
	expect("the only viewer", 100, 30)
	left := p.window("", 90, 25)
	first.Resize(100, 30)
	expect("a resize, where nobody has typed", 100, 30)
	left.Detach()
	first.Type([]byte("\r"))
	first.awaitText("30 100")

	second := p.window("", 60, 20)
	second.Resize(50, 10)
	second.Type([]byte("\x1b[I\x1b[<35;1;1M"))
	p.person()("a")
	expect("others only look, or have no size", 100, 30)
	second.Type([]byte("\r"))
	p.awaitText("10 50")
	second.Resize(70, 15)
	expect("the typist resizes", 70, 15)
	first.Type([]byte("a"))
	expect("the first types again", 100, 30)

	reloaded := p.window("editor", 110, 35)
	expect("a replacement takes its place", 110, 35)
	reloaded.Detach()
	expect("the typist leaves", 70, 15)
}

func TestAViewerThatShrankBeforeItsSnapshotCameIsRepainted(t *testing.T) {
	p := recorder(t, "")
	w := p.window("", 80, 30)
	w.screen.Resize(80, 10)
	p.Inspect(func(s State) { _, _ = w.screen.Write(s.Screen.Snapshot(0)) })
	if strings.Contains(w.screen.String(), "ready") {
		t.Fatal("the snapshot for the old size did no harm")
	}
	w.Resize(80, 10)
	w.awaitText("ready")
}

func TestAResizeNeitherRepeatsNorLosesScrollback(t *testing.T) {
	p := run(t, `seq 40; printf end; exec cat`)
	p.awaitText("end")
	w := p.window("", 80, 24)
	// Each is a burst of heights, as when a person drags the edge.
	for _, heights := range [][]int{{10}, {30}, {20, 5, 12}} {
		for _, rows := range heights {
			w.screen.Resize(80, rows)
			w.Resize(80, rows)
		}
		must(t, w.draw())
		w.agreesWith(p)
	}

	late := &window{Viewer: p.Attach("", 80, 12), t: t, screen: screen.New(80, 4, 100)}
	late.Resize(80, 4)
	must(t, late.draw())
	late.agreesWith(p)
}

func TestOnlyTheSameKeyReplacesAViewer(t *testing.T) {
	p := recorder(t, "")
	old := p.window("editor", 80, 24)
	kept := []*window{p.window("", 80, 24), p.window("", 80, 24), p.window("other", 80, 24), p.window("editor", 80, 24)}
	if err := old.awaitEnd(); !errors.Is(err, ErrReplaced) {
		t.Errorf("the older viewer ended with %v", err)
	}
	old.Type([]byte("o"))
	old.Detach()
	for _, w := range kept {
		w.Type([]byte("k"))
	}
	p.received("kkkk")
}

func TestThePersonIsSeenToLookAtAProgramThatDoesNotAsk(t *testing.T) {
	p := run(t, `printf '\033[?1004hready'; read x; printf '\033[?1004ldone'; exec cat -v`)
	p.awaitText("ready")
	w := p.window("", 80, 24)
	must(t, p.Press("enter"))
	if w.awaitText("done"); !w.screen.Modes().FocusEvents {
		t.Fatal("the window no longer reports its focus")
	}
	for _, focus := range []string{"\x1b[I", "\x1b[O"} {
		w.Type([]byte(focus))
		p.Inspect(func(s State) {
			if s.Input.Watched != (focus == "\x1b[I") {
				t.Errorf("after %q, watched is %v", focus, s.Input.Watched)
			}
		})
	}
	w.Type([]byte("end\r"))
	if p.awaitText("doneend"); strings.Contains(p.text(), "^[") {
		t.Errorf("the program got a report: %s", p.text())
	}
}
