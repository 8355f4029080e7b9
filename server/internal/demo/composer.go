package demo

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A paste with more lines or bytes than these is shown as a stand-in.
const (
	collapseLines = 6
	collapseBytes = 600
)

// composer is the input box.
type composer struct {
	pieces []piece
	caret  int
}

// A piece is one character, or a long paste, which is edited as one.
type piece struct{ text, shown string }

func (c *composer) empty() bool { return len(c.pieces) == 0 }

func (c *composer) edit(k key) {
	switch {
	case k.paste:
		c.paste(k.text)
	case k.printable():
		c.insert(piece{k.text, k.text})
	case k.text == keyNewline, k.text == keyAltEnter:
		c.insert(piece{"\n", "\n"})
	case k.text == keyBackspace && c.caret > 0:
		c.caret--
		c.pieces = slices.Delete(c.pieces, c.caret, c.caret+1)
	case k.text == keyCtrlU, k.text == keyCtrlC:
		c.take()
	case k.text == keyLeft:
		c.caret = max(c.caret-1, 0)
	case k.text == keyRight:
		c.caret = min(c.caret+1, len(c.pieces))
	case k.text == keyHome:
		c.caret = 0
	case k.text == keyEnd:
		c.caret = len(c.pieces)
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (c *composer) paste(text string) {
	text = lineEnds.Replace(text)
	if lines := strings.Count(text, "\n") + 1; lines > collapseLines || len(text) > collapseBytes {
		c.insert(piece{text, fmt.Sprintf("[Pasted %d lines]", lines)})
		return
	}
	for _, r := range text {
		c.insert(piece{string(r), harmless(string(r))})
	}
}

func (c *composer) insert(p piece) {
	c.pieces = slices.Insert(c.pieces, c.caret, p)
	c.caret++
}

// take empties the composer and returns its text.
func (c *composer) take() string {
	var text strings.Builder
	for _, p := range c.pieces {
		text.WriteString(p.text)
	}
	*c = composer{}
	return strings.TrimSpace(text.String())
}

// shown returns what the composer displays on either side of the caret.
func (c *composer) shown() (before, after string) {
	for i, p := range c.pieces {
		if i < c.caret {
			before += p.shown
		} else {
			after += p.shown
		}
	}
	return before, after
}

// harmless keeps text from steering the terminal that it is drawn on.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
