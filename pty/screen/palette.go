package screen

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
)

// Slots 0 to 255 are the palette. These follow, as OSC 10, 11 and 12.
const (
	slotForeground = 256 + iota
	slotBackground
	slotCursor
)

// theme holds the colours of one of VS Code's default themes.
type theme struct {
	foreground, background Color
	basic                  [16]Color
}

var (
	darkTheme = theme{0xcccccc, 0x181818, [16]Color{
		0x000000, 0xcd3131, 0x0dbc79, 0xe5e510, 0x2472c8, 0xbc3fbc, 0x11a8cd, 0xe5e5e5,
		0x666666, 0xf14c4c, 0x23d18b, 0xf5f543, 0x3b8eea, 0xd670d6, 0x29b8db, 0xe5e5e5,
	}}
	lightTheme = theme{0x3b3b3b, 0xf8f8f8, [16]Color{
		0x000000, 0xcd3131, 0x107c10, 0x949800, 0x0451a5, 0xbc05bc, 0x0598bc, 0x555555,
		0x666666, 0xcd3131, 0x14ce14, 0xb5ba00, 0x0451a5, 0xbc05bc, 0x0598bc, 0xa5a5a5,
	}}
)

// SetLight chooses between the light and the dark theme for answers about colours.
func (s *Screen) SetLight(light bool) { s.light = light }

func (s *Screen) color(slot int) Color {
	if c, ok := s.palette[slot]; ok {
		return c
	}
	theme := &darkTheme
	if s.light {
		theme = &lightTheme
	}
	switch {
	case slot < 16:
		return theme.basic[slot]
	case slot < 232:
		levels, n := [6]int{0, 95, 135, 175, 215, 255}, slot-16
		return rgb(levels[n/36], levels[n/6%6], levels[n%6])
	case slot < 256:
		grey := 8 + 10*(slot-232)
		return rgb(grey, grey, grey)
	case slot == slotBackground:
		return theme.background
	}
	return theme.foreground
}

// appendColor appends what sets a slot to its colour, which is also the
// answer to a query about it.
func (s *Screen) appendColor(dst []byte, slot int) []byte {
	if slot < slotForeground {
		dst = appendNumbers(dst, "\x1b]4;%d", slot)
	} else {
		dst = appendNumbers(dst, "\x1b]%d", 10+slot-slotForeground)
	}
	r, g, b, _ := s.color(slot).RGB()
	dst = hex.AppendEncode(append(dst, ";rgb:"...), []byte{r, r})
	dst = hex.AppendEncode(append(dst, '/'), []byte{g, g})
	dst = hex.AppendEncode(append(dst, '/'), []byte{b, b})
	return append(dst, st...)
}

// setColors handles OSC 4, which takes pairs of a slot and a colour, and OSC 10
// to 12, which take colours for consecutive slots. A colour of "?" is a query.
// Viewers are sent only the colours that it set.
func (s *Screen) setColors(code string, arg []byte) {
	field := func() (next []byte) {
		next, arg, _ = bytes.Cut(arg, []byte(";"))
		return next
	}
	if code == "4" {
		for len(arg) > 0 {
			slot, err := strconv.ParseUint(string(field()), 10, 8)
			if spec := field(); err == nil {
				s.setColor(int(slot), spec)
			}
		}
	} else {
		for slot := specialSlot(code); len(arg) > 0 && slot <= slotCursor; slot++ {
			s.setColor(slot, field())
		}
	}
}

// specialSlot returns the slot of OSC 10 to 12, or 110 to 112.
func specialSlot(code string) int { return slotForeground + int(code[len(code)-1]-'0') }

func (s *Screen) setColor(slot int, spec []byte) {
	if string(spec) == "?" {
		if len(s.replies) < maxReplies {
			s.replies = s.appendColor(s.replies, slot)
		}
	} else if c, ok := parseColor(string(spec)); ok {
		if s.palette == nil {
			s.palette = map[int]Color{}
		}
		s.palette[slot] = c
		s.instead = s.appendColor(s.instead, slot)
	}
}

func (s *Screen) resetColors(code, arg string) {
	switch {
	case code != "104":
		delete(s.palette, specialSlot(code))
	case arg == "":
		for slot := range slotForeground {
			delete(s.palette, slot)
		}
	default:
		for field := range strings.SplitSeq(arg, ";") {
			if slot, err := strconv.ParseUint(field, 10, 8); err == nil {
				delete(s.palette, int(slot))
			}
		}
	}
}

// parseColor reads rgb:R/G/B or #RGB, with one to four hex digits a component.
func parseColor(spec string) (Color, bool) {
	var parts [3]string
	if digits, ok := strings.CutPrefix(spec, "rgb:"); ok {
		parts[0], digits, _ = strings.Cut(digits, "/")
		parts[1], parts[2], _ = strings.Cut(digits, "/")
	} else if digits, ok := strings.CutPrefix(spec, "#"); ok && len(digits)%3 == 0 {
		n := len(digits) / 3
		parts = [3]string{digits[:n], digits[n : 2*n], digits[2*n:]}
	}
	var v [3]int
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 16, 16)
		if err != nil || len(part) > 4 {
			return 0, false
		}
		full := 1<<(4*len(part)) - 1
		v[i] = (int(n)*0xff + full/2) / full
	}
	return rgb(v[0], v[1], v[2]), true
}
