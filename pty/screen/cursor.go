package screen

const tabWidth = 8

// savedCursor is what DECSC keeps.
type savedCursor struct {
	x, y           int // y counts from the top of the history, as in xterm.js
	pen            pen
	charsets       charsets
	origin, noWrap bool
}

// scrolledOff returns the number of lines above a buffer's first row.
func (s *Screen) scrolledOff(b *buffer) int {
	if b == &s.alt {
		return 0
	}
	return s.history.len()
}

func (s *Screen) saveCursor() {
	b := s.buf
	b.saved = savedCursor{b.x, s.scrolledOff(b) + b.y, s.pen, s.charsets, s.modes.origin, s.modes.noWrap}
	b.saved.pen.link = 0
}

func (s *Screen) restoreCursor() {
	saved := s.buf.saved
	saved.pen.link = s.pen.link
	s.pen, s.charsets, s.modes.origin, s.modes.noWrap = saved.pen, saved.charsets, saved.origin, saved.noWrap
	s.moveTo(saved.x, saved.y-s.scrolledOff(s.buf))
}

// moveTo puts the cursor as near to a cell as it may go.
func (s *Screen) moveTo(x, y int) {
	b := s.buf
	b.x, b.y = clamp(x, 0, s.cols-1), clamp(y, 0, s.rows-1)
	if s.modes.origin {
		b.y = clamp(y, b.top, b.bottom)
	}
}

// firstRow returns the row that the program calls row 1.
func (s *Screen) firstRow() int {
	if s.modes.origin {
		return s.buf.top
	}
	return 0
}

func (s *Screen) home() { s.moveTo(0, s.firstRow()) }

// column returns the cursor's column, a pending wrap aside.
func (s *Screen) column() int { return min(s.buf.x, s.cols-1) }

// moveDown moves by n rows, up if n is negative, without crossing a margin.
func (s *Screen) moveDown(n int) {
	b := s.buf
	y := b.y + n
	if b.y >= b.top {
		y = max(y, b.top)
	}
	if b.y <= b.bottom {
		y = min(y, b.bottom)
	}
	s.moveTo(b.x, y)
}

func (s *Screen) backspace() {
	b := s.buf
	switch l := &b.lines[b.y]; {
	case !s.modes.reverseWrap:
		b.x = max(s.column()-1, 0)
	case b.x > 0:
		b.x--
	case l.wrapped && b.y > b.top && b.y <= b.bottom:
		l.wrapped = false
		b.x, b.y = s.cols-1, b.y-1
		if b.lines[b.y].at(b.x).char == 0 { // the gap before a wrapped wide character
			b.x--
		}
	}
}

// tab moves over n tab stops, rightwards for step 1 and leftwards for -1.
func (s *Screen) tab(n, step int) {
	b := s.buf
	if b.x == s.cols {
		return
	}
	for n > 0 && b.x+step >= 0 && b.x+step < s.cols {
		if b.x += step; b.tabs[b.x] {
			n--
		}
	}
}

func (s *Screen) setTab(on bool) {
	if s.buf.x < s.cols {
		s.buf.tabs[s.buf.x] = on
	}
}

// extendTabs gives the usual stops to columns that are new.
func (b *buffer) extendTabs(cols int) {
	for x := len(b.tabs); x < cols; x++ {
		b.tabs = append(b.tabs, x%tabWidth == 0)
	}
}
