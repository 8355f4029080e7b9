package screen

// table numbers the strings that do not fit in a Cell: runs of combining
// marks, and hyperlinks. Id 0 is the empty string.
type table struct {
	ids     map[string]uint16
	strings []string // by id-1
	free    []uint16
	wait    int // refusals to go before the next sweep
}

const tableSize = 1<<(32-marksShift) - 1

func (t *table) get(id uint16) string {
	if id == 0 {
		return ""
	}
	return t.strings[id-1]
}

// intern returns the id of text in t, or 0 if every id is in use. idOf says
// which of t's ids a cell uses.
func (s *Screen) intern(t *table, text []byte, idOf func(Cell) uint16) uint16 {
	if id, ok := t.ids[string(text)]; ok {
		return id
	}
	if t.ids == nil {
		t.ids = map[string]uint16{}
	}
	if len(t.strings) < tableSize {
		t.strings = append(t.strings, "")
		t.free = append(t.free, uint16(len(t.strings)))
	}
	if len(t.free) == 0 && t.wait <= 0 {
		s.sweep(t, idOf)
		// A sweep reads every line, so one that frees little is not soon repeated.
		t.wait = (tableSize+s.rows+s.history.len())/4 - len(t.free)
	}
	if len(t.free) == 0 {
		t.wait--
		return 0
	}
	id := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	t.strings[id-1] = string(text)
	t.ids[t.get(id)] = id
	return id
}

// sweep frees the ids that no cell uses.
func (s *Screen) sweep(t *table, idOf func(Cell) uint16) {
	var used [tableSize + 1]bool
	for _, b := range []*buffer{&s.normal, &s.alt} {
		for l := range s.linesOf(b, 0) {
			for _, c := range l.cells {
				used[idOf(c)] = true
			}
		}
	}
	for id := uint16(1); id <= tableSize; id++ {
		if !used[id] {
			delete(t.ids, t.get(id))
			t.free = append(t.free, id)
		}
	}
}

// adopt returns a cell of another screen with this one's ids.
func (s *Screen) adopt(c Cell, from *Screen) Cell {
	if marks := from.marks.get(c.marks()); marks != "" {
		c.setMarks(s.intern(&s.marks, []byte(marks), Cell.marks))
	}
	if link := from.links.get(c.link()); link != "" {
		c.pen.link = s.intern(&s.links, []byte(link), Cell.link)
	}
	return c
}
