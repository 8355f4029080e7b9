package screen

import (
	"slices"
	"unicode"
)

// runeWidth follows current Unicode, as programs do when they lay out text.
func runeWidth(r rune) int {
	at, starts := slices.BinarySearch(widthStarts[:], r)
	if !starts {
		at--
	}
	return int(widths[at] - '0')
}

// mayLookNarrow reports whether a viewer might give a wide cell one column.
// VS Code measures by Unicode 11, and many symbols have been added since.
func mayLookNarrow(c Cell) bool { return c.Width() == 2 && !unicode.IsLetter(c.Rune()) }
