package screen

import "slices"

// A program that is busy while its terminal goes to another size and back sees no change.
// It goes on drawing for the first size meanwhile, and repairs nothing afterwards.
// So a screen that returns to a recent size shows what it would if it had never left.
const (
	maxFormerSizes = 4
	// A program that has written this much since a resize is not too busy to notice.
	maxFormerOutput = 64 << 10
)

type formerSize struct {
	cols, rows int
	// snapshot is the screen as it left that size, and output all that has come since.
	snapshot, output []byte
}

func (s *Screen) leaveSize() {
	s.former = append(s.former, formerSize{s.cols, s.rows, s.Snapshot(s.Mark()), slices.Clone(s.held)})
	if len(s.former) > maxFormerSizes {
		s.former = slices.Delete(s.former, 0, 1)
	}
}

func (s *Screen) record(output []byte) {
	s.former = slices.DeleteFunc(s.former, func(f formerSize) bool { return len(f.output)+len(output) > maxFormerOutput })
	for i := range s.former {
		s.former[i].output = append(s.former[i].output, output...)
	}
}

// returnToSize leaves the normal screen alone: wrapping loses none of its text, and its top has to meet the history.
func (s *Screen) returnToSize() {
	i := slices.IndexFunc(s.former, func(f formerSize) bool { return f.cols == s.cols && f.rows == s.rows })
	if i < 0 {
		return
	}
	if s.buf == &s.alt {
		steady := New(s.cols, s.rows, 0)
		steady.feed(s.former[i].snapshot)
		steady.feed(s.former[i].output)
		s.copyAlternate(steady)
	}
	s.former = slices.Delete(s.former, i, i+1)
}

// copyAlternate takes only the cells and the cursor. A program that did notice expects all else as any resize leaves it.
func (s *Screen) copyAlternate(from *Screen) {
	s.alt.x, s.alt.y = from.alt.x, from.alt.y
	for y, l := range from.alt.lines {
		s.alt.lines[y] = line{make([]Cell, len(l.cells)), l.wrapped}
		for x, c := range l.cells {
			s.alt.lines[y].cells[x] = s.adopt(c, from)
		}
	}
}
