// Package screen is a headless terminal. It keeps what a program has drawn,
// answers the program's queries, and can repaint itself on another terminal.
// Where terminals differ it follows xterm.js, which is what VS Code draws with.
// It keeps no images, underline colours or protected cells, and of the other
// character sets only line drawing.
//
// It does no I/O, has no clock, and must not know which program is drawing.
package screen

import "strings"

// Screen is one terminal. It is not safe for concurrent use.
type Screen struct {
	cols, rows  int
	normal, alt buffer
	buf         *buffer // the one on show
	history     history
	former      []formerSize // oldest first

	pen      pen
	charsets charsets
	modes    Modes
	// joinable is the width of the character just printed, which a combining
	// mark would join. It is 0 once anything else has happened.
	joinable int
	lastRun  widthRun

	marks, links table
	title        []byte
	titles       [][]byte          // pushed by the program
	statuses     []Status          // oldest first
	reports      map[string]Status // those that were parsed lately, since programs repeat a few
	palette      map[int]Color
	light        bool

	parser
	replies []byte
}

// buffer is the state that the normal and the alternate screen each have.
type buffer struct {
	lines       []line
	x, y        int // x equals cols while a wrap is pending
	top, bottom int // the scrolling region, inclusive
	tabs        []bool
	saved       savedCursor
	keyboard    keyboard
}

// Cursor is a position counted from zero at the top left.
type Cursor struct {
	X, Y    int
	Visible bool
}

// A wide character needs two columns.
const minCols, minRows = 2, 1

// New returns a blank screen that keeps up to scrollback lines of history.
func New(cols, rows, scrollback int) *Screen {
	s := &Screen{cols: max(cols, minCols), rows: max(rows, minRows)}
	s.normal.lines, s.alt.lines = make([]line, s.rows), make([]line, s.rows)
	s.history.limit = max(scrollback, 0)
	s.reset()
	return s
}

// reset is the full reset, RIS. The title and the colours outlive it.
func (s *Screen) reset() {
	for _, b := range []*buffer{&s.normal, &s.alt} {
		s.resetLines(b.lines, Cell{})
		*b = buffer{lines: b.lines, tabs: b.tabs[:0], bottom: s.rows - 1}
		b.extendTabs(s.cols)
	}
	s.buf = &s.normal
	s.history.clear()
	s.pen, s.charsets, s.modes = pen{}, charsets{}, Modes{}
	s.marks, s.links, s.statuses = table{}, table{}, nil
}

// Size returns the width and the height in cells.
func (s *Screen) Size() (cols, rows int) { return s.cols, s.rows }

// Cursor returns the cursor, which is always on a cell of the screen.
func (s *Screen) Cursor() Cursor {
	return Cursor{X: min(s.buf.x, s.cols-1), Y: s.buf.y, Visible: !s.modes.hideCursor}
}

// Title returns the window title.
func (s *Screen) Title() string { return string(s.title) }

// Row returns visible row y, or nil if there is no such row. Blank cells at
// its end may be missing. It is read-only, and valid until the screen changes.
func (s *Screen) Row(y int) []Cell {
	if y < 0 || y >= s.rows {
		return nil
	}
	return s.buf.lines[y].cells
}

// Erase blanks columns [fromCol, toCol) of row y, keeping their background. Viewers are not told.
func (s *Screen) Erase(y, fromCol, toCol int) {
	if row := s.Row(y); 0 <= fromCol && fromCol < len(row) {
		s.buf.lines[y].erase(fromCol, min(toCol, len(row)), s.cols, row[fromCol].pen.blank())
	}
}

// Wrapped reports whether row y continues the row above, which ran out of room.
func (s *Screen) Wrapped(y int) bool {
	return y >= 0 && y < s.rows && s.buf.lines[y].wrapped
}

// Text returns the text of row y without trailing spaces.
func (s *Screen) Text(y int) string { return s.text(s.Row(y)) }

// RowText is Text for the columns from fromCol up to, but not including, toCol.
func (s *Screen) RowText(y, fromCol, toCol int) string {
	row := s.Row(y)
	toCol = clamp(toCol, 0, len(row))
	return s.text(row[clamp(fromCol, 0, toCol):toCol])
}

// String returns the Text of every visible row, joined by newlines.
func (s *Screen) String() string {
	rows := make([]string, s.rows)
	for y := range rows {
		rows[y] = s.Text(y)
	}
	return strings.Join(rows, "\n")
}

// History returns the text of the rows that have scrolled off, oldest first.
func (s *Screen) History() []string {
	rows := make([]string, 0, s.history.len())
	for l := range s.history.since(0) {
		rows = append(rows, s.text(l.cells))
	}
	return rows
}

func (s *Screen) text(cells []Cell) string {
	text := make([]byte, 0, 256)
	for _, c := range cells {
		text = s.appendText(text, c)
	}
	return strings.TrimRight(string(text), " ")
}

func clamp(n, low, high int) int { return max(low, min(n, high)) }
