package screen

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// FuzzViewer checks that no output or resize makes the screen panic, that
// chunking does not matter, and that a viewer who joins at any byte stays in step.
func FuzzViewer(f *testing.F) {
	for _, text := range handWritten {
		f.Add([]byte(strings.ReplaceAll(text, "|", "")), uint8(len(text)/2), uint8(8), uint8(3))
	}
	f.Add([]byte(clutter[300:]+Restore), uint8(200), uint8(0), uint8(0))
	f.Fuzz(checkViewers)
}

// TestViewersOfWildScripts adds what the comparison with xterm.js leaves out.
func TestViewersOfWildScripts(t *testing.T) {
	for seed := range *seeds * 4 {
		d := dice{rand.New(rand.NewPCG(seed, 2))}
		var output []byte
		for range 25 {
			output = append(output, d.drawing().Write...)
			output = append(output, d.pick("", "", "", d.pick("\x1b[?6h", "\x1b[?6l", "\x1b[?7l", "\x1b[?7h", "\x1b[2;3r",
				"\x1b[1J", "\x1b(0", "\x0e", "\u0301", "\x1b[b", "\x1b]8;;a\a", "\x1b", "\xe4", "\x1bc"))...)
		}
		if checkViewers(t, output, uint8(d.Uint32()), uint8(d.Uint32()), uint8(d.Uint32())); t.Failed() {
			t.Fatalf("seed %d: %q", seed, output)
		}
	}
}

func checkViewers(t *testing.T, output []byte, cut, width, height uint8) {
	cols, rows, n := 2+int(width%16), 1+int(height%8), min(int(cut), len(output))
	s, bytewise, viewer := New(cols, rows, 4), New(cols, rows, 4), New(cols, rows, 4)

	relayed := s.Relay(nil, output)
	var pieces []byte
	for i := range output {
		pieces = bytewise.Relay(pieces, output[i:i+1])
	}
	equal(t, "relayed a byte at a time", string(pieces), string(relayed))
	equal(t, "answered a byte at a time", bytewise.Replies(), s.Replies())
	equal(t, "written a byte at a time", string(bytewise.Snapshot(0)), string(s.Snapshot(0)))
	viewer.feed(relayed)
	equal(t, "a viewer from the start", string(viewer.Snapshot(0)), string(s.Snapshot(0)))

	s.Resize(2+int(width/16), 1+int(height/32))
	s.feed(output[:n])
	viewer.Resize(s.Size())
	viewer.history.clear()
	viewer.feed(s.Snapshot(0))
	equal(t, "a viewer that has just joined", viewer.look(), s.look())
	equal(t, "its modes", viewer.Modes(), s.Modes())
	equal(t, "its status", viewer.Status(), s.Status())
	viewer.feed(s.Relay(nil, output[n:]))
	equal(t, "the viewer at the end", viewer.look(), s.look())
	equal(t, "its answers", viewer.Replies(), nil)
}
