package screen

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestEndlessSequencesAreBoundedAndIgnored(t *testing.T) {
	filler := bytes.Repeat([]byte("1"), 32<<10)
	for start, end := range map[string]string{"\x1b]2;": "\a", "\x1bP$q": st, "\x1b_": st, "\x1b[": "H"} {
		s := after(start)
		for range 3 * maxSequence / len(filler) {
			equal(t, "relayed", s.Relay(nil, filler), nil)
		}
		if cap(s.held) > 2*maxSequence {
			t.Errorf("%q holds %d bytes", start, cap(s.held))
		}
		equal(t, "relayed after it", string(s.Relay(nil, []byte(end+"ok"))), "ok")
		equal(t, "view", s.look(), after("ok").look())
		equal(t, "answers", s.Replies(), nil)
		if cap(s.held) > keptSequence {
			t.Errorf("%q leaves %d bytes set aside", start, cap(s.held))
		}
	}
}

func TestHugeCountsAreCutForViewersToo(t *testing.T) {
	for _, final := range repeating {
		s := after("")
		relayed := s.Relay(nil, fmt.Appendf(nil, "x\x1b[99999999999999999999%cy", final))
		want := fmt.Sprintf("x\x1b[%d%cy", maxCount, final)
		equal(t, "relayed", string(relayed), want)
		equal(t, "view", s.look(), after(want).look())
	}
}

func TestWhatAProgramPilesUpIsBounded(t *testing.T) {
	s := after("\x1b]7501;state=idle\ae" + strings.Repeat("\u0301", 1000))
	equal(t, "marks on a cell", len(s.Text(0)), 1+maxMarkBytes)
	for i := range 10_000 {
		s.feed(fmt.Appendf(nil, "\x1b[>1u\x1b[22t\x1b[c\x1b[c\x1b]7501;state=done:id=%d\a\x1b]8;;http://%[1]d\ax", i))
	}
	equal(t, "keyboard stack", len(s.buf.keyboard.stack), maxKeyboardStack)
	equal(t, "title stack", len(s.titles), maxTitles)
	equal(t, "statuses", len(s.statuses), maxStatuses)
	equal(t, "the program's own status", s.Status().State, "idle")
	equal(t, "links", len(s.links.strings), tableSize)
	if snapshot := string(s.Snapshot(0)); !strings.Contains(snapshot, "http://9990"+st+"x") {
		t.Errorf("the ids of links that scrolled away were not reused: %q", snapshot)
	}
	if n := len(s.Replies()); n > maxReplies+64 {
		t.Errorf("%d bytes of answers are waiting", n)
	}
}

func TestTextOutlivesItsLinkWhenEveryIDIsInUse(t *testing.T) {
	s := New(100, 10, 0)
	for i := range 1000 {
		s.feed(fmt.Appendf(nil, "\x1b]8;;http://%d\ax", i))
	}
	equal(t, "characters", strings.Count(s.String(), "x"), 1000)
	equal(t, "links", strings.Count(string(s.Snapshot(0)), "http://"), tableSize)
}

func TestDrawingAllocatesNothing(t *testing.T) {
	output := append(buildLog(200), "\x1b[?2026h\x1b]0;✳ title\a\x1b[2;9r\x1b[L\x1b[r\x1b[38;2;1;2;3m世e\u0301─"+
		"\x1b]8;;http://a\alink\x1b]8;;\a\x1b[?1049h\x1b[2Jalt\x1b[?1049l\x1b[3J\x1b[?2026l"+
		"\x1b[c\x1b[6n\x1b]11;?\a\x1b]4;1;?\a\x1b]7501;state=working:msg=aGk\a\x1b]7501;state=idle\a"+
		"\x1b[22t\x1b[22t\x1b[23t\x1b]12;#ff8800\a"...)
	s := New(200, 50, 100)
	var relayed []byte
	draw := func() {
		for chunk := range slices.Chunk(output, 100) {
			relayed = s.Relay(relayed[:0], chunk)
			s.Replies()
		}
	}
	for range maxTitles + 5 {
		draw()
	}
	equal(t, "allocations", testing.AllocsPerRun(10, draw), 0)
}
