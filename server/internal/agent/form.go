package agent

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"wilco/pty/screen"
)

// form is a block of rows around the cursor: a marker, then text from column Indent on.
type form struct {
	Status whole   `toml:"status"`
	Marker pattern `toml:"marker"`
	// Edge stands in for a marker: it is the character left of every row. Indent then counts from it.
	Edge string `toml:"edge"`
	// Between stands in for a marker too: it matches the lines across the whole screen above and below the block.
	Between pattern `toml:"between"`
	// Unless matches the rows of a menu that stands between the same lines.
	Unless pattern `toml:"unless"`
	// Bold says that the marker is, which tells it from the same character in a dialog's field.
	Bold   bool `toml:"bold"`
	Indent int  `toml:"indent"`
	// Margin adds to the composer's, for a form that is narrower than the others.
	Margin int `toml:"margin"`
	// The block ends at a row that is not indented. Border has to match that row and the one above the block.
	Border pattern `toml:"border"`
	// Overflows says that the block may reach past the top of the screen.
	Overflows bool `toml:"overflows"`
	// Shaded says that the block has a background colour, and ends with it.
	Shaded bool `toml:"shaded"`
	// Footer says that the last indented rows, after a blank one, are not part of the block.
	// Beside an edge, neither is the first row.
	Footer bool `toml:"footer"`
	// Crossed matches a row that a short screen draws across a block beside an edge, in place of its footer.
	Crossed pattern `toml:"crossed"`
	// ShowsCursor says that the cursor is visible whenever the composer has the keyboard.
	ShowsCursor bool `toml:"shows_cursor"`
	// Follows is for a composer that the cursor leaves when the terminal loses the focus.
	// It matches the rows above the last marker on the screen, if that marker is the composer's.
	Follows pattern `toml:"follows"`
}

func (form form) check() error {
	marked := form.Marker.given() || form.Edge != ""
	switch {
	case marked == form.Between.given() || form.Marker.given() && form.Edge != "":
		return errors.New("needs one of marker, edge and between")
	case marked && form.Indent < 1 || form.Indent < 0 || form.Indent > 80 || form.Margin < 0 || form.Margin > 80:
		return errors.New("needs an indent and a margin from 0 to 80, with room in the indent for any marker or edge")
	}
	return nil
}

// box is where the composer's text stands: rows first to last, and columns from indent up to right.
// The zero box is nowhere.
type box struct {
	first, last, indent, right int
	scrolled                   bool
}

func (b box) found() bool { return b.right > 0 }

// locate starts from the cursor, because a composer without it does not get what is typed.
func (c *inputSpec) locate(f *frame) box {
	c.isolate(f)
	for _, form := range c.Forms {
		if b := c.fit(f, form); b.found() {
			if c.DrawsCursor {
				f.moveToDrawnCursor(b)
			}
			return b
		}
	}
	return c.locateWithoutCursor(f)
}

// moveToDrawnCursor corrects a program that miscounts tabs when it parks the real cursor.
func (f *frame) moveToDrawnCursor(b box) {
	for x := f.cursor.X; x < b.right; x++ {
		if drawnAsCursor(f.cell(x, f.cursor.Y), f.cell(b.indent-1, f.cursor.Y)) {
			f.cursor.X = x
			return
		}
	}
}

// locateWithoutCursor puts f's cursor where a paste would have left it, or before a hint.
func (c *inputSpec) locateWithoutCursor(f *frame) box {
	drawn := f.cursor
	for _, form := range c.Forms {
		y := len(f.rows) - 1
		for y >= 0 && form.Follows.given() && !form.Marker.matches(f.rows[y]) {
			y--
		}
		if y < 0 || !form.Follows.matches(f.between(0, y)) {
			continue
		}
		f.cursor.X, f.cursor.Y = form.Indent, y
		if b := c.fit(f, form); b.found() {
			if !c.hintFollowsCursor(f, b) {
				f.cursor.X, f.cursor.Y = b.right-1, b.first+b.rows(f)-1
			}
			return b
		}
	}
	f.cursor = drawn
	return box{}
}

func (c *inputSpec) fit(f *frame, form form) box {
	if form.ShowsCursor && !f.cursor.Visible || !form.Status.admits(f.status) {
		return box{}
	}
	if form.Edge != "" {
		return form.besideEdge(f)
	}
	if form.Between.given() {
		return c.betweenLines(f, form)
	}
	b := form.around(f)
	if !b.found() {
		return box{}
	}
	// A composer that is taller than the screen has only its lower border in view.
	if whole := b.first == 0 && form.Marker.matches(f.row(0)); form.Overflows && (whole || b.first < 0) && form.Border.matches(f.row(b.last+1)) {
		b.first, b.scrolled = 0, !whole
		return b
	}
	if !form.Marker.matches(f.row(b.first)) {
		// The marker may have scrolled out of view, if the screen says so.
		b.first++
		b.scrolled = true
		if b.first > f.cursor.Y || !c.More.matches(f.row(b.first-1)+f.between(b.last+1, len(f.rows))) {
			return box{}
		}
	}
	if form.Bold && f.cell(0, b.first).Style().Attrs&screen.Bold == 0 {
		return box{}
	}
	above, below := f.row(b.first-1), f.row(b.last+1)
	if !form.Border.admits(above) || !form.Border.admits(below) {
		return box{}
	}
	b.scrolled = b.scrolled || c.More.matches(above) || c.More.matches(below)
	for y := b.first; y <= b.last && !b.scrolled; y++ {
		_, b.scrolled = c.rowEnd(f, b, y)
	}
	// A composer that has to scroll takes the footer's room.
	if form.Footer && !b.scrolled {
		return aboveFooter(f, b)
	}
	return b
}

// around returns the indented rows around the cursor, with the row that precedes them.
func (form form) around(f *frame) box {
	shade := f.cell(0, f.cursor.Y).Style().Bg
	if f.cursor.X < form.Indent || f.cols <= form.Indent+form.Margin || form.Shaded && shade == 0 {
		return box{}
	}
	continues := func(y int) bool {
		// A character of no width at the start of a line joins the last cell of the indent.
		return y >= 0 && y < len(f.rows) && strings.TrimFunc(f.RowText(y, 0, form.Indent), isUnseen) == "" &&
			(!form.Shaded || f.cell(0, y).Style().Bg == shade)
	}
	b := box{first: f.cursor.Y, last: f.cursor.Y, indent: form.Indent, right: f.cols - form.Margin}
	for continues(b.first) {
		b.first--
	}
	for continues(b.last + 1) {
		b.last++
	}
	return b
}

// betweenLines returns the rows from the nearest line above the cursor to the nearest below it.
// Text is wrapped short of the last column, so a line that a person has typed is never taken for one.
func (c *inputSpec) betweenLines(f *frame, form form) box {
	isLine := func(y int) bool { return form.Between.matches(f.row(y)) && !blank(f.cell(f.cols-1, y)) }
	b := box{first: f.cursor.Y, last: f.cursor.Y, indent: form.Indent, right: f.cols - form.Margin}
	for b.first > 0 && !isLine(b.first-1) {
		b.first--
	}
	for b.last < len(f.rows)-1 && !isLine(b.last+1) {
		b.last++
	}
	if isLine(f.cursor.Y) || !isLine(b.first-1) || !isLine(b.last+1) || f.cursor.X < b.indent || b.right <= b.indent {
		return box{}
	}
	// A list between the same lines leaves the cursor wherever it drew last. Joined emoji only put it in another column.
	if c.DrawsCursor && !f.cursor.Visible && !slices.ContainsFunc(f.Row(f.cursor.Y), inverse) {
		return box{}
	}
	if form.Unless.matches(f.between(b.first, b.last+1)) {
		return box{}
	}
	b.scrolled = c.More.matches(f.row(b.first-1)) || c.More.matches(f.row(b.last+1))
	return b
}

// besideEdge returns the rows that have the edge in the same column as the cursor's row has it.
// The row that closes them is as wide as the composer, which may have a sidebar next to it.
func (form form) besideEdge(f *frame) box {
	isEdge := func(x, y int) bool { return string(f.cell(x, y).Rune()) == form.Edge }
	x := 0
	for x < f.cursor.X && !isEdge(x, f.cursor.Y) {
		x++
	}
	b := box{first: f.cursor.Y, last: f.cursor.Y, indent: x + form.Indent, right: x + 1}
	for isEdge(x, b.last+1) {
		b.last++
	}
	if form.Crossed.matches(f.row(b.last+1)) && form.Border.matches(f.RowText(b.last+2, x, f.cols)) {
		b.last++
	}
	for b.right < f.cols && !blank(f.cell(b.right, b.last+1)) {
		b.right++
	}
	// A completion list above has the edge on both sides.
	for isEdge(x, b.first-1) && !isEdge(b.right-1, b.first-1) {
		b.first--
	}
	if f.cursor.X < b.indent || f.cursor.X > b.right || !form.Border.admits(f.RowText(b.last+1, x, b.right)) {
		return box{}
	}
	if form.Footer {
		b.first = min(b.first+1, f.cursor.Y)
		return aboveFooter(f, b)
	}
	return b
}

func (b box) row(f *frame, y int) string { return f.RowText(y, b.indent, b.right) }

// rows counts the rows of text, without the padding after the cursor.
func (b box) rows(f *frame) int {
	for b.last > f.cursor.Y && b.row(f, b.last) == "" {
		b.last--
	}
	return b.last - b.first + 1
}

// aboveFooter finds no composer if the cursor is in the footer.
func aboveFooter(f *frame, b box) box {
	for b.last > f.cursor.Y && b.row(f, b.last) == "" {
		b.last--
	}
	for b.last > f.cursor.Y && b.row(f, b.last) != "" {
		b.last--
	}
	if b.last == f.cursor.Y {
		return box{}
	}
	return b
}

func isUnseen(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.M) }
