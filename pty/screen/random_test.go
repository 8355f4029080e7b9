package screen

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var seeds = flag.Uint64("seeds", 150, "how many random scripts of each kind to compare with xterm.js")

type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) number() string { return d.pick("", "0", "1", "2", "3", "4", "5", "7", "9", "12", "99") }

func (d dice) several(choices ...string) string {
	var text strings.Builder
	for range 1 + d.IntN(6) {
		text.WriteString(d.pick(choices...))
	}
	return text.String()
}

func (d dice) text() string {
	return d.several("a", "lqk", "two words", " ", "é", "─", "e\u0301", "世", "界界", "😀", "⚠\ufe0f", "か\u3099")
}

func (d dice) style() string {
	return "\x1b[" + d.pick("", "0", "1", "2", "3", "4", "4:3", "4:0", "5", "7", "8", "9", "21", "22", "23", "24", "25",
		"27", "28", "29", "31", "39", "42", "49", "53", "55", "95", "104", "1;33;44", "38;5;208", "48:5:17",
		"38;2;1;2;3;7", "48:2::250:128:0", "58;5;1;3") + "m"
}

// drawing returns a step of what a full-screen program might write.
func (d dice) drawing() step {
	var text string
	switch d.IntN(16) {
	case 0, 1, 2, 3:
		text = d.text()
	case 4:
		text = d.pick("\r\n", "\r\n", "\n", "\r", "\b", "\t", "\v", "\f", "\a")
	case 5, 6:
		text = d.style()
	case 7:
		text = "\x1b[" + d.number() + ";" + d.number() + d.pick("H", "H", "f", "r")
	case 8:
		text = "\x1b[" + d.number() + d.pick("A", "B", "C", "D", "E", "F", "G", "I", "Z", "`", "a", "d", "e")
	case 9:
		text = "\x1b[" + d.number() + d.pick("@", "P", "X", "L", "M", "S", "T")
	case 10:
		// xterm.js throws on ED 1 in the bottom right corner.
		text = d.pick("\x1b[J", "\r\x1b[1J", "\x1b[2J", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[?K", "\x1b[?J", "\x1b[g", "\x1b[3g")
	case 11:
		text = "\x1b" + d.pick("7", "8", "[s", "[u", "D", "E", "M", "H", "=", ">", "[!p", "c\x1b[?25h\x1b[20l") // RIS spares these in xterm.js
	case 12:
		text = "\x1b[" + d.pick("4", "20", "?1", "?25", "?45", "?47", "?1047", "?1048", "?1049", "?1049", "?1002", "?1006", "?2004") + d.pick("h", "l")
	case 13:
		text = d.pick("\x1b(0"+d.text()+"\x1b(B", "\x1b)0\x0e"+d.text()+"\x0f", "\x1b[2K\x1b[?7l0123456789\x1b[?7h")
	case 14:
		text = d.pick("x", "世") + "\x1b[" + d.number() + "b"
	case 15:
		text = d.pick("\x1b]2;"+d.text()+"\a", "\x1b]8;;http://"+d.pick("a", "b")+st+d.text()+"\x1b]8;;"+st, "\x1b[c", "\x1b_junk"+st)
	}
	return step{Write: []byte(text)}
}

// resizing returns a step of what a shell might write while its window is dragged.
func (d dice) resizing() step {
	if d.IntN(5) == 0 {
		return step{Cols: 4 + d.IntN(16), Rows: 2 + d.IntN(7)}
	}
	// No combining marks, which xterm.js mixes up when it reflows.
	text := d.several("a", "two words", " ", "é", "世", "界界", "😀", "\x1b[31m", "\x1b[m")
	return step{Write: []byte(text + "\r\n")}
}

// editing is resizing with the cursor in the text. It avoids two faults of
// xterm.js, which keeps half of a wide character that it cuts from the cursor's
// line, and may lose the start of a line below the cursor.
func (d dice) editing() step {
	if d.IntN(5) == 0 {
		return step{Cols: 4 + d.IntN(16), Rows: 2 + d.IntN(7)}
	}
	return step{Write: []byte(d.pick("word ", "a longer run of words", "é", "\r\n", "\r\n", "\x1b[A\x1b[J", "\r", "\x1b[J", "\x1b[K"))}
}

func TestRandomScriptsMatchXterm(t *testing.T) {
	t.Parallel()
	x := startXterm(t)
	for _, kind := range []struct {
		name       string
		next       func(dice) step
		scrollback int
	}{
		{"drawing", dice.drawing, 1000},
		{"drawing with little history", dice.drawing, 2},
		// A reflow that overflows its history corrupts the buffer of xterm.js.
		{"resizing", dice.resizing, 1000},
		{"editing", dice.editing, 1000},
	} {
		failures := 0
		for seed := uint64(0); seed < *seeds && failures < 5; seed++ {
			d := dice{rand.New(rand.NewPCG(seed, 1))}
			sc := script{Cols: 4 + d.IntN(16), Rows: 2 + d.IntN(7), Scrollback: kind.scrollback}
			for range 60 {
				st := kind.next(d)
				st.Look = d.IntN(6) == 0
				sc.Steps = append(sc.Steps, st)
			}
			sc.Steps[len(sc.Steps)-1].Look = true
			if x.check(sc, seed) != "" {
				sc = shrink(sc, func(sc script) bool { return x.check(sc, seed) != "" })
				t.Errorf("%s, seed %d: %v\n%s", kind.name, seed, sc, x.check(sc, seed))
				failures++
			}
		}
	}
}

// shrink drops every step that a script does not need in order to fail.
func shrink(sc script, fails func(script) bool) script {
	for i := 0; i < len(sc.Steps); i++ {
		shorter := sc
		if shorter.Steps = slices.Delete(slices.Clone(sc.Steps), i, i+1); len(shorter.Steps) > 0 {
			shorter.Steps[len(shorter.Steps)-1].Look = true
			if fails(shorter) {
				sc, i = shorter, -1
			}
		}
	}
	return sc
}
