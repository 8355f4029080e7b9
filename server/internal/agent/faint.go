package agent

import (
	"slices"
	"strings"

	"wilco/pty/screen"
)

// hinting is how a composer sets its hints apart. The default is "faint".
type hinting struct{ name string }

func (h *hinting) UnmarshalText(text []byte) error {
	h.name = string(text)
	return oneOf("hints", h.name, "faint", "footer", "none")
}

// test tells the characters of a hint from those of a draft.
func (h hinting) test(f *frame) func(screen.Cell) bool {
	switch h.name {
	case "none":
		return func(screen.Cell) bool { return false }
	case "footer":
		colours := footerColours(f)
		return func(c screen.Cell) bool { return c.Style().Fg != 0 && slices.Contains(colours, c.Style().Fg) }
	}
	return faint
}

// footerColours returns the colour that the last row ends in, and those of its separators, since it may end in a badge.
func footerColours(f *frame) (colours []screen.Color) {
	var end screen.Color
	last := strings.Count(strings.TrimRight(f.text, "\n"), "\n") - 1
	for _, c := range f.Row(max(last, 0)) {
		if c.Rune() == '·' {
			colours = append(colours, c.Style().Fg)
		}
		if !blank(c) {
			end = c.Style().Fg
		}
	}
	return append(colours, end)
}

// faint reports a character that is dim or grey, which is how a program
// marks what the person has not written, in light themes as in dark ones.
func faint(c screen.Cell) bool {
	style := c.Style()
	return style.Attrs&screen.Dim != 0 || grey(style.Fg)
}

// grey leaves out the shades near black and white, which serve for ordinary text.
func grey(c screen.Color) bool {
	if r, g, b, ok := c.RGB(); ok {
		return max(r, g, b)-min(r, g, b) <= 0x10 && 0x44 <= g && g <= 0xbc
	}
	switch n, ok := c.Index(); n {
	case 7, 8, 59, 102, 145:
		return ok
	default:
		return ok && 238 <= n && n <= 250
	}
}

func inverse(c screen.Cell) bool { return c.Style().Attrs&screen.Inverse != 0 }

// blank is false for the right half of a wide character.
func blank(c screen.Cell) bool { return c.Width() == 1 && (c.Rune() == 0 || c.Rune() == ' ') }

// shades counts the faint characters among cells, and the others.
func shades(cells []screen.Cell, faint func(screen.Cell) bool) (faints, plains int) {
	for _, c := range cells {
		switch {
		case blank(c), c.Width() == 0:
		case faint(c):
			faints++
		default:
			plains++
		}
	}
	return faints, plains
}
