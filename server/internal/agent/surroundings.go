package agent

import (
	"strings"

	"wilco/pty/screen"
)

// isolate leaves in f only the panel that has the keyboard, without its ornaments.
func (c *inputSpec) isolate(f *frame) {
	s, changed := f.Screen, c.eraseOrnaments(f)
	if from, to := c.panel(f); to-from < f.cols {
		s, changed = s.Columns(from, to), true
	}
	if changed {
		f.reread(s)
	}
}

// eraseOrnaments spares the same characters in a draft, which have no colour of their own.
func (c *inputSpec) eraseOrnaments(f *frame) (erased bool) {
	if c.Ornaments == "" {
		return false
	}
	for y := range f.rows {
		for x, cell := range f.Row(y) {
			if style := cell.Style(); style.Fg != 0 && style.Bg != 0 && strings.ContainsRune(c.Ornaments, cell.Rune()) {
				f.Erase(y, x, x+1)
				erased = true
			}
		}
	}
	return erased
}

// panel returns the columns between the dividers on either side of the cursor.
// A hidden cursor may have been left anywhere.
func (c *inputSpec) panel(f *frame) (from, to int) {
	if c.Divider == "" || !f.cursor.Visible {
		return 0, f.cols
	}
	divides := func(cell screen.Cell) bool { return strings.ContainsRune(c.Divider, cell.Rune()) }
	from, to = f.cursor.X, f.cursor.X+1
	for from > 0 && !f.wholeColumn(from-1, divides) {
		from--
	}
	for to < f.cols && !f.wholeColumn(to, divides) {
		to++
	}
	if 0 < from && from < f.cursor.X && f.wholeColumn(from, blank) {
		from++ // Padding.
	}
	return from, to
}

func (f *frame) wholeColumn(x int, is func(screen.Cell) bool) bool {
	for y := range f.rows {
		if !is(f.cell(x, y)) {
			return false
		}
	}
	return true
}
