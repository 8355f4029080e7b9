package screen

import (
	"bytes"
	"fmt"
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
		s.Write(fmt.Appendf(nil, "\x1b[>1u\x1b[22t\x1b[c\x1b[c\x1b]7501;state=done:id=%d\a\x1b]8;;http://%[1]d\ax", i))
	}
	equal(t, "keyboard stack", len(s.buf.keyboard.stack), maxKeyboardStack)
	equal(t, "title stack", len(s.titles), maxTitles)
	equal(t, "statuses", len(s.statuses), maxStatuses)
	equal(t, "the program's own status", s.Status().State, "idle")
	equal(t, "links", len(s.links.strings), tableSize)
	if snapshot := string(s.Snapshot()); !strings.Contains(snapshot, "http://9990"+st+"x") {
		t.Errorf("the ids of links that scrolled away were not reused: %q", snapshot)
	}
	if n := len(s.Replies()); n > maxReplies+64 {
		t.Errorf("%d bytes of answers are waiting", n)
	}
}

func TestTextOutlivesItsLinkWhenEveryIDIsInUse(t *testing.T) {
	s := New(100, 10, 0)
	for i := range 1000 {
		s.Write(fmt.Appendf(nil, "\x1b]8;;http://%d\ax", i))
	}
	equal(t, "characters", strings.Count(s.String(), "x"), 1000)
	equal(t, "links", strings.Count(string(s.Snapshot()), "http://"), tableSize)
}

// FuzzViewer checks that no output or resize makes the screen panic, that
// chunking does not matter, and that a viewer who joins at any byte stays in step.
func FuzzViewer(f *testing.F) {
	for _, text := range handWritten {
		f.Add([]byte(strings.ReplaceAll(text, "|", "")), uint8(len(text)/2), uint8(8), uint8(3))
	}
	f.Add([]byte(clutter[300:]+Restore), uint8(200), uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, output []byte, cut, width, height uint8) {
		cols, rows, n := 2+int(width%16), 1+int(height%8), min(int(cut), len(output))
		s, bytewise, viewer := New(cols, rows, 4), New(cols, rows, 4), New(cols, rows, 4)

		relayed := s.Relay(nil, output)
		var pieces []byte
		for i := range output {
			pieces = bytewise.Relay(pieces, output[i:i+1])
		}
		equal(t, "relayed a byte at a time", string(pieces), string(relayed))
		equal(t, "answered a byte at a time", bytewise.Replies(), s.Replies())
		equal(t, "written a byte at a time", string(bytewise.Snapshot()), string(s.Snapshot()))
		viewer.Write(relayed)
		equal(t, "a viewer from the start", string(viewer.Snapshot()), string(s.Snapshot()))

		s.Resize(2+int(width/16), 1+int(height/32))
		s.Write(output[:n])
		viewer.Resize(s.Size())
		viewer.Write(s.Snapshot())
		equal(t, "a viewer that has just joined", viewer.look(), s.look())
		equal(t, "its modes", viewer.Modes(), s.Modes())
		equal(t, "its status", viewer.Status(), s.Status())
		viewer.Write(s.Relay(nil, output[n:]))
		equal(t, "the viewer at the end", viewer.look(), s.look())
		equal(t, "its answers", viewer.Replies(), nil)
	})
}
