package demo

import (
	"fmt"
	"strings"
)

const (
	enterScreen = "\x1b[?1049h\x1b[?2004h"
	leaveScreen = "\x1b]7501;state=clear\x1b\\\x1b[?2004l\x1b[?25h\x1b[?1049l"
)

// A frame is everything that the terminal shows at one instant.
type frame struct {
	lines  []string
	caret  caret
	status string
}

type caret struct {
	row, col int
	visible  bool
}

// over returns the output that turns the frame on screen into f, in one synchronized update.
func (f frame) over(shown frame) string {
	var out strings.Builder
	for y, line := range f.lines {
		if y >= len(shown.lines) || line != shown.lines[y] {
			fmt.Fprintf(&out, "\x1b[%dH\x1b[2K%s", y+1, line)
		}
	}
	if f.status != shown.status {
		fmt.Fprintf(&out, "\x1b]7501;%s:app=demo\x1b\\", f.status)
	}
	if out.Len() == 0 && f.caret == shown.caret {
		return ""
	}
	if f.caret.visible {
		fmt.Fprintf(&out, "\x1b[%d;%dH\x1b[?25h", f.caret.row+1, f.caret.col+1)
	}
	return "\x1b[?2026h\x1b[?25l" + out.String() + "\x1b[?2026l"
}
