package screen

import (
	"slices"
	"unicode"
)

// A widthRun is the characters from one up to, but not including, another, which all have one width.
type widthRun struct {
	from, to rune
	width    int
}

// runeWidth follows current Unicode, as programs do when they lay out text.
func runeWidth(r rune) int { return new(widthRun).of(r) }

// of is runeWidth for one who asks again and again. Neighbours on a screen mostly share a run, so it keeps the last.
func (run *widthRun) of(r rune) int {
	if r < run.from || r >= run.to {
		next, _ := slices.BinarySearch(widthStarts[:], r+1)
		*run = widthRun{widthStarts[next-1], unicode.MaxRune + 1, int(widths[next-1] - '0')}
		if next < len(widthStarts) {
			run.to = widthStarts[next]
		}
	}
	return run.width
}

// mayLookNarrow reports whether a viewer might give a wide cell one column.
// VS Code measures by Unicode 11, and many symbols have been added since.
func mayLookNarrow(c Cell) bool { return c.Width() == 2 && !unicode.IsLetter(c.Rune()) }
