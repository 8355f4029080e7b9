package keys

import (
	"strconv"
	"strings"
	"unicode"
)

// Kitty numbers the keys that have no character in Unicode's private use area.
const (
	kittyFirst, kittyLast                 = 57344, 63743
	kittyCapsLock, kittyNumLock           = 57358, 57360
	kittyKeypadZero, kittyKeypadSeparator = 57399, 57416
	kittyKeypadEnter                      = 57414
	kittyFirstModifier, kittyLastModifier = 57441, 57454

	kittyRelease = 3 // the event type
)

// params is what stands between CSI and the final byte.
type params string

// at returns part j of field i, where ; divides fields and : parts, or 0.
func (p params) at(i, j int) int {
	n, _ := strconv.Atoi(nth(nth(string(p), ";", i), ":", j))
	return n
}

func nth(list, separator string, n int) string {
	for range n {
		_, list, _ = strings.Cut(list, separator)
	}
	item, _, _ := strings.Cut(list, separator)
	return item
}

func (p params) modifiers() int { return max(p.at(1, 0)-1, 0) &^ (capsLock | numLock) }

func csiKind(body string, final byte) Kind {
	p := params(body)
	switch {
	case final == 'M' || final == 'm' && strings.HasPrefix(body, "<"):
		return Mouse
	case body == "" && (final == 'I' || final == 'O'):
		return Focus
	case body == "?997;1" && final == 'n':
		return Dark
	case body == "?997;2" && final == 'n':
		return Light
	case body == "201" && final == '~':
		return Broken
	case isReply(p, final):
		return Reply
	case p.at(1, 1) == kittyRelease:
		return Silent
	case final == 'u':
		return kittyKind(p)
	case final == '~' && p.at(0, 0) == 27: // modifyOtherKeys
		return keyKind(p.at(2, 0), p.modifiers())
	}
	return Other
}

func isReply(p params, final byte) bool {
	switch {
	case p == "":
		return false
	case final == 'R':
		// F3 with a modifier is spelled like a cursor at the start of the first
		// row. Taking it for the key errs on the side of the person.
		return p.at(0, 0) != 1 || p.at(1, 0) < 2 || p.at(1, 0) > 8
	}
	return strings.ContainsRune("?>=", rune(p[0])) || strings.ContainsRune("cntxy", rune(final))
}

func kittyKind(p params) Kind {
	code, modifiers := p.at(0, 0), p.modifiers()
	switch base := p.at(0, 2); {
	case code >= kittyCapsLock && code <= kittyNumLock, code >= kittyFirstModifier && code <= kittyLastModifier:
		return Silent
	case code == kittyKeypadEnter:
		code = '\r'
	case p.at(2, 0) >= ' ': // the text that the key makes
		return Text
	case code >= kittyKeypadZero && code <= kittyKeypadSeparator:
		code = '0'
	case code > unicode.MaxASCII && base != 0 && modifiers&ctrl != 0:
		code = base // Ctrl-C is the same key in a Cyrillic layout
	}
	return keyKind(code, modifiers)
}

// keyKind is the meaning of a key, whichever encoding it came in.
func keyKind(code, modifiers int) Kind {
	switch {
	case code == '\r' && modifiers == 0:
		return Enter
	case code == esc && modifiers == 0:
		return Escape
	case code == 'c' && modifiers == ctrl:
		return Interrupt
	case code == 'z' && modifiers == ctrl:
		return Suspend
	case code == ']' && modifiers == ctrl:
		return Detach
	case code == '\r', code == 'j' && modifiers == ctrl:
		return Text
	case code < ' ', code == del, code >= kittyFirst && code <= kittyLast, modifiers&^shift != 0:
		return Other
	}
	return Text
}
