package screen

import "slices"

// index moves down a row, and scrolls at the bottom margin.
func (s *Screen) index() {
	b := s.buf
	if b.y != b.bottom {
		b.y = min(b.y+1, s.rows-1)
		return
	}
	if b == &s.normal && b.top == 0 {
		s.history.push(&b.lines[0])
	}
	s.scrollUp(b.top, 1, s.pen.blank())
}

func (s *Screen) reverseIndex() {
	b := s.buf
	if b.y == b.top {
		s.scrollDown(b.top, 1, s.pen.blank())
	}
	s.moveDown(-1)
}

func (s *Screen) lineFeed() {
	b := s.buf
	if b.y != b.bottom && b.y+1 < s.rows {
		b.lines[b.y+1].wrapped = false
	}
	s.index()
	b.x = s.column()
	if s.modes.newline {
		b.x = 0
	}
}

// scrollUp moves the rows from top to the bottom margin up by n.
func (s *Screen) scrollUp(top, n int, blank Cell) {
	lines := s.buf.lines[top : s.buf.bottom+1]
	n = min(n, len(lines))
	s.resetLines(lines[:n], blank)
	rotate(lines, n)
}

// scrollDown moves the rows from top to the bottom margin down by n.
func (s *Screen) scrollDown(top, n int, blank Cell) {
	lines := s.buf.lines[top : s.buf.bottom+1]
	n = min(n, len(lines))
	rotate(lines, len(lines)-n)
	s.resetLines(lines[:n], blank)
}

// rotate moves the first n lines to the end.
func rotate(lines []line, n int) {
	if n == 1 {
		first := lines[0]
		lines[copy(lines, lines[1:])] = first
		return
	}
	slices.Reverse(lines[:n])
	slices.Reverse(lines[n:])
	slices.Reverse(lines)
}

func (s *Screen) resetLines(lines []line, blank Cell) {
	for i := range lines {
		lines[i].reset(s.cols, blank)
	}
}

// The parts of a line or of the display that can be erased.
const (
	eraseAfter = iota
	eraseBefore
	eraseAll
	eraseHistory
)

func (s *Screen) eraseInLine(part int) {
	b, blank := s.buf, s.pen.blank()
	switch l := &b.lines[b.y]; {
	case part == eraseAll, part == eraseAfter && b.x == 0:
		l.reset(s.cols, blank)
	case part == eraseAfter:
		l.erase(b.x, s.cols, s.cols, blank)
	case part == eraseBefore:
		l.erase(0, s.column()+1, s.cols, blank)
	}
}

func (s *Screen) eraseInDisplay(part int) {
	b, blank := s.buf, s.pen.blank()
	switch part {
	case eraseAfter:
		s.eraseInLine(part)
		s.resetLines(b.lines[b.y+1:], blank)
	case eraseBefore:
		s.eraseInLine(part)
		s.resetLines(b.lines[:b.y], blank)
		b.lines[b.y].wrapped = false
		if b.x+1 >= s.cols && b.y+1 < s.rows {
			b.lines[b.y+1].wrapped = false
		}
	case eraseAll:
		s.resetLines(b.lines, blank)
	case eraseHistory:
		if b == &s.normal {
			s.history.clear()
			b.saved.y = min(b.saved.y, s.rows-1)
		}
	}
}

func (s *Screen) setMargins(top, bottom int) {
	if bottom = min(bottom, s.rows-1); top < bottom {
		s.buf.top, s.buf.bottom = top, bottom
		s.home()
	}
}

// useAlt switches buffers. The cursor stays put, and the alternate screen
// starts empty every time.
func (s *Screen) useAlt(on bool) {
	from, to := &s.alt, &s.normal
	if on {
		from, to = to, from
	}
	if s.buf == to {
		return
	}
	s.buf, to.x, to.y = to, from.x, from.y
	if s.modes.origin {
		to.y = clamp(to.y, to.top, to.bottom)
	}
	if on {
		s.resetLines(s.alt.lines, s.pen.blank())
	} else {
		s.alt.top, s.alt.bottom, s.alt.tabs = 0, s.rows-1, s.alt.tabs[:0]
		s.alt.extendTabs(s.cols)
		s.resetLines(s.alt.lines, Cell{})
	}
}
