package agent

import (
	"errors"
	"slices"
	"strings"

	"wilco/pty/screen"
	"wilco/server/internal/classify"
)

type inputSpec struct {
	// Forms are the ways in which the composer is drawn. The first that fits counts.
	Forms []form `toml:"form"`
	// Collapsed matches the stand-in for a long paste or an image.
	Collapsed pattern `toml:"collapsed"`
	// Completes matches the text before a cursor at which Enter may go to a completion list.
	Completes pattern `toml:"completes"`
	// More matches the note on the composer's edge that says it has scrolled,
	// and Gutter holds the faint characters that say so at the end of a row.
	More   pattern `toml:"more"`
	Gutter string  `toml:"gutter"`
	// Stashed matches the rows around the composer while the agent keeps a draft aside.
	Stashed pattern `toml:"stashed"`
}

// form is a block of rows around the cursor: a marker, then text from column Indent on.
type form struct {
	Status whole   `toml:"status"`
	Marker pattern `toml:"marker"`
	Indent int     `toml:"indent"`
	// Border matches the rows above and below. Shaded says that a background colour bounds the block.
	// With neither, it ends at the first blank row after the cursor.
	Border pattern `toml:"border"`
	Shaded bool    `toml:"shaded"`
	// ShowsCursor says that the cursor is visible whenever the composer has the keyboard.
	ShowsCursor bool `toml:"shows_cursor"`
}

func (f form) check() error {
	if !f.Marker.given() || f.Indent < 1 || f.Indent > 80 {
		return errors.New("needs a marker, and an indent from 1 to 80")
	}
	return nil
}

// box is where the composer stands, from row first to row last. The zero box is nowhere.
type box struct {
	first, last, indent int
	scrolled            bool
}

func (b box) found() bool { return b.indent > 0 }

// locate starts from the cursor, because a composer without it does not get what is typed.
func (c *inputSpec) locate(f *frame) box {
	for i := range c.Forms {
		if b := c.Forms[i].fit(f, c.More); b.found() {
			return b
		}
	}
	return box{}
}

func (form *form) fit(f *frame, more pattern) box {
	if f.cursor.X < form.Indent || form.ShowsCursor && !f.cursor.Visible || !form.Status.admits(f.status) {
		return box{}
	}
	shade := f.cell(0, f.cursor.Y).Style().Bg
	if form.Shaded && shade == 0 {
		return box{}
	}
	continues := func(y int) bool {
		return y >= 0 && y < len(f.rows) && f.RowText(y, 0, form.Indent) == "" &&
			(!form.Shaded || f.cell(0, y).Style().Bg == shade)
	}
	b := box{first: f.cursor.Y, last: f.cursor.Y, indent: form.Indent}
	for continues(b.first) {
		b.first--
	}
	bounded := form.Shaded || form.Border.given()
	for continues(b.last+1) && (bounded || f.row(b.last+1) != "") {
		b.last++
	}
	if !form.Marker.matches(f.row(b.first)) {
		b.first++
		b.scrolled = true
		if b.first > f.cursor.Y || !more.matches(f.row(b.first-1)+f.between(b.last+1, len(f.rows))) {
			return box{}
		}
	}
	above, below := f.row(b.first-1), f.row(b.last+1)
	if !form.Border.admits(above) || !form.Border.admits(below) {
		return box{}
	}
	b.scrolled = b.scrolled || more.matches(above) || more.matches(below)
	return b
}

func (c *inputSpec) read(f *frame, b box) classify.Composer {
	composer := classify.Composer{Visible: true, Clipped: b.scrolled}
	hinted := hintFollowsCursor(f, b, c.Gutter)
	var lines []string
	for y := b.first; y <= b.last; y++ {
		end, marked := rowEnd(f, y, c.Gutter)
		composer.Clipped = composer.Clipped || marked
		if hinted && y == f.cursor.Y {
			lines = append(lines, f.RowText(y, b.indent, f.cursor.X))
			break
		}
		lines = append(lines, f.RowText(y, b.indent, end))
	}
	// Blank rows after the cursor are padding.
	for len(lines) > f.cursor.Y-b.first+1 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	text := strings.Join(lines, "\n")
	if trimmed := strings.TrimSpace(text); trimmed != "" || composer.Clipped {
		composer.Text = text
		if c.Collapsed.given() {
			standIns := c.Collapsed.re.FindAllString(trimmed, -1)
			composer.Collapsed = len(standIns)
			composer.OnlyCollapsed = !composer.Clipped && slices.Equal(standIns, []string{trimmed})
		}
	}
	composer.Focused = !c.completing(f, b)
	composer.Stashed = c.Stashed.matches(f.between(b.first-2, b.first)) || c.Stashed.matches(f.between(b.last+1, len(f.rows)))
	return composer
}

// hintFollowsCursor reports that all from the cursor on is a placeholder or a suggestion.
// The cell under the cursor may be drawn as the cursor, so it cannot count against that.
func hintFollowsCursor(f *frame, b box, gutter string) bool {
	hinted := false
	for y := f.cursor.Y; y <= b.last; y++ {
		end, _ := rowEnd(f, y, gutter)
		start := b.indent
		if y == f.cursor.Y {
			start = f.cursor.X
			if f.cell(start, y).Style().Attrs&screen.Inverse != 0 {
				start++
			}
		}
		faints, plains := shades(f.Row(y)[min(start, end):end])
		if plains > 0 {
			return false
		}
		hinted = hinted || faints > 0
	}
	return hinted
}

// rowEnd returns the column at which a row's text ends, short of a scroll mark.
func rowEnd(f *frame, y int, gutter string) (end int, marked bool) {
	cells := f.Row(y)
	end = len(cells)
	for end > 0 && blank(cells[end-1]) && cells[end-1].Width() != 0 {
		end--
	}
	if end > 0 && faint(cells[end-1]) && strings.ContainsRune(gutter, cells[end-1].Rune()) {
		return end - 1, true
	}
	return end, false
}

// completing rests on the word at the cursor, because the list may not be drawn yet.
func (c *inputSpec) completing(f *frame, b box) bool {
	x, y := f.cursor.X, f.cursor.Y
	if before := f.cell(x-1, y); x == b.indent || blank(before) && before.Width() != 0 {
		return false
	}
	var typed strings.Builder
	for row := b.first; row < y; row++ {
		typed.WriteString(f.RowText(row, b.indent, len(f.Row(row))) + "\n")
	}
	typed.WriteString(f.RowText(y, b.indent, x))
	return c.Completes.matches(typed.String())
}
