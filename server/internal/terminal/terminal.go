// Package terminal is the terminal that an agent talks to. It keeps the screen,
// answers the agent's queries, shows it to viewers, and is the only writer of its
// input, so that a person's keys and our own never cut into each other.
//
// Nothing here waits for the agent or for a viewer. It must not know which agent
// runs, what a message is, or how a viewer is connected.
package terminal

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"wilco/pty"
	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/wake"
)

const (
	defaultCols, defaultRows = 100, 30
	readSize                 = 16 << 10
	// echoFirst is how long the news of a key waits, so that whoever looks at the screen does not delay its echo.
	echoFirst = 2 * time.Millisecond
)

// Spec says what to run, and on what screen. Argv[0] is looked up in the PATH of Env.
type Spec struct {
	Argv, Env              []string
	Dir                    string
	Cols, Rows, Scrollback int
	// Light has queries about colours answered as by a light theme.
	Light bool
}

// Terminal is one running program and its terminal. It is safe for concurrent use.
type Terminal struct {
	pty     *pty.Terminal
	changed chan struct{}
	done    chan struct{}
	drawing drawing
	writer  writer
	// echoing is set while the news of a key waits.
	echoing atomic.Bool

	mu     sync.Mutex
	screen *screen.Screen
	// generation rises with all that a [State] shows: output, a resize and the person's keys.
	generation uint64
	light      bool
	resized    time.Time
	undrawn    int // the bytes still to come before the program counts as redrawn after a resize
	input      evidence.Input
	deferral   deferral
	viewers    []*Viewer // in the order in which they attached or were resized
	relayed    []byte    // scratch: one read's output for the viewers
	batch      []byte    // scratch: one read's input for the program

	suspension suspension
}

// Start runs a program. If there is no such program, the error wraps exec.ErrNotFound.
func Start(spec Spec) (*Terminal, error) {
	s := screen.New(cmp.Or(spec.Cols, defaultCols), cmp.Or(spec.Rows, defaultRows), spec.Scrollback)
	s.SetLight(spec.Light)
	cols, rows := s.Size()
	term, err := pty.Start(pty.Command{Argv: spec.Argv, Env: environment(spec), Dir: spec.Dir, Cols: cols, Rows: rows})
	if err != nil {
		return nil, err
	}
	t := &Terminal{
		pty: term, screen: s, generation: 1, light: spec.Light,
		changed: make(chan struct{}, 1), done: make(chan struct{}),
		writer: writer{term: term},
	}
	go t.pump()
	return t, nil
}

// environment makes the variables that describe a terminal describe this one,
// and not the one that the person asked from.
func environment(spec Spec) []string {
	env := slices.DeleteFunc(slices.Clone(spec.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"TERM", "COLUMNS", "LINES", "TMUX", "TMUX_PANE", "STY", "PWD"}, name)
	})
	if spec.Dir != "" {
		env = append(env, "PWD="+spec.Dir)
	}
	return append(env, "TERM=xterm-256color")
}

// pump reads the program's output until it has exited.
func (t *Terminal) pump() {
	buf := make([]byte, readSize)
	for {
		n, err := t.pty.Read(buf)
		if err != nil {
			break
		}
		t.locked(func() { t.draw(buf[:n]) })
		if !t.echoing.Load() {
			wake.Signal(t.changed)
		}
	}
	t.pty.Wait()
	t.pty.Close()
	t.locked(func() { t.drawing.set(false, t.changed) })
	close(t.done)
	wake.Signal(t.changed)
}

func (t *Terminal) draw(output []byte) {
	before := t.screen.Modes()
	t.generation++
	if len(t.viewers) == 0 {
		_, _ = t.screen.Write(output) // never fails
	} else {
		t.relayed = t.screen.Relay(t.relayed[:0], output)
		if before.FocusEvents && !t.screen.Modes().FocusEvents {
			t.relayed = append(t.relayed, reportFocus...)
		}
		for _, v := range t.viewers {
			v.show(t.relayed)
		}
	}
	t.input.Undrawn = t.input.Undrawn && t.pty.Unread()
	if before.BracketedPaste && !t.screen.Modes().BracketedPaste {
		t.suspectSuspension()
	}
	if replies := t.screen.Replies(); replies != nil && t.hasRoom(len(replies)) {
		t.writer.write(replies)
	}
	if t.undrawn = max(0, t.undrawn-len(output)); !t.drawing.open(time.Now()) {
		t.undrawn = 0
	}
	t.drawing.set(t.undrawn > 0 || !t.screen.AtBoundary() || t.screen.Modes().Synchronized, t.changed)
}

func (t *Terminal) locked(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}

// Changed is signalled after output, a resize or the person's input. Signals
// that nobody has taken merge into one.
func (t *Terminal) Changed() <-chan struct{} { return t.changed }

// State is the terminal at one instant.
type State struct {
	Screen *screen.Screen
	Input  evidence.Input
	// Generation names this state, for a write that rests on it.
	Generation uint64
	// HalfDrawn reports that the program is in the middle of an escape sequence or of a synchronized frame, or
	// has not drawn since a resize. It stays true for a second at most, and Changed is signalled when it ends.
	HalfDrawn bool
	// Unsettled is how much longer the screen may have output that was meant for another size.
	Unsettled time.Duration
}

// Inspect holds the terminal still for look, which must be quick, keep no reference and call none of its methods.
func (t *Terminal) Inspect(look func(State)) {
	t.locked(func() {
		look(State{t.screen, t.input, t.generation, t.drawing.open(time.Now()), max(0, maxDrawing-time.Since(t.resized))})
	})
}

// Process returns the program as it was started.
func (t *Terminal) Process() pty.Process { return t.pty.Process() }

// Done is closed when the program has exited and all its output is on the screen.
func (t *Terminal) Done() <-chan struct{} { return t.done }

// ExitCode is -1 until Done, and 128 plus the signal's number for a program that one ended.
func (t *Terminal) ExitCode() int {
	if !t.exited() {
		return -1
	}
	return t.pty.Wait()
}

func (t *Terminal) exited() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// Close hangs up, kills a program that ignores that, and returns when it has
// ended. The last screen can still be inspected and viewed.
func (t *Terminal) Close() {
	t.pty.Hangup()
	<-t.done
}
