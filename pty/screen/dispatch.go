package screen

import (
	"fmt"
	"strings"
)

// The sequences that end in one of these letters take time in proportion to
// their count, here or in a viewer, so it is cut to more than any screen needs.
const (
	repeating = "bILMSTZ"
	maxCount  = 2048
)

// The functions that carry out a sequence report whether viewers are to see
// it. They do not see a query, nor anything that the screen ignored, since
// they might answer it or come to differ from the screen.

func (s *Screen) control(c byte) {
	s.joinable = 0
	switch c {
	case '\b':
		s.backspace()
	case '\t':
		s.tab(1, 1)
	case '\n', '\v', '\f':
		s.lineFeed()
	case '\r':
		s.buf.x = 0
	case 0x0e: // SO
		s.charsets.active = 1
	case 0x0f: // SI
		s.charsets.active = 0
	}
}

// escape carries out the sequence ESC seq.
func (s *Screen) escape(seq []byte) bool {
	switch string(seq) {
	case "7":
		s.saveCursor()
	case "8":
		s.restoreCursor()
	case "D": // IND
		s.buf.x = s.column()
		s.index()
	case "E": // NEL
		s.buf.x = 0
		s.index()
	case "M":
		s.reverseIndex()
	case "H":
		s.setTab(true)
	case "=", ">":
		s.modes.AppKeypad = seq[0] == '='
	case "n", "o": // LS2, LS3
		s.charsets.active = 2 + seq[0] - 'n'
	case "c":
		s.reset()
	case "(0", ")0", "*0", "+0", "(B", ")B", "*B", "+B":
		s.charsets.lineDrawing[seq[0]-'('] = seq[1] == '0'
	default:
		return false
	}
	return true
}

// csi carries out the sequence CSI seq.
func (s *Screen) csi(seq []byte) bool {
	p := &s.params
	if !p.parse(seq) {
		return false
	}
	if p.prefix == 0 && p.intermediate == 0 {
		return s.plainCSI(p)
	}
	return s.markedCSI(p)
}

func (s *Screen) plainCSI(p *params) bool {
	b, n := s.buf, p.get(0, 1)
	if n > maxCount && strings.IndexByte(repeating, p.final) >= 0 {
		p.values[0] = maxCount
		s.plainCSI(p)
		s.instead = fmt.Appendf(s.instead, "\x1b[%d%c", maxCount, p.final)
		return false
	}
	switch p.final {
	case 'm':
		s.pen.apply(p)
	case 'A': // CUU
		s.moveDown(-n)
	case 'B': // CUD
		s.moveDown(n)
	case 'C', 'a': // CUF, HPR
		s.moveTo(b.x+n, b.y)
	case 'D': // CUB
		s.moveTo(s.column()-n, b.y)
	case 'E': // CNL
		s.moveDown(n)
		b.x = 0
	case 'F': // CPL
		s.moveDown(-n)
		b.x = 0
	case 'G', '`': // CHA, HPA
		s.moveTo(n-1, b.y)
	case 'H', 'f': // CUP, HVP
		s.moveTo(p.get(1, 1)-1, s.firstRow()+n-1)
	case 'd': // VPA
		s.moveTo(b.x, s.firstRow()+n-1)
	case 'e': // VPR
		s.moveTo(b.x, b.y+n)
	case 'I': // CHT
		s.tab(n, 1)
	case 'Z': // CBT
		s.tab(n, -1)
	case 'g': // TBC
		switch p.values[0] {
		case 0:
			s.setTab(false)
		case 3:
			clear(b.tabs)
		}
	case 'J':
		s.eraseInDisplay(p.values[0])
	case 'K':
		s.eraseInLine(p.values[0])
	case '@': // ICH
		b.x = s.column()
		b.lines[b.y].insert(b.x, n, s.cols, s.pen.blank())
	case 'P': // DCH
		b.x = s.column()
		b.lines[b.y].remove(b.x, n, s.cols, s.pen.blank())
	case 'X': // ECH
		b.x = s.column()
		b.lines[b.y].erase(b.x, min(b.x+n, s.cols), s.cols, s.pen.blank())
	case 'L': // IL
		if b.x = s.column(); b.y >= b.top && b.y <= b.bottom {
			s.scrollDown(b.y, n, s.pen.blank())
			b.x = 0
		}
	case 'M': // DL
		if b.x = s.column(); b.y >= b.top && b.y <= b.bottom {
			s.scrollUp(b.y, n, s.pen.blank())
			b.x = 0
		}
	case 'S': // SU
		s.scrollUp(b.top, n, s.pen.blank())
	case 'T': // SD, which in xterm.js ignores the background
		s.scrollDown(b.top, n, Cell{})
	case 'b':
		s.repeat(n)
	case 'r':
		s.setMargins(n-1, p.get(1, s.rows)-1)
	case 's':
		s.saveCursor()
	case 'u':
		s.restoreCursor()
	case 'h', 'l':
		return s.setModes(p, s.setANSIMode)
	case 't':
		s.stackTitle(p)
		fallthrough
	default:
		s.answer(p)
		return false
	}
	return true
}

// command identifies a control sequence.
type command struct{ prefix, intermediate, final byte }

// markedCSI carries out a sequence that has a prefix or an intermediate byte.
func (s *Screen) markedCSI(p *params) bool {
	switch p.command {
	case command{'?', 0, 'h'}, command{'?', 0, 'l'}:
		return s.setModes(p, s.setPrivateMode)
	case command{'?', 0, 'J'}: // no cell is ever protected
		s.eraseInDisplay(p.values[0])
	case command{'?', 0, 'K'}:
		s.eraseInLine(p.values[0])
	case command{'>', 0, 'u'}:
		s.buf.keyboard.push(p.values[0])
	case command{'<', 0, 'u'}:
		s.buf.keyboard.pop(p.get(0, 1))
	case command{'=', 0, 'u'}:
		s.buf.keyboard.set(p.values[0], p.get(1, 1))
	case command{'>', 0, 'm'}: // XTMODKEYS
		if resource := p.values[0]; resource != 4 && resource != 0 {
			return false
		}
		s.modes.ModifyOtherKeys = p.get(1, 0)
	case command{0, ' ', 'q'}:
		s.modes.CursorStyle = p.values[0]
	case command{0, '!', 'p'}:
		s.softReset()
	default:
		s.answer(p)
		return false
	}
	return true
}
