package keys

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"wilco/pty/screen"
)

// The kitty flags that change how a key press is spelled.
const (
	kittyDisambiguate = 1
	kittyAllKeys      = 8
)

var (
	modifierNames = map[string]int{"shift": shift, "alt": alt, "ctrl": ctrl}
	characterKeys = map[string]rune{"enter": '\r', "tab": '\t', "backspace": del, "esc": esc, "escape": esc, "space": ' '}
	cursorKeys    = map[string]byte{"up": 'A', "down": 'B', "right": 'C', "left": 'D', "end": 'F', "home": 'H'}
	tildeKeys     = map[string]int{"insert": 2, "delete": 3, "pageup": 5, "pagedown": 6, "f5": 15, "f6": 17, "f7": 18, "f8": 19, "f9": 20, "f10": 21, "f11": 23, "f12": 24}
	// The first function keys are spelled as a keypad's. F3 has a number too, since its letter also ends a cursor report.
	functionKeys = map[string]byte{"f1": 'P', "f2": 'Q', "f3": 'R', "f4": 'S'}
)

// Spell returns what a terminal in the given modes sends when a key is pressed.
// A name is a character or a word such as "enter" or "up", after any of
// "ctrl+", "alt+" and "shift+".
func Spell(name string, modes screen.Modes) (string, error) {
	key, modifiers := parseName(name)
	word := strings.ToLower(key)
	if final, ok := cursorKeys[word]; ok {
		switch {
		case modifiers != 0:
			return fmt.Sprintf("\x1b[1;%d%c", modifiers+1, final), nil
		case modes.AppCursor && modes.KittyFlags == 0:
			return fmt.Sprintf("\x1bO%c", final), nil
		}
		return fmt.Sprintf("\x1b[%c", final), nil
	}
	if final, ok := functionKeys[word]; ok {
		switch {
		case final == 'R' && modes.KittyFlags != 0:
			return numbered(13, modifiers, '~'), nil
		case modifiers != 0:
			return fmt.Sprintf("\x1b[1;%d%c", modifiers+1, final), nil
		}
		return fmt.Sprintf("\x1bO%c", final), nil
	}
	if number, ok := tildeKeys[word]; ok {
		return numbered(number, modifiers, '~'), nil
	}

	code, ok := characterKeys[word]
	if !ok {
		if utf8.RuneCountInString(key) != 1 {
			return "", fmt.Errorf("there is no key called %q", name)
		}
		if modifiers != 0 {
			key = word
		}
		code, _ = utf8.DecodeRuneInString(key)
	}
	if usesKitty(code, modifiers, modes.KittyFlags) {
		return numbered(int(code), modifiers, 'u'), nil
	}
	if spelling, ok := legacy(code, modifiers); ok {
		return spelling, nil
	}
	if modes.ModifyOtherKeys != 0 {
		return fmt.Sprintf("\x1b[27;%d;%d~", modifiers+1, code), nil
	}
	return "", fmt.Errorf("the program's keyboard mode has no way to say %q", name)
}

func parseName(name string) (key string, modifiers int) {
	for {
		first, rest, found := strings.Cut(name, "+")
		bit := modifierNames[strings.ToLower(strings.TrimSpace(first))]
		if !found || bit == 0 {
			return strings.TrimSpace(name), modifiers
		}
		name, modifiers = rest, modifiers|bit
	}
}

func numbered(number, modifiers int, final byte) string {
	if modifiers == 0 {
		return fmt.Sprintf("\x1b[%d%c", number, final)
	}
	return fmt.Sprintf("\x1b[%d;%d%c", number, modifiers+1, final)
}

func usesKitty(code rune, modifiers, flags int) bool {
	switch {
	case flags&kittyAllKeys != 0:
		return true
	case flags&kittyDisambiguate == 0:
		return false
	case code < ' ' || code == del:
		return code == esc || modifiers != 0
	}
	return modifiers&^shift != 0
}

func legacy(code rune, modifiers int) (spelling string, ok bool) {
	letter := code >= 'a' && code <= 'z'
	switch {
	case modifiers&alt != 0:
		spelling, ok = legacy(code, modifiers&^alt)
		return "\x1b" + spelling, ok
	case modifiers == 0:
		return string(code), true
	case modifiers == shift && code == '\t':
		return "\x1b[Z", true
	case modifiers == shift && letter:
		return strings.ToUpper(string(code)), true
	case modifiers == ctrl && (letter || strings.ContainsRune(` @[\]^_`, code)):
		return string(code & 0x1f), true
	}
	return "", false
}
