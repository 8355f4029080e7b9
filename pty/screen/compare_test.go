package screen

import (
	"fmt"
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
			n := min(1+rng.IntN(1<<rng.IntN(7)), len(rest))
			sc.Steps, rest = append(sc.Steps, step{Write: rest[:n]}), rest[n:]
		}
		sc.Steps[len(sc.Steps)-1].Look = st.Look
	}
	return sc
}

// clutter leaves a terminal in a state that a snapshot has to undo.
var clutter = strings.Repeat("stale\r\n", 60) + "\x1b[3g\x1b[>1u\x1b[2;3r\x1b[?1049h\x1b[>5u\x1b[2;3r\x1b[41;1m" +
	"\x1b]8;;http://stale\aold\x1b(0\x1b)0\x0e\x1b7\x1b[4;20h\x1b[?1;6;45;1003;1004;1006;2004h\x1b[?7;25l\x1b=" +
	"\x1b]2;stale\a\x1b]7501;state=error\a\x1b]11;#123\a\x1b[3"

// joining returns what a cluttered viewer is sent if it joins before step n,
// and what the screen shows meanwhile.
func joining(sc script, n int) (viewer script, want outcome) {
	s := New(sc.Cols, sc.Rows, sc.Scrollback)
	for _, st := range sc.Steps[:n] {
		s.take(st)
	}
	viewer = script{s.cols, s.rows, sc.Scrollback, []step{{Write: []byte(clutter)}, {Write: s.Snapshot(), Look: true}}}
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
		sc := script{Cols: rec.Cols, Rows: rec.Rows, Scrollback: 100}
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
