package screen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// after returns a 10x4 screen with three lines of history that was sent output.
func after(output string) *Screen {
	s := New(10, 4, 3)
	fmt.Fprint(s, output)
	return s
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if d := cmp.Diff(want, got, cmp.AllowUnexported(Modes{})); d != "" {
		t.Errorf("%s (-want +got):\n%s", what, d)
	}
}

func TestReadingText(t *testing.T) {
	s := after("one  \r\n0123456789ab\x1b[?25l")
	equal(t, "String", s.String(), "one\n0123456789\nab\n")
	equal(t, "Wrapped", []bool{s.Wrapped(-1), s.Wrapped(1), s.Wrapped(2), s.Wrapped(4)}, []bool{false, false, true, false})
	equal(t, "Cursor", s.Cursor(), Cursor{X: 2, Y: 2})
	equal(t, "RowText", s.RowText(1, 2, 5), "234")
	equal(t, "RowText past both ends", s.RowText(1, -5, 99), "0123456789")
	equal(t, "RowText backwards", s.RowText(1, 5, 2), "")
	equal(t, "rows that do not exist", s.Text(-1)+s.Text(4), "")
	equal(t, "Cursor while a wrap is pending", after("0123456789").Cursor(), Cursor{X: 9, Visible: true})
}

func TestWideAndCombiningCharacters(t *testing.T) {
	s := after("e\u0301世\u0323x")
	var cells []string
	for _, c := range s.Row(0) {
		cells = append(cells, fmt.Sprintf("%q%d", c.Rune(), c.Width()))
	}
	equal(t, "cells", cells, []string{"'e'1", "'世'2", `'\x00'0`, "'x'1"})
	equal(t, "Text", s.Text(0), "e\u0301世\u0323x")
	equal(t, "a wide character at the margin", after("012345678世").String(), "012345678\n世\n\n")
	equal(t, "half of one overwritten", after("世界\x1b[2Gx").Text(0), " x界")
}

func TestStyles(t *testing.T) {
	row := after("\x1b[2;7;4:3;91;48;2;1;2;3ma\x1b[22;24;38;5;200mb\x1b[mc").Row(0)
	equal(t, "attributes", []Attr{row[0].Style().Attrs, row[1].Style().Attrs}, []Attr{Dim | Inverse | Underline, Inverse})
	var colors []string
	for _, c := range row {
		colors = append(colors, describeColor(c.Style().Fg)+" on "+describeColor(c.Style().Bg))
	}
	equal(t, "colours", colors, []string{"9 on #010203", "200 on #010203", " on "})
}

func TestHistory(t *testing.T) {
	s := after("1\r\n2\r\n3\r\n4\r\n5\r\n世\r\n7\r\n8\r\n9\r\n10")
	equal(t, "the newest lines", s.History(), []string{"4", "5", "世"})
	s.feed([]byte("\x1b[?1049ha\nb\nc\nd\ne\x1b[3J\x1b[?1049l\x1b[2;4r\x1b[4H\n\n"))
	equal(t, "after the alternate screen and a region scrolled", s.History(), []string{"4", "5", "世"})
	s.feed([]byte("\x1b[3J"))
	equal(t, "erased", s.History(), []string{})
}

func TestResize(t *testing.T) {
	s := after("0123456789abcde\r\n世界世\r\n> ")
	s.Resize(5, 4)
	equal(t, "narrower", s.String(), "abcde\n世界\n世\n>")
	equal(t, "its history", s.History(), []string{"01234", "56789"})
	s.Resize(20, 4)
	equal(t, "wider", s.String(), "0123456789abcde\n世界世\n>\n")
	s.Resize(20, 1)
	equal(t, "one row, the cursor's", s.String(), ">")
	s.Resize(0, -1)
	cols, rows := s.Size()
	equal(t, "the least size", []int{cols, rows}, []int{2, 1})
	equal(t, "history within its limit", s.History(), []string{"世", "界", "世"})
}

// A program that is told of both sizes at once sees no change, and draws nothing.
func TestAMomentsNarrowingCutsNothingFromTheAlternateScreen(t *testing.T) {
	s := after("\x1b[?1049h0123456789\r\n世界世界\r\nworking 1")
	cols, rows := s.Size()
	s.Resize(5, rows)
	s.Resize(3, rows)
	equal(t, "narrower", s.String(), "012\n世\nwor\n")
	_, _ = s.Write([]byte("\rok\x1b[K"))
	s.Resize(cols, rows)
	equal(t, "as wide again", s.String(), "0123456789\n世界世界\nok\n")

	s.Resize(3, rows)
	_, _ = s.Write([]byte("\x1b[2J\x1b[H012"))
	s.Resize(cols, rows)
	equal(t, "after a redraw", s.String(), "012\n\n\n")
}

func TestWhatIsDrawnForTheUsualSizeDuringAMomentsShrinkingIsWhole(t *testing.T) {
	const first, later = "shell\r\n\x1b[?2004h\x1b[3", "1m\x1b[?1049h\x1b[H0123456789\x1b[3;5He\u0301\x1b[2;"
	want := after(first + later + "2H世界")
	s := after(first)
	cols, rows := s.Size()
	for width := cols + 8; width >= cols; width-- {
		s.Resize(width, rows)
	}
	s.Resize(3, 1)
	_, _ = s.Write([]byte(later))
	s.Resize(cols, rows)
	_, _ = s.Write([]byte("2H世界"))
	equal(t, "the text", s.String(), want.String())
	equal(t, "the whole state", string(s.Snapshot(0)), string(want.Snapshot(0)))
}

func TestAProgramThatFollowsEachSizeKeepsItsTabsAndGetsTheWholeScreen(t *testing.T) {
	s := New(20, 4, 0)
	_, _ = s.Write([]byte("\x1b[?1049h"))
	for _, cols := range []int{5, 6, 5} {
		s.Resize(cols, 2)
		_, _ = s.Write([]byte("\x1b[1;2r"))
	}
	s.Resize(20, 4)
	_, _ = s.Write([]byte("\x1b[H\x1b[2J1\r\n2\r\n3\r\n\t4"))
	equal(t, "its redraw", s.String(), "1\n2\n3\n        4")

	s.Resize(5, 2)
	s.Resize(21, 4)
	_, _ = s.Write([]byte("\x1b[H\x1b[2J\t1"))
	equal(t, "its redraw at a new size", s.Text(0), "        1")
}

func TestModes(t *testing.T) {
	for output, want := range map[string]Modes{
		"\x1b[?2004;1004;2026;2031;1h\x1b=": {
			BracketedPaste: true, FocusEvents: true, Synchronized: true, ColorScheme: true, AppCursor: true, AppKeypad: true,
		},
		"\x1b[?2004h\x1b[?2004l":                 {},
		"\x1b[?1000;1003;1006h":                  {Mouse: 1003, MouseEncoding: 1006},
		"\x1b[>4;2m\x1b[5 q":                     {ModifyOtherKeys: 2, CursorStyle: 5},
		"\x1b[>1u\x1b[>7u":                       {KittyFlags: 7},
		"\x1b[>1u\x1b[>7u\x1b[<u":                {KittyFlags: 1},
		"\x1b[>1u\x1b[<9u":                       {},
		"\x1b[=5u\x1b[=2;2u\x1b[=1;3u":           {KittyFlags: 6},
		"\x1b[>1u\x1b[?1049h":                    {AltScreen: true},
		"\x1b[>1u\x1b[?1049h\x1b[>7u\x1b[?1049l": {KittyFlags: 1},
		"\x1b[?1049;2004;1003h\x1b[>1u\x1bc":     {},
	} {
		s := after(output)
		equal(t, fmt.Sprintf("after %q", output), s.Modes(), want)
		equal(t, fmt.Sprintf("from a snapshot after %q", output), after(clutter+string(s.Snapshot(0))).Modes(), want)
		equal(t, fmt.Sprintf("restored after %q", output), after(output+Restore).Modes(), Modes{})
	}
}

func TestSnapshotAddsOnlyUnseenHistoryToTheViewersOwn(t *testing.T) {
	s, viewer := New(10, 2, 100), New(10, 2, 100)
	viewer.feed([]byte("mine\r\n\r\n"))
	var seen Mark
	for _, c := range []struct{ missed, want string }{
		{"\x1b[3Ja\r\nb\r\nc", "mine a"},
		{"", "mine a"},
		{"\r\nd\r\ne", "mine a b c"},
		{"\x1b[3J\r\nf", "d"},
	} {
		s.feed([]byte(c.missed))
		viewer.feed(s.Snapshot(seen))
		seen = s.Mark()
		equal(t, "history", strings.Join(viewer.History(), " "), c.want)
		equal(t, "screen", viewer.String(), s.String())
	}
}

func TestSnapshotKeepsTheKeyboardStacks(t *testing.T) {
	s := after(string(after("\x1b[>1u\x1b[>3u\x1b[?1049h\x1b[>5u\x1b[>7u").Snapshot(0)))
	s.feed([]byte("\x1b[?u\x1b[<u\x1b[?u\x1b[?1049l\x1b[?u\x1b[<u\x1b[?u"))
	equal(t, "flags", string(s.Replies()), "\x1b[?7u\x1b[?5u\x1b[?3u\x1b[?1u")
}

func TestRestoreKeepsTheNormalScreen(t *testing.T) {
	for _, program := range []string{"", "\x1b[?1049h\x1b[2;3r\x1b(0\x1b[7malt\x1b[3"} {
		s := after("one\r\n$ " + program + Restore + "q")
		equal(t, "view", s.look(), after("one\r\n$ q").look())
	}
}

func TestSnapshotSuitsAViewerThatDrawsNewEmojiNarrow(t *testing.T) {
	viewer := after(strings.ReplaceAll(string(after("🫠 ab 12🫠next").Snapshot(0)), "🫠", "?"))
	equal(t, "text", viewer.String(), "?  ab 12?\nnext\n\n")
}

func TestTitles(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b]0;✳ Claude; Code\a":                        "✳ Claude; Code",
		"\x1b]2;a\x1b\\\x1b]1;icon\a":                    "a",
		"\x1b]2;a\a\x1b]2;b\u009bc\a\x1b]2;\xff\a":       "a",
		"\x1b]2;a\a\x1b[22t\x1b]2;b\a\x1b[23t\x1b[23t":   "a",
		"\x1b]2;" + strings.Repeat("世", maxTitle) + "\a": strings.Repeat("世", maxTitle/3),
	} {
		s := New(10, 4, 0)
		viewer := after(string(s.Relay(nil, []byte(output))))
		equal(t, "title", s.Title(), want)
		equal(t, "a viewer's title", viewer.Title(), want)
		equal(t, "text", s.String(), "\n\n\n")
	}
}

func TestStatus(t *testing.T) {
	const blockedPart = "state=blocked:id=startup/trust:kind=question"
	for reports, want := range map[string]Status{
		"":                        {},
		"state=working:app=codex": {State: "working", App: "codex"},
		"state=blocked:kind=permission:msg=UnVuIGxzPw==":              {State: "blocked", Kind: "permission", Message: "Run ls?"},
		"state=blocked:msg=UnVuIGxzPw":                                {State: "blocked", Message: "Run ls?"},
		"state=working:app=a state=done:kind=auth:x=y":                {State: "done"},
		"state=idle state=dancing app=a":                              {State: "idle"},
		"state=idle state=error:msg=!! state=error:msg=G1sySg":        {State: "idle"}, // not base64; holds ESC
		"state=idle state=clear":                                      {},
		"state=idle state=working:id=a":                               {State: "idle"},
		"state=working:id=a":                                          {State: "working", ID: "a"},
		"state=idle " + blockedPart:                                   {State: "blocked", Kind: "question", ID: "startup/trust"},
		blockedPart + " state=idle":                                   {State: "idle"},
		"state=idle " + blockedPart + " state=clear:id=startup":       {State: "idle"},
		"state=idle " + blockedPart + " state=clear:id=start":         {State: "blocked", Kind: "question", ID: "startup/trust"},
		"state=idle state=done:app=" + strings.Repeat("a", maxReport): {State: "idle"},
	} {
		s := after("")
		for report := range strings.FieldsSeq(reports) {
			s.feed([]byte("\x1b]7501;" + report + st))
		}
		equal(t, reports, s.Status(), want)
		equal(t, "from a snapshot after "+reports, after(clutter+string(s.Snapshot(0))).Status(), want)
	}
}

func TestQueriesAreAnsweredOnceAndNotRelayed(t *testing.T) {
	for query, want := range map[string]string{
		"\x1b[c":              "\x1b[?1;2c",
		"\x1b[>c":             "\x1b[>0;276;0c",
		"\x1b[>0q":            "\x1bP>|xterm.js(6.0.0)" + st,
		"\x1b[5n":             "\x1b[0n",
		"\x1b[6n":             "\x1b[1;3R",
		"\x1b[?6n":            "\x1b[?1;3R",
		"\x1b[?996n":          "\x1b[?997;1n",
		"\x1b[?u":             "\x1b[?0u",
		"\x1b[14t":            "\x1b[4;64;80t",
		"\x1b[16t":            "\x1b[6;16;8t",
		"\x1b[18t":            "\x1b[8;4;10t",
		"\x1b[?2026$p":        "\x1b[?2026;2$y",
		"\x1b[?1007$p":        "\x1b[?1007;0$y",
		"\x1bP$q q" + st:      "\x1bP1$r0 q" + st,
		"\x1b]7501;?" + st:    "\x1b]7501;?" + st,
		"\x1b]10;?\a":         "\x1b]10;rgb:cccc/cccc/cccc" + st,
		"\x1b]11;?" + st:      "\x1b]11;rgb:1818/1818/1818" + st,
		"\x1b]4;1;?;196;?\a":  "\x1b]4;1;rgb:cdcd/3131/3131" + st + "\x1b]4;196;rgb:ffff/0000/0000" + st,
		"\x1b]52;c;?\a":       "", // the clipboard
		"\x1b[21t":            "", // the title, which would come back as typing
		"\x1bP+q544e" + st:    "",
		"\x1b_Gi=1,a=q;" + st: "",
		"\x1b[=c":             "",
		"\x1bZ":               "",
		"\x05":                "",
	} {
		output := []byte("ab" + query + "cd")
		for cut := range output {
			s := after("")
			relayed := s.Relay(s.Relay(nil, output[:cut]), output[cut:])
			what := fmt.Sprintf("%q cut at %d", query, cut)
			equal(t, what+", relayed", string(relayed), "abcd")
			equal(t, what+", answer", string(s.Replies()), want)
			equal(t, what+", second answer", s.Replies(), nil)
		}
	}
}

func TestColors(t *testing.T) {
	const ask = "\x1b]11;?\a\x1b]4;240;?\a"
	answer := func(s *Screen) string {
		s.feed([]byte(ask))
		return string(s.Replies())
	}
	s := after("\x1b]11;#f80\a\x1b]4;240;rgb:1/22/3333;240;junk\a")
	want := "\x1b]11;rgb:ffff/8888/0000" + st + "\x1b]4;240;rgb:1111/2222/3333" + st
	equal(t, "as set", answer(s), want)
	equal(t, "from a snapshot", answer(after(string(s.Snapshot(0)))), want)

	s.SetLight(true)
	s.feed([]byte("\x1b]111\a\x1b]104;240\a\x1b[?996n"))
	equal(t, "reset, in the light", answer(s), "\x1b[?997;2n\x1b]11;rgb:f8f8/f8f8/f8f8"+st+"\x1b]4;240;rgb:5858/5858/5858"+st)

	relayed := s.Relay(nil, []byte("\x1b]10;#123;?\a"))
	equal(t, "a colour set beside a query", string(relayed), "\x1b]10;rgb:1111/2222/3333"+st)
}

func TestNothingIsRelayedUntilItIsWhole(t *testing.T) {
	for _, whole := range []string{"世", "\x1b[1;31m", "\x1b(0", "\x1b]2;title" + st, "\x1b]52;c;aGk=\a"} {
		s := after("")
		for i := range len(whole) {
			last, want := i == len(whole)-1, ""
			if last {
				want = whole
			}
			equal(t, "relayed", string(s.Relay(nil, []byte{whole[i]})), want)
			equal(t, "AtBoundary", s.AtBoundary(), last)
		}
	}
}
