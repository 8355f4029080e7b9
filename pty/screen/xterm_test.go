package screen

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// script is what a terminal is put through.
type script struct {
	Cols       int    `json:"cols"`
	Rows       int    `json:"rows"`
	Scrollback int    `json:"scrollback"`
	Steps      []step `json:"steps"`
}

// step resizes if it has a size, then writes, then takes a view if asked to.
type step struct {
	Cols  int    `json:"cols,omitempty"`
	Rows  int    `json:"rows,omitempty"`
	Write []byte `json:"write,omitempty"`
	Look  bool   `json:"look,omitempty"`
}

func (s step) String() string {
	if s.Cols > 0 {
		return fmt.Sprintf("%dx%d", s.Cols, s.Rows)
	}
	return fmt.Sprintf("%q", s.Write)
}

// outcome is what came of a script.
type outcome struct {
	Views   []view
	Replies string
	Error   string
	CPU     time.Duration
}

// view is what a terminal shows. Lines starts with the history, and spells
// cells as describe does.
type view struct {
	Lines       []string
	X, Y        int
	Hidden, Alt bool
	Title       string
}

// xterm is @xterm/headless, running in Node.
type xterm struct {
	tb  testing.TB
	in  *json.Encoder
	out *json.Decoder
}

func startXterm(tb testing.TB) *xterm {
	tb.Helper()
	missing := tb.Skipf
	if os.Getenv("CI") != "" {
		missing = tb.Fatalf
	}
	if _, err := exec.LookPath("node"); err != nil {
		missing("the comparison with xterm.js needs Node: %v", err)
	}
	for _, name := range []string{"headless", "addon-unicode11"} {
		if _, err := os.Stat("../../node_modules/@xterm/" + name + "/package.json"); err != nil {
			missing("@xterm/%s is not installed; run npm ci", name)
		}
	}
	const driver = "testdata/xterm.mjs"
	_, err := os.Stat(driver) // so that go test's cache notices an edit
	must(tb, err)

	cmd := exec.Command("node", driver)
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	must(tb, err)
	out, err := cmd.StdoutPipe()
	must(tb, err)
	must(tb, cmd.Start())
	tb.Cleanup(func() {
		in.Close()
		must(tb, cmd.Wait())
	})
	return &xterm{tb, json.NewEncoder(in), json.NewDecoder(out)}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (x *xterm) play(sc script) (o outcome) {
	must(x.tb, x.in.Encode(sc))
	must(x.tb, x.out.Decode(&o))
	return o
}

// play is xterm.play for a Screen.
func play(sc script) (o outcome) {
	s := New(sc.Cols, sc.Rows, sc.Scrollback)
	for _, st := range sc.Steps {
		s.take(st)
		if st.Look {
			o.Views = append(o.Views, s.look())
		}
	}
	o.Replies = string(s.Replies())
	return o
}

// take carries out a step, and returns the step that a viewer would take.
func (s *Screen) take(st step) step {
	if st.Cols > 0 {
		s.Resize(st.Cols, st.Rows)
	}
	st.Write = s.Relay(nil, st.Write)
	return st
}

func (s *Screen) look() view {
	c := s.Cursor()
	v := view{X: s.buf.x, Y: c.Y, Hidden: !c.Visible, Alt: s.Modes().AltScreen, Title: s.Title()}
	for l := range s.linesOf(s.buf, 0) {
		v.Lines = append(v.Lines, s.describe(l))
	}
	return v
}

// describe spells a line: ↪ if it is wrapped, {fg,bg,attrs,link} where the
// style changes, and _ for the right half of a wide character.
func (s *Screen) describe(l *line) string {
	var text []byte
	if l.wrapped {
		text = append(text, "↪"...)
	}
	last, style := pen{}, "{,,0,}"
	for x := range min(len(l.cells)+1, s.cols) {
		c := l.at(x)
		if c.Width() == 0 {
			text = append(text, '_')
			continue
		}
		if c.pen != last {
			if next := s.describeStyle(c); next != style {
				text, style = append(text, next...), next
			}
			last = c.pen
		}
		text = s.appendText(text, c)
	}
	return strings.TrimRight(string(text), " ")
}

func (s *Screen) describeStyle(c Cell) string {
	style := c.Style()
	_, uri, _ := strings.Cut(s.links.get(c.pen.link), ";")
	return fmt.Sprintf("{%s,%s,%d,%s}", describeColor(style.Fg), describeColor(style.Bg), style.Attrs, uri)
}

func describeColor(c Color) string {
	if n, ok := c.Index(); ok {
		return fmt.Sprint(n)
	}
	if r, g, b, ok := c.RGB(); ok {
		return fmt.Sprintf("#%02x%02x%02x", r, g, b)
	}
	return ""
}
