package screen

import (
	"encoding/binary"
	"iter"
	"slices"
)

// history is the scrollback: a ring of packed lines whose memory is reused.
type history struct {
	lines  []packedLine
	oldest int // where the ring starts, once it is full
	limit  int
	// arena holds the lines' data in order, after that of lines which have left the ring.
	arena   []byte
	scratch []byte
	// Every line that is added takes a number, and so does every clearing.
	last, cleared Mark
}

// Mark is a place in the history. The zero Mark is that of a viewer that has seen nothing.
type Mark uint64

// Mark returns where the history ends now.
func (s *Screen) Mark() Mark { return s.history.last }

func (h *history) len() int { return len(h.lines) }

func (h *history) clear() {
	h.last++
	h.lines, h.oldest, h.cleared = h.lines[:0], 0, h.last
}

func (h *history) push(l *line) {
	if h.limit == 0 {
		return
	}
	h.last++
	h.scratch = appendPacked(h.scratch[:0], l.cells)
	if len(h.arena)+len(h.scratch) > cap(h.arena) {
		h.makeRoom(len(h.scratch))
	}
	packed := packedLine{h.keep(h.scratch), l.wrapped}
	if len(h.lines) < h.limit {
		h.lines = append(h.lines, packed)
	} else {
		h.lines[h.oldest], h.oldest = packed, (h.oldest+1)%h.limit
	}
}

// keep copies data to the end of the arena, which has room for it.
func (h *history) keep(data []byte) []byte {
	start := len(h.arena)
	h.arena = append(h.arena, data...)
	return h.arena[start:]
}

// makeRoom moves the lines to the start of the arena, or to a larger one if that would free too little.
func (h *history) makeRoom(needed int) {
	for _, l := range h.lines {
		needed += len(l.data) + 1 // blank lines take time to move, too
	}
	if h.arena = h.arena[:0]; cap(h.arena) < needed+needed/8 {
		h.arena = make([]byte, 0, needed+needed/4)
	}
	for i := range h.lines {
		l := h.at(i)
		l.data = h.keep(l.data)
	}
}

// at returns a line by its age, from the oldest.
func (h *history) at(i int) *packedLine { return &h.lines[(h.oldest+i)%len(h.lines)] }

// since yields the lines that came after a mark, oldest first. Each is valid until the next.
func (h *history) since(mark Mark) iter.Seq[*line] {
	return func(yield func(*line) bool) {
		var l line
		for i := h.len() - int(min(h.last-mark, Mark(h.len()))); i < h.len(); i++ {
			h.at(i).unpack(&l)
			if !yield(&l) {
				return
			}
		}
	}
}

// take empties the history and returns its lines, oldest first.
func (h *history) take() []packedLine {
	lines := slices.Concat(h.lines[h.oldest:], h.lines[:h.oldest])
	h.lines, h.oldest, h.arena = nil, 0, nil
	return lines
}

// linesOf yields the lines of a buffer, starting with its history after a mark.
func (s *Screen) linesOf(b *buffer, seen Mark) iter.Seq[*line] {
	return func(yield func(*line) bool) {
		if b == &s.normal {
			for l := range s.history.since(seen) {
				if !yield(l) {
					return
				}
			}
		}
		for y := range b.lines {
			if !yield(&b.lines[y]) {
				return
			}
		}
	}
}

// packedLine is a line at about a byte a cell. Its data is a series of
// varints: each cell's char, preceded by a tag and a value for every part of
// the pen that differs from the cell before.
type packedLine struct {
	data    []byte
	wrapped bool
}

// The tags are control characters, which no cell holds.
const (
	tagFg = 1 + iota
	tagBg
	tagAttrs
	tagLink
)

func pack(l line) packedLine {
	return packedLine{appendPacked(make([]byte, 0, len(l.cells)), l.cells), l.wrapped}
}

func appendPacked(dst []byte, cells []Cell) []byte {
	var p pen
	for {
		// Most of any line is ASCII in the pen of the cell before.
		dst = slices.Grow(dst, len(cells))
		plain, n := dst[len(dst):][:len(cells)], 0
		for ; n < len(cells) && cells[n].char < 0x80 && cells[n].pen == p; n++ {
			plain[n] = byte(cells[n].char)
		}
		if dst = dst[:len(dst)+n]; n == len(cells) {
			return dst
		}
		c := &cells[n]
		cells = cells[n+1:]
		if c.pen.fg != p.fg {
			p.fg = c.pen.fg
			dst = binary.AppendUvarint(append(dst, tagFg), uint64(p.fg))
		}
		if c.pen.bg != p.bg {
			p.bg = c.pen.bg
			dst = binary.AppendUvarint(append(dst, tagBg), uint64(p.bg))
		}
		if c.pen.attrs != p.attrs {
			p.attrs = c.pen.attrs
			dst = binary.AppendUvarint(append(dst, tagAttrs), uint64(p.attrs))
		}
		if c.pen.link != p.link {
			p.link = c.pen.link
			dst = binary.AppendUvarint(append(dst, tagLink), uint64(p.link))
		}
		dst = binary.AppendUvarint(dst, uint64(c.char))
	}
}

// unpack overwrites l, reusing its memory.
func (p packedLine) unpack(l *line) {
	l.cells, l.wrapped = l.cells[:0], p.wrapped
	data := p.data
	next := func() uint64 {
		v, n := binary.Uvarint(data)
		data = data[n:]
		return v
	}
	var c Cell
	for len(data) > 0 {
		switch v := next(); v {
		case tagFg:
			c.pen.fg = Color(next())
		case tagBg:
			c.pen.bg = Color(next())
		case tagAttrs:
			c.pen.attrs = Attr(next())
		case tagLink:
			c.pen.link = uint16(next())
		default:
			c.char = uint32(v)
			l.cells = append(l.cells, c)
		}
	}
}
