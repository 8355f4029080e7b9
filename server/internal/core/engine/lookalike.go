package engine

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"

	"wilco/server/internal/core"
)

// looksLike reports a name that a reader could take for a lower-case word, in either case.
// It goes letter by letter, since a name may take each from another script.
func looksLike(name, word string) bool {
	if name == "" {
		return word == ""
	}
	r, size := utf8.DecodeRuneInString(name)
	return slices.ContainsFunc(readings(r), func(reading string) bool {
		rest, fits := strings.CutPrefix(word, reading)
		return fits && looksLike(name[size:], rest)
	})
}

// readings are what a character can pass for, by Unicode's data on confusables (UTS #39).
func readings(r rune) []string {
	if unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
		return []string{""}
	}
	var all []string
	for _, form := range []string{string(r), norm.NFKC.String(string(r))} {
		skeleton := confusables.Skeleton(form)
		all = append(all, core.Fold(form), core.Fold(skeleton))
		// The data has a capital I as an l, and so everything that looks like one.
		if skeleton == "l" && form != "l" {
			all = append(all, "i")
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
