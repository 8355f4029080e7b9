package screen

import "unicode/utf8"

// maxMarkBytes bounds the combining marks on one cell.
const maxMarkBytes = 32

// printASCII prints a run of printable ASCII, a row at a time.
func (s *Screen) printASCII(text []byte) {
	if s.modes.insert || s.modes.noWrap || s.charsets.drawsLines() {
		for _, c := range text {
			s.print(s.charsets.translate(c))
		}
		return
	}
	b, pen := s.buf, s.pen
	for len(text) > 0 {
		if b.x == s.cols {
			s.wrap()
		}
		n := min(len(text), s.cols-b.x)
		cells := b.lines[b.y].span(b.x, b.x+n, s.cols, pen.blank())
		for i, c := range text[:len(cells)] {
			cells[i] = Cell{uint32(c), pen}
		}
		b.x += n
		text = text[n:]
	}
	s.joinable = 1
}

func (s *Screen) print(r rune) {
	width := s.lastRun.of(r)
	switch {
	case width > 0:
		s.put(uint32(r), width)
	case s.joinable > 0:
		s.join(r)
	case s.buf.x < s.cols:
		// A mark with nothing to join takes a cell of its own in xterm.js.
		s.put(uint32(r), 1)
		s.joinable = 0
	}
}

// put writes a character at the cursor and moves past it.
func (s *Screen) put(char uint32, width int) {
	b, blank := s.buf, s.pen.blank()
	if b.x+width > s.cols {
		if s.modes.noWrap {
			b.x = s.cols - 1
			if width == 2 {
				s.joinable = 0
				return
			}
		} else {
			b.lines[b.y].erase(b.x, s.cols, s.cols, blank)
			s.wrap()
		}
	}
	l := &b.lines[b.y]
	if s.modes.insert {
		l.insert(b.x, width, s.cols, blank)
	}
	cells := l.span(b.x, b.x+width, s.cols, blank)
	if width == 2 {
		char |= leftHalf
		cells[1] = Cell{rightHalf, s.pen}
	}
	cells[0] = Cell{char, s.pen}
	b.x += width
	s.joinable = width
}

func (s *Screen) wrap() {
	b := s.buf
	b.x = 0
	s.index()
	b.lines[b.y].wrapped = true
}

// justPrinted returns the cell that a combining mark would join.
func (s *Screen) justPrinted() *Cell {
	return &s.buf.lines[s.buf.y].cells[s.buf.x-s.joinable]
}

func (s *Screen) join(mark rune) {
	c := s.justPrinted()
	var room [maxMarkBytes + utf8.UTFMax]byte
	marks := utf8.AppendRune(append(room[:0], s.marks.get(c.marks())...), mark)
	if len(marks) > maxMarkBytes {
		return
	}
	if id := s.intern(&s.marks, marks, Cell.marks); id != 0 {
		c.setMarks(id)
	}
}

// repeat prints the character just printed n more times.
func (s *Screen) repeat(n int) {
	if s.joinable == 0 {
		return
	}
	char, width := s.justPrinted().char, s.joinable
	for range n {
		s.put(char, width)
	}
}

// charsets says which of G0 to G3 are DEC line drawing, and which is in use.
// Every other character set is taken to be ASCII.
type charsets struct {
	lineDrawing [4]bool
	active      uint8
}

var lineDrawing = []rune("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·") // from '`' to '~'

func (c *charsets) drawsLines() bool { return c.lineDrawing[c.active] }

func (c *charsets) translate(ascii byte) rune {
	if ascii >= '`' && c.drawsLines() {
		return lineDrawing[ascii-'`']
	}
	return rune(ascii)
}
