package agent

import (
	"strings"
	"unicode"
)

// maxLeftover is the most columns by which an agent is taken to misjudge a row.
const maxLeftover = 16

// Span is the columns of a row from From up to, but not including, To.
type Span struct{ Row, From, To int }

// eraseLeftover erases what the agent has left behind of the text that its composer held last.
//
// An agent that takes an emoji or a script for narrower than the terminal does stops
// erasing too early. It will never draw there again, so the rest would be a draft for good.
func (c *inputSpec) eraseLeftover(f *frame, b box, last string) (erased *Span) {
	atStart := f.cursor.X == b.indent && f.cursor.Y == b.first
	if !atStart || !strings.ContainsFunc(last, widthIsDisputed) {
		return nil
	}
	end, _ := c.rowEnd(f, b, b.first)
	start := end
	for start > b.indent && (!blank(f.cell(start-1, b.first)) || !blank(f.cell(start-2, b.first))) {
		start--
	}
	leftover := f.RowText(b.first, start, end)
	// The same text, or the rest of it, with the cursor at its start is a draft. So is anything new.
	isDraft := strings.Contains(last, f.RowText(b.first, b.indent, end)) ||
		strings.ContainsFunc(leftover, func(r rune) bool { return !strings.ContainsRune(last, r) })
	if start == b.indent || end-start > maxLeftover || isDraft {
		return nil
	}
	rest := b
	rest.right = start
	if c.read(f, b).Empty() || !c.read(f, rest).Empty() {
		return nil
	}
	f.Erase(b.first, start, end)
	return &Span{b.first, start, end}
}

func widthIsDisputed(r rune) bool {
	return r > unicode.MaxASCII && (columns.RuneWidth(r) != 1 || unicode.In(r, unicode.M, unicode.So))
}
