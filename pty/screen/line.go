package screen

// line is one row. Cells past the end of the slice are blank, so a row costs
// nothing until it is drawn on and nothing to clear.
type line struct {
	cells   []Cell
	wrapped bool // it continues the row above
}

// span returns cells [from, to) for the caller to overwrite. A wide character
// that either end would cut in two is replaced by blank.
func (l *line) span(from, to, cols int, blank Cell) []Cell {
	l.split(from, blank)
	l.split(to, blank)
	if n := len(l.cells); n < to {
		if cap(l.cells) < to {
			l.cells = append(make([]Cell, 0, cols), l.cells...)
		}
		l.cells = l.cells[:to]
		if n < from {
			clear(l.cells[n:from])
		}
	}
	return l.cells[from:to]
}

// split blanks a wide character that lies across the left edge of column x.
func (l *line) split(x int, blank Cell) {
	if x < len(l.cells) && l.cells[x].char == rightHalf {
		l.cells[x-1], l.cells[x] = blank, blank
	}
}

// truncate drops the cells from column x on.
func (l *line) truncate(x int, blank Cell) {
	l.split(x, blank)
	l.cells = l.cells[:min(x, len(l.cells))]
}

// erase blanks cells [from, to).
func (l *line) erase(from, to, cols int, blank Cell) {
	switch {
	case from >= to:
	case to >= len(l.cells) && blank == Cell{}:
		l.truncate(from, blank)
	default:
		fill(l.span(from, to, cols, blank), blank)
	}
}

func (l *line) reset(cols int, blank Cell) {
	l.cells, l.wrapped = l.cells[:0], false
	l.erase(0, cols, cols, blank)
}

// insert opens n blank cells at x. What is pushed past the margin is lost.
func (l *line) insert(x, n, cols int, blank Cell) {
	n = min(n, cols-x)
	l.split(x, blank)
	l.truncate(cols-n, blank)
	if end := len(l.cells); x < end {
		l.span(end, end+n, cols, blank)
		copy(l.cells[x+n:], l.cells[x:end])
		fill(l.cells[x:x+n], blank)
		return
	}
	l.erase(x, x+n, cols, blank)
}

// remove closes up n cells at x, and brings in blanks at the margin.
func (l *line) remove(x, n, cols int, blank Cell) {
	n = min(n, cols-x)
	l.split(x, blank)
	l.split(x+n, blank)
	if end := len(l.cells); x < end {
		l.cells = append(l.cells[:x], l.cells[min(x+n, end):]...)
	}
	l.erase(cols-n, cols, cols, blank)
}

// at returns the cell in column x.
func (l *line) at(x int) Cell {
	if x < len(l.cells) {
		return l.cells[x]
	}
	return Cell{}
}

// textWidth returns the number of columns up to the last one that was printed.
func (l *line) textWidth() int {
	n := len(l.cells)
	for n > 0 && l.cells[n-1].char == 0 {
		n--
	}
	return n
}

func fill(cells []Cell, c Cell) {
	for i := range cells {
		cells[i] = c
	}
}
