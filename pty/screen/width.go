package screen

import (
	"unicode"

	"github.com/mattn/go-runewidth"
)

// widths ignores the server's locale, as the terminals that view it do.
var widths = runewidth.Condition{StrictEmojiNeutral: true}

// runeWidth follows current Unicode, as programs do when they lay out text.
func runeWidth(r rune) int {
	// Terminals join these to the character before: the vowels and finals of a
	// decomposed Hangul syllable, and the tags that spell a region's flag.
	if r >= 0x1160 && r <= 0x11ff || r >= 0xe0020 && r <= 0xe007f {
		return 0
	}
	return widths.RuneWidth(r)
}

// mayLookNarrow reports whether a viewer might give a wide cell one column.
// VS Code measures by Unicode 11, and many symbols have been added since.
func mayLookNarrow(c Cell) bool { return c.Width() == 2 && !unicode.IsLetter(c.Rune()) }
