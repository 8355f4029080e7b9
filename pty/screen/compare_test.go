package screen

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"wilco/pty/cast"
)

// differ explains the first difference between two outcomes, if there is one.
func differ(want, got outcome) string {
	if want.Error+got.Error != "" {
		return "xterm.js threw " + want.Error + got.Error
	}
	for i := range want.Views {
		if !reflect.DeepEqual(want.Views[i], got.Views[i]) {
			return fmt.Sprintf("view %d:\n%s", i, cmp.Diff(want.Views[i], got.Views[i]))
		}
	}
	return ""
}

// chopped cuts every write into pieces, down to single bytes.
func chopped(sc script, rng *rand.Rand) script {
	steps := sc.Steps
	sc.Steps = nil
	for _, st := range steps {
		rest := st.Write
		sc.Steps = append(sc.Steps, step{Cols: st.Cols, Rows: st.Rows})
		for len(rest) > 0 {
			n := min(1+rng.IntN(1<<rng.IntN(bits.Len(uint(len(st.Write))))), len(rest))
			sc.Steps, rest = append(sc.Steps, step{Write: rest[:n]}), rest[n:]
		}
		sc.Steps[len(sc.Steps)-1].Look = st.Look
	}
	return sc
}

// clutter leaves a terminal in a state that a snapshot has to undo. It has no scrollback, which would be kept.
var clutter = strings.Repeat("stale\r\n", 60) + "\x1b[3J\x1b[3g\x1b[>1u\x1b[2;3r\x1b[?1049h\x1b[>5u\x1b[2;3r\x1b[41;1m" +
	"\x1b]8;;http://stale\aold\x1b(0\x1b)0\x0e\x1b7\x1b[4;20h\x1b[?1;6;45;1003;1004;1006;2004h\x1b[?7;25l\x1b=" +
	"\x1b]2;stale\a\x1b]7501;state=error\a\x1b]11;#123\a\x1b[3"

// joining returns what a cluttered viewer is sent if it joins before step n,
// and what the screen shows meanwhile.
func joining(sc script, n int) (viewer script, want outcome) {
	s := New(sc.Cols, sc.Rows, sc.Scrollback)
	for _, st := range sc.Steps[:n] {
		s.take(st)
	}
	viewer = script{s.cols, s.rows, sc.Scrollback, []step{{Write: []byte(clutter)}, {Write: s.Snapshot(0), Look: true}}}
	want.Views = []view{s.look()}
	for _, st := range sc.Steps[n:] {
		if viewer.Steps = append(viewer.Steps, s.take(st)); st.Look {
			want.Views = append(want.Views, s.look())
		}
	}
	return viewer, want
}

// check holds the screen to xterm.js on one script: written whole, written in
// pieces, and as seen by a viewer that joins after any of those pieces.
func (x *xterm) check(sc script, seed uint64) string {
	want := x.play(sc)
	if d := differ(want, play(sc)); d != "" {
		return "-xterm +screen, " + d
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	pieces := chopped(sc, rng)
	if d := differ(want, play(pieces)); d != "" {
		return "-xterm +screen written in pieces, " + d
	}
	return x.checkViewer(pieces, rng.IntN(len(pieces.Steps)+1))
}

func (x *xterm) checkViewer(sc script, joinAt int) string {
	viewer, want := joining(sc, joinAt)
	for name, got := range map[string]outcome{"screen": play(viewer), "xterm": x.play(viewer)} {
		if d := differ(want, got); d != "" {
			return fmt.Sprintf("-screen +%s that joined at piece %d, %s", name, joinAt, d)
		}
		if got.Replies != "" {
			return fmt.Sprintf("a viewing %s answered %q", name, got.Replies)
		}
	}
	return ""
}

// recordings returns the real agents' output by name, with a view at each pause.
func recordings(tb testing.TB) map[string]script {
	paths, err := filepath.Glob("testdata/recordings/*.cast.gz")
	if len(paths) == 0 {
		tb.Fatal("no recordings", err)
	}
	scripts := map[string]script{}
	for _, path := range paths {
		rec, err := cast.Open(path)
		must(tb, err)
		sc := script{Cols: rec.Cols, Rows: rec.Rows, Scrollback: 30}
		for i, e := range rec.Events {
			st := step{Cols: e.Cols, Rows: e.Rows}
			if e.Kind == cast.Output {
				st.Write = []byte(e.Data)
			}
			st.Look = i == len(rec.Events)-1 || rec.Events[i+1].At-e.At > 300*time.Millisecond
			sc.Steps = append(sc.Steps, st)
		}
		scripts[strings.TrimSuffix(filepath.Base(path), ".cast.gz")] = sc
	}
	return scripts
}

func TestRecordingsMatchXterm(t *testing.T) {
	t.Parallel()
	x := startXterm(t)
	views := 0
	for name, sc := range recordings(t) {
		if d := x.check(sc, 1); d != "" {
			t.Errorf("%s: %s", name, d)
		}
		if d := x.checkViewer(sc, len(sc.Steps)); d != "" {
			t.Errorf("%s: %s", name, d)
		}
		views += len(slices.DeleteFunc(sc.Steps, func(st step) bool { return !st.Look }))
	}
	t.Logf("compared at %d pauses", views)
}

// In these scripts a bar parts the steps, and a step such as 5x3 is a resize.
var handWritten = map[string]string{
	"pending wrap":                "0123456789|\x1b[1m|x|\r\n0123456789|\b|y|\x1b[K",
	"wide at the margin":          "012345678|世|界\b\b|x|\x1b[1;9H世|\x1b[1;10Hx",
	"wide cut by editing":         "世界世界世|\x1b[2G\x1b[P|\x1b[3G\x1b[@|\x1b[7G\x1b[X|\x1b[9G\x1b[1K",
	"wide without wrapping":       "\x1b[?7l012345678|世|abc",
	"marks":                       "e|\u0301|\u0323|世|\u0301|012345|6|\u0301|\x1b[3b",
	"mark with nothing to join":   "a\x1b[m|\u200b|b",
	"marks while inserting":       "abcdef\r\x1b[4h|e|\u0301|世|\u0301",
	"emoji sequences":             "👩\u200d💻|❤\ufe0f|🇳🇴|👍🏽|🏴\U000e0067\U000e0062\U000e007f",
	"other scripts":               "\u1112\u1161\u11ab|हिन्दी|น้ำ|שָׁלוֹם",
	"bytes that are not UTF-8":    "a\xffb|\xe4\xb8c|\x80d|\xc0\xafe|\x7ff",
	"title with byte 9C":          "\x1b]0;✳ Claude; Code\a|x|\x1b]2;second\x1b\\|\x1b]2;\a",
	"strings to ignore":           "\x1bP1;2qdata\x1b\\a|\x1b_Gi=1\x1b\\b|\x1b^pm\x1b\\c|\x1b]999;x\ad",
	"interrupted sequences":       "\x1b[3\x18a|\x1b[1\x1b[4mb|\x1b]2;lost\x1ac|\x1b[2\r\nCd|\x1b]2;kept\x1b[1me",
	"background fills erasure":    "\x1b[44m\x1b[2J|\x1b[41mab\x1b[K|\x1b[42m\n\n\n\n|\x1b[43m\x1b[L|\x1b[45m\x1b[?1049h|\x1b[mx",
	"region at the top":           "\x1b[1;2r|a\r\nb\r\nc\r\nd|\x1bM\x1bM|\x1b[4Hlast\n\n",
	"region in the middle":        "top\x1b[2;3r\x1b[2H|a\r\nb\r\nc|\x1b[9A|\x1b[9B|\x1b[T",
	"region taller than a screen": "\x1b[2;99r|\x1b[99Ha\nb\nc",
	"origin mode":                 "\x1b[2;3r\x1b[?6h|a|\x1b[9;2Hb|\n\nc|\x1b[1dd|\x1b[?6le",
	"reverse wrap":                "\x1b[?45h0123456789ab|\b\b\b|x|\r\n012345678世|\b\b\b",
	"alternate screen":            "a\r\nb\r\nc\r\nd\r\n\x1b[31me|\x1b[?1049h|\x1b[H\x1b[32malt\n\n\n\n\n|\x1b[?1049l|f",
	"clearing the history":        "1\r\n2\r\n3\r\n4\r\n5\r\n6|\x1b[3J|\r\n7|\x1b[H\x1b[2J",
	"history overflows":           strings.Repeat("0123456789wrapped\r\n|", 8),
	"tab stops":                   "\x1b[3g\x1b[4G\x1bH\r|\ta|\tb|\r\x1b[?1049h|\tc|\x1b[?1049l|\td",
	"line drawing":                "\x1b(0|`abcdefghijklmno|pqrstuvwxyz{}~|\x1b(B|q|\x1b*0\x1bn|q",
	"huge counts":                 "\x1b[99999;99999H|x|\x1b[99999D|\x1b[99999@|\x1b[3000S|\x1b[3000I",
	"fewer rows":                  "1\r\n2\r\n3\r\n4|10x2|10x5|\x1b[H|10x2",
	"narrower and back":           "0123456789abcde\r\n$ |4x4|10x4|20x4",
	"text below the cursor":       "\r\n0123456789ab\x1b[H|5x4|16x4",
	"alternate screen resized":    "0123456789abc\r\n|\x1b[?1049h\x1b[Halt\x1b[4Hend|6x3|12x5|\x1b[?1049l",
}

func TestHandWrittenScriptsMatchXterm(t *testing.T) {
	t.Parallel()
	x := startXterm(t)
	for name, text := range handWritten {
		sc := script{Cols: 10, Rows: 4, Scrollback: 6}
		for part := range strings.SplitSeq(text, "|") {
			st := step{Look: true}
			if _, err := fmt.Sscanf(part, "%dx%d", &st.Cols, &st.Rows); err != nil {
				st = step{Write: []byte(part), Look: true}
			}
			sc.Steps = append(sc.Steps, st)
		}
		d := x.check(sc, 1)
		for n := 0; n <= len(sc.Steps) && d == ""; n++ {
			d = x.checkViewer(sc, n)
		}
		if d != "" {
			t.Errorf("%s: %s", name, d)
		}
	}
}

func TestModesAndAnswersMatchXterm(t *testing.T) {
	t.Parallel()
	x := startXterm(t)
	probe := []byte("\x1b[c\x1b[>c\x1b[5n\x1b[6n\x1b[?6n\x1b[18t\x1bP$qr\x1b\\\x1bP$qm\x1b\\\x1bP$qx\x1b\\\x1b[4$p\x1b[20$p\x1b[99$p")
	modes := []int{1, 6, 7, 9, 12, 25, 45, 47, 66, 1000, 1002, 1003, 1004, 1006, 1007, 1016, 1049, 2004, 2026}
	setups := []string{"", "\x1b[2;3r\x1b[3;5H", "\x1b[4;20h", "\x1b=", "\x1b[?7;25l", "\x1b[?1000;1003h\x1b[?1002l"}
	for _, mode := range modes {
		probe = fmt.Appendf(probe, "\x1b[?%d$p", mode)
		set := fmt.Sprintf("\x1b[?%dh", mode)
		setups = append(setups, set, set+"\x1b[!p", set+Restore)
	}
	for _, setup := range setups {
		sc := script{10, 4, 0, []step{{Write: []byte(setup)}, {Write: probe}}}
		got := play(sc).Replies
		if want := x.play(sc).Replies; got != want {
			t.Errorf("after %q the screen answers\n%q, and xterm.js\n%q", setup, got, want)
		}
		viewer, _ := joining(sc, 1)
		viewer.Steps = append(viewer.Steps, step{Write: probe})
		if restored := x.play(viewer).Replies; got != restored {
			t.Errorf("after %q the screen answers\n%q, and xterm.js, given its snapshot,\n%q", setup, got, restored)
		}
	}
}
