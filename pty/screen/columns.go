package screen

// Columns returns the part of the screen from column from up to, but not including, column to.
// It shares the screen's cells, is not to be written to, and is valid until the screen changes.
func (s *Screen) Columns(from, to int) *Screen {
	from = clamp(from, 0, s.cols-1)
	to = clamp(to, from+1, s.cols)
	part, buf := *s, *s.buf
	part.cols, part.buf = to-from, &buf
	buf.x = clamp(buf.x-from, 0, part.cols-1)
	buf.lines = make([]line, s.rows)
	for y, l := range s.buf.lines {
		end := min(to, len(l.cells))
		buf.lines[y].cells = l.cells[min(from, end):end:end]
	}
	return &part
}
