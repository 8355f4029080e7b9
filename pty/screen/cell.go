package screen

import "unicode/utf8"

// Color is a colour as the program named it. The zero Color is the default.
type Color uint32

// The top byte of a Color says how to read the rest.
const (
	basicColor   Color = 1 << 24 // SGR 30-37 and 90-97
	indexedColor Color = 2 << 24
	directColor  Color = 3 << 24
	colorKind    Color = 3 << 24
)

func rgb(r, g, b int) Color { return directColor | Color(r&0xff<<16|g&0xff<<8|b&0xff) }

// Index returns the colour's place in the 256-colour palette, if it has one.
func (c Color) Index() (n int, ok bool) {
	kind := c & colorKind
	return int(c & 0xff), kind == basicColor || kind == indexedColor
}

// RGB returns the components of a colour that was given as such.
func (c Color) RGB() (r, g, b uint8, ok bool) {
	return uint8(c >> 16), uint8(c >> 8), uint8(c), c&colorKind == directColor
}

// Attr is a set of text attributes.
type Attr uint16

// The attributes. Underline stands for an underline of any shape.
const (
	Bold Attr = 1 << iota
	Dim
	Italic
	Underline
	Blink
	Inverse
	Hidden
	Strike
	Overline

	// The top bits hold n of SGR 4:n, for shapes other than a single line.
	shapeShift      = 13
	shapeMask  Attr = 7 << shapeShift
)

// Style is how a cell is drawn.
type Style struct {
	Fg, Bg Color
	Attrs  Attr
}

// pen is what a printed character takes from the terminal's state.
type pen struct {
	fg, bg Color
	attrs  Attr
	link   uint16 // in Screen.links
}

// Cell is one column of one row. The zero Cell is blank.
type Cell struct {
	char uint32
	pen  pen
}

// The parts of Cell.char.
const (
	runeMask   = 1<<21 - 1
	leftHalf   = 1 << 21
	rightHalf  = 1 << 22
	marksShift = 23 // an id in Screen.marks
)

// Rune returns the character without its combining marks, or 0 for a blank
// cell and for the right half of a wide character.
func (c Cell) Rune() rune { return rune(c.char & runeMask) }

// Width returns 2 for a wide character, 0 for its right half, and otherwise 1.
func (c Cell) Width() int {
	switch {
	case c.char&leftHalf != 0:
		return 2
	case c.char&rightHalf != 0:
		return 0
	}
	return 1
}

// Style returns the cell's colours and attributes.
func (c Cell) Style() Style {
	return Style{Fg: c.pen.fg, Bg: c.pen.bg, Attrs: c.pen.attrs &^ shapeMask}
}

func (c Cell) marks() uint16 { return uint16(c.char >> marksShift) }

func (c *Cell) setMarks(id uint16) { c.char = c.char&(1<<marksShift-1) | uint32(id)<<marksShift }

func (c Cell) link() uint16 { return c.pen.link }

// blank returns what erasing leaves: nothing but the pen's background.
func (p pen) blank() Cell { return Cell{pen: pen{bg: p.bg}} }

func (s *Screen) appendText(dst []byte, c Cell) []byte {
	switch c.char {
	case 0:
		return append(dst, ' ')
	case rightHalf:
		return dst
	}
	return append(utf8.AppendRune(dst, c.Rune()), s.marks.get(c.marks())...)
}
