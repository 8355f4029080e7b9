package engine

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lookalike has the characters that can pass for some letters of a reserved name.
type lookalike struct{ letters, characters string }

// looksLike reports a name that a reader could take for a reserved one, in either case.
// It goes letter by letter, since a name may take each from another script.
func looksLike(name, reserved string) bool {
	if name == "" {
		return reserved == ""
	}
	r, size := utf8.DecodeRuneInString(name)
	if unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
		return looksLike(name[size:], reserved)
	}
	return slices.ContainsFunc(lookalikes, func(l lookalike) bool {
		rest, fits := strings.CutPrefix(reserved, l.letters)
		return fits && strings.ContainsRune(l.characters, r) && looksLike(name[size:], rest)
	})
}
