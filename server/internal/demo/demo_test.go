package demo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/pty/screen"
)

// play runs an agent through steps: a duration passes, and anything else is typed.
func play(o options, steps ...string) (*agent, time.Time) {
	now := time.Unix(0, 0)
	o.turn = 4 * time.Second
	a := newAgent(o, nil, now)
	for _, step := range steps {
		if d, err := time.ParseDuration(step); err == nil {
			now = now.Add(d)
		} else {
			keys, _ := decode([]byte(step))
			for _, k := range keys {
				a.press(k, now)
			}
		}
		a.advance(now)
	}
	return a, now
}

func paste(text string) string { return string(pasteStart) + text + string(pasteEnd) }

func TestTranscript(t *testing.T) {
	long := strings.Repeat("line\n", 20) + "end"
	for _, tt := range []struct {
		name  string
		o     options
		steps []string
		want  string
	}{
		{"a turn takes its time", options{}, []string{"a\r", "3s"}, "prompt a"},
		{"a prompt sets the time", options{}, []string{"Take 1s\r", "1s"}, "prompt Take 1s, end"},
		{"the queue drains in order", options{}, []string{"a\rb\rc\r", "4s"}, "prompt a, enqueue b, enqueue c, end, dequeue b, prompt b"},
		{"esc interrupts", options{}, []string{"a\r", keyEsc}, "prompt a, interrupt"},
		{"editing", options{}, []string{"x", keyCtrlU, "acd", keyBackspace, keyLeft, "b", keyEnd, "\né\r"}, "prompt abc\né"},
		{"a long paste is kept whole", options{}, []string{paste(long) + "\r"}, "prompt " + long},
		{"a paste does not submit", options{}, []string{paste("a\r")}, ""},
		{"enter approves", options{}, []string{"ask permission\r", "4s", "9s", paste("2") + "\r"}, "prompt ask permission, ask echo only pretending, approved, end"},
		{"the second option denies", options{}, []string{"ask permission\r", "4s", keyDown + "\r"}, "prompt ask permission, ask echo only pretending, denied, end"},
		{"swallowed enters", options{swallow: 2}, []string{"a\rb\rc\r"}, "prompt abc"},
		{"a lost prompt", options{lose: 1}, []string{"a\rb\r"}, "prompt b"},
		{"a cut paste", options{pasteLimit: 2}, []string{paste("ééé") + "\r"}, "prompt éé"},
		{"keys while loading", options{load: time.Second}, []string{"a\r", "1s", "b\r"}, "prompt b"},
	} {
		a, _ := play(tt.o, tt.steps...)
		var got []string
		for _, r := range a.takeRecords() {
			if r.Type == Ended {
				r.Text = ""
			}
			got = append(got, strings.TrimSpace(string(r.Type)+" "+r.Text))
		}
		if got := strings.Join(got, ", "); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestKeysSplitAcrossReads(t *testing.T) {
	input := []byte("é" + keyLeft + paste("a\rb") + "\r")
	want := []key{{text: "é"}, {text: keyLeft}, {"a\rb", true}, {text: keyEnter}}
	for cut := 1; cut < len(input); cut++ {
		if input[cut-1] == '\x1b' && cut < 10 {
			continue // Outside a paste, that is the Esc key.
		}
		first, rest := decode(slices.Clone(input[:cut]))
		second, _ := decode(append(rest, input[cut:]...))
		if got := slices.Concat(first, second); !slices.Equal(got, want) {
			t.Errorf("cut at %d: got %v", cut, got)
		}
	}
}

func TestScreen(t *testing.T) {
	a, now := play(options{}, "first\r", "4s", "second\rthird\r", "1s", paste("a \x1b[2Jdraft\n日本"))
	s := screen.New(40, 18, 0)
	_, _ = s.Write([]byte(a.draw(40, 18, now).over(frame{})))
	const want = `◆ Demo agent
  It only pretends to work, and needs …
  Try "take 20s", "ask permission" or …

› first

● I pretended to work on that for 4s.
  No file was touched.

› second

⠋ Working… 1s
↳ third
────────────────────────────────────────
❯ a  [2Jdraft
  日本
────────────────────────────────────────
  1 queued · esc to interrupt`
	if got := s.String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got, want := s.Cursor(), (screen.Cursor{X: 6, Y: 15, Visible: true}); got != want {
		t.Errorf("the cursor is %+v, want %+v", got, want)
	}
	if got := s.Status().State; got != "working" {
		t.Errorf("the status is %q", got)
	}
	for size := range 12 {
		if got := len(a.draw(size, size, now).lines); got != max(size, 1) {
			t.Errorf("%d lines on a screen of %d", got, size)
		}
	}
}

func TestResume(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(EnvDir, dir)
	for run := range 3 {
		file, past, err := openTranscript(options{conversation: "c"})
		if err != nil || len(past) != run {
			t.Fatalf("run %d found %v, %v", run, past, err)
		}
		if err := write(file, []Record{{Type: Prompted, Text: "a\nb"}}, time.Now()); err != nil {
			t.Fatal(err)
		}
		file.Close()
	}
	if _, err := os.Stat(filepath.Join(dir, "c.jsonl")); err != nil {
		t.Error(err)
	}
	if _, _, err := openTranscript(options{conversation: "../c"}); err == nil {
		t.Error("a conversation's name led out of the folder")
	}
}
