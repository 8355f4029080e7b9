package screen

import "github.com/mattn/go-runewidth"

var widths = runewidth.Condition{StrictEmojiNeutral: true}

func runeWidth(r rune) int { return widths.RuneWidth(r) }
