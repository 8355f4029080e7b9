package screen

import "slices"

// Resize changes the size as xterm.js does, so that a viewer that has resized
// itself still agrees with the screen. The cursor's row stays in view. Text on
// the normal screen is wrapped afresh, except for the line that the cursor is
// on, which its program is expected to redraw.
func (s *Screen) Resize(cols, rows int) {
	cols, rows = max(cols, minCols), max(rows, minRows)
	if cols == s.cols && rows == s.rows {
		return
	}

	s.leaveSize()
	before := s.history.len()
	normal := newPage(&s.normal, s.history.take(), s.history.limit)
	normal.setRows(rows)
	if cols != s.cols {
		normal.reflow(s.cols, cols)
	}
	s.history.lines = normal.store(cols)
	s.history.last += Mark(max(s.history.len()-before, 0))

	alt := newPage(&s.alt, nil, 0)
	alt.setRows(rows)
	alt.store(cols)

	s.cols, s.rows, s.joinable = cols, rows, 0
	s.returnToSize()
}

// page is a buffer and its history, laid end to end while they are resized.
type page struct {
	*buffer
	all   []packedLine
	rows  int // how many lines at the end of all are visible
	limit int // how many more may be kept
}

func newPage(b *buffer, history []packedLine, limit int) *page {
	for _, l := range b.lines {
		history = append(history, pack(l))
	}
	return &page{b, history, len(b.lines), limit}
}

func (p *page) scrolledOff() int { return len(p.all) - p.rows }

func (p *page) setRows(rows int) {
	for ; p.rows < rows; p.rows++ {
		if p.y == p.rows-1 && p.scrolledOff() > 0 {
			p.y++
		} else {
			p.all = append(p.all, packedLine{})
		}
	}
	for ; p.rows > rows; p.rows-- {
		if p.y == p.rows-1 {
			p.y--
		} else {
			p.all = p.all[:len(p.all)-1]
		}
	}
	p.saved.y = max(p.saved.y-p.trim(), 0)
}

// trim drops the history that is over the limit, and returns how much.
func (p *page) trim() int {
	excess := max(p.scrolledOff()-p.limit, 0)
	p.all = p.all[excess:]
	return excess
}

// reflow wraps every paragraph, a line and those that continue it, to cols.
func (p *page) reflow(oldCols, cols int) {
	var (
		reversed []packedLine
		w        = wrapper{oldCols: oldCols, cols: cols}
		cursor   = p.scrolledOff() + p.y
		added    int
	)
	for end := len(p.all); end > 0; {
		start := end - 1
		for start > 0 && p.all[start].wrapped {
			start--
		}
		paragraph := p.all[start:end]
		// xterm.js takes lines added below the cursor to have pushed it down.
		if y := cursor + max(added, 0); y < start || y >= end {
			paragraph = w.rewrap(paragraph)
		}
		for _, l := range slices.Backward(paragraph) {
			reversed = append(reversed, l)
		}
		added += len(paragraph) - (end - start)
		end = start
	}
	slices.Reverse(reversed)

	// Without history to draw on or add to, the text stays at the top.
	var moved int
	if added < 0 {
		moved = min(len(reversed)-p.rows, 0)
		reversed = append(reversed, make([]packedLine, -moved)...)
	} else if p.scrolledOff() == 0 {
		moved = min(added, p.rows-1-p.y)
		reversed = reversed[:len(reversed)-moved]
	}
	p.all, p.y = reversed, max(p.y+moved, 0)
	p.trim()
	p.saved.y = max(p.saved.y+added, 0)
}

// store puts the visible lines back in the buffer, and returns the history.
func (p *page) store(cols int) []packedLine {
	var l line
	for i, packed := range p.all {
		if len(packed.data) <= cols {
			continue
		}
		if packed.unpack(&l); len(l.cells) > cols {
			l.truncate(cols, Cell{})
			p.all[i] = pack(l)
		}
	}
	history, visible := p.all[:p.scrolledOff()], p.all[p.scrolledOff():]
	p.lines = make([]line, p.rows)
	for y, packed := range visible {
		packed.unpack(&l)
		p.lines[y] = line{append([]Cell(nil), l.cells...), l.wrapped}
	}
	p.x, p.saved.x = min(p.x, cols-1), min(p.saved.x, cols-1)
	p.saved.y = min(p.saved.y, len(p.all)-1)
	p.top, p.bottom = 0, p.rows-1
	p.extendTabs(cols)
	return slices.Clone(history)
}

// wrapper breaks paragraphs into lines of a new width.
type wrapper struct {
	oldCols, cols int
	line          line
	text          []Cell
}

func (w *wrapper) rewrap(paragraph []packedLine) []packedLine {
	w.text = w.text[:0]
	for i, packed := range paragraph {
		packed.unpack(&w.line)
		if end := len(w.text) - 1; i > 0 && w.text[end].char == 0 && w.line.at(0).Width() == 2 {
			w.text = w.text[:end] // the gap left by a wide character that did not fit
		}
		width := w.oldCols
		if i == len(paragraph)-1 {
			width = w.line.textWidth()
		}
		if len(paragraph) == 1 && width <= w.cols {
			return paragraph
		}
		for x := range width {
			w.text = append(w.text, w.line.at(x))
		}
	}

	// When it widens, xterm.js drops the empty lines at the end.
	end := len(w.text)
	if w.cols > w.oldCols {
		end = max((&line{cells: w.text}).textWidth(), 1)
	}
	var lines []packedLine
	for text, wrapped := w.text[:end], paragraph[0].wrapped; len(text) > 0; wrapped = true {
		n := min(len(text), w.cols)
		if text[n-1].Width() == 2 {
			n--
		}
		lines, text = append(lines, pack(line{text[:n], wrapped})), text[n:]
	}
	return lines
}
