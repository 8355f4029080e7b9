package agent

import (
	"slices"
	"strings"

	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
)

type inputSpec struct {
	// Forms are the ways in which the composer is drawn. The first that fits counts.
	Forms []form `toml:"form"`
	// Placeholder matches the hints of an empty composer, for a program that is not allowed colours.
	Placeholder pattern `toml:"placeholder"`
	// Hints says how a placeholder or a suggestion differs from text.
	Hints hinting `toml:"hints"`
	// Ornaments holds the characters that are scattered, in colour, over a shaded composer.
	Ornaments string `toml:"ornaments"`
	// Divider holds the characters of a line that splits the screen into panels, from top to bottom.
	Divider string `toml:"divider"`
	// DrawsCursor says that the program marks the cursor's cell itself.
	DrawsCursor bool `toml:"draws_cursor"`
	// Collapsed matches the stand-in for a long paste or an image.
	Collapsed pattern `toml:"collapsed"`
	// Completes matches the text before a cursor at which Enter may go to a completion list.
	Completes pattern `toml:"completes"`
	// Offers captures, above the composer, the command that Enter would pick from that list. Only so does the agent run one.
	Offers pattern `toml:"offers"`
	// More matches the note on the composer's edge that says it has scrolled,
	// and Gutter holds the faint characters that say so at the end of a row.
	More   pattern `toml:"more"`
	Gutter string  `toml:"gutter"`
	// Height is the number of rows from which a composer may have scrolled with no sign of it.
	// A third of a lower screen counts as much.
	Height int `toml:"height"`
	// Stashed matches the rows around the composer while the agent keeps a draft aside.
	Stashed pattern `toml:"stashed"`
	// Normal matches the rows below it in Vim's normal mode, where the clear keys do nothing.
	Normal pattern `toml:"normal"`
	// Margin and MarginPercent add up to the columns that wrapped text leaves free on the right,
	// and BreaksAfter holds the characters at which a word may be wrapped.
	Margin        int    `toml:"margin"`
	MarginPercent int    `toml:"margin_percent"`
	BreaksAfter   string `toml:"breaks_after"`
}

func (c *inputSpec) read(f *frame, b box) evidence.Composer {
	b.scrolled = b.scrolled || c.Height > 0 && b.rows(f) >= min(c.Height, max(2, len(f.rows)/3))
	composer := evidence.Composer{
		Visible: true,
		Focused: !c.completing(f, b),
		Clipped: b.scrolled,
		Stashed: c.Stashed.matches(f.between(b.first-2, b.first)) || c.Stashed.matches(f.between(b.last+1, len(f.rows))),
		Normal:  c.Normal.matches(f.between(b.last+1, len(f.rows))),
	}
	if !composer.Focused && c.Offers.given() {
		composer.Offer = c.Offers.last(f.between(0, b.first))
	}
	text := c.text(f, b, c.hintFollowsCursor(f, b))
	trimmed := strings.TrimSpace(text)
	// Blank rows before the cursor are a draft, whose text may have scrolled away.
	if trimmed == "" && !b.scrolled && f.cursor.Y == b.first {
		return composer
	}
	// Where two rows were taken for one line, a line break may have been lost.
	composer.Text, composer.Unsure = text, strings.Count(text, "\n")+1 != b.rows(f)
	if c.Collapsed.given() {
		standIns := c.Collapsed.re.FindAllString(trimmed, -1)
		composer.Collapsed = len(standIns)
		composer.OnlyCollapsed = !b.scrolled && slices.Equal(standIns, []string{trimmed})
	}
	return composer
}

// text returns what the composer holds, or the part before the cursor.
func (c *inputSpec) text(f *frame, b box, toCursor bool) string {
	var rows []string
	for y := b.first; y <= b.last; y++ {
		if toCursor && y == f.cursor.Y {
			rows = append(rows, f.RowText(y, b.indent, f.cursor.X))
			break
		}
		end, _ := c.rowEnd(f, b, y)
		// A zero-width space keeps a drawn cursor from being trimmed away.
		rows = append(rows, strings.TrimRight(f.RowText(y, b.indent, end), " \u200b"))
	}
	// Blank rows after the cursor are padding.
	for len(rows) > f.cursor.Y-b.first+1 && rows[len(rows)-1] == "" {
		rows = rows[:len(rows)-1]
	}
	return wrapping{b.right*(100-c.MarginPercent)/100 - b.indent - c.Margin, c.BreaksAfter}.undo(rows)
}

// hintFollowsCursor reports that all from the cursor on is a placeholder or a suggestion.
// The cell under the cursor may be drawn as the cursor, so it cannot count against that.
func (c *inputSpec) hintFollowsCursor(f *frame, b box) bool {
	atStart := f.cursor.X == b.indent && f.cursor.Y == b.first
	if atStart && c.Placeholder.given() && c.Placeholder.matches(c.text(f, b, false)) {
		return true
	}
	hinted, isHint := false, c.Hints.test(f)
	for y := f.cursor.Y; y <= b.last; y++ {
		end, _ := c.rowEnd(f, b, y)
		start := b.indent
		if y == f.cursor.Y {
			start = f.cursor.X
			if drawnAsCursor(f.cell(start, y), f.cell(start-1, y)) {
				start++
			}
		}
		faints, plains := shades(f.Row(y)[min(start, end):end], isHint)
		if plains > 0 {
			return false
		}
		hinted = hinted || faints > 0
	}
	return hinted
}

func drawnAsCursor(cell, before screen.Cell) bool {
	return inverse(cell) || cell.Style().Bg != before.Style().Bg
}

// rowEnd returns the column at which a row's text ends, short of a scroll mark.
func (c *inputSpec) rowEnd(f *frame, b box, y int) (end int, marked bool) {
	cells := f.Row(y)
	end = min(len(cells), b.right)
	for end > 0 && blank(cells[end-1]) {
		end--
	}
	if end > 0 && faint(cells[end-1]) && strings.ContainsRune(c.Gutter, cells[end-1].Rune()) {
		return end - 1, true
	}
	return end, false
}

// completing rests on the word at the cursor, because the list may not be drawn yet.
func (c *inputSpec) completing(f *frame, b box) bool {
	if f.cursor.X == b.indent || blank(f.cell(f.cursor.X-1, f.cursor.Y)) {
		return false
	}
	return c.Completes.matches(c.text(f, b, true))
}
