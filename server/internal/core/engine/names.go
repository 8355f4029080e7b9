package engine

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"wilco/protocol"
	"wilco/server/internal/core"
)

const maxNameLetters = 64

// isWord reports one word in any script, which can stand in an address, a header and a command line.
func isWord(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	stranger := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.N, unicode.M) && !strings.ContainsRune("._-", r)
	}
	return unicode.In(first, unicode.L, unicode.N) && !strings.ContainsFunc(name, stranger) && utf8.RuneCountInString(name) <= maxNameLetters
}

// CleanName returns a pane's new name as it will be shown.
func CleanName(name string) (string, error) {
	name = norm.NFC.String(strings.TrimSpace(name))
	switch {
	case !isWord(name):
		return "", core.Invalid("%q cannot be a pane's name. Use up to 64 letters, digits, dots, dashes and underscores, with no spaces, and begin with a letter or digit.", name)
	case slices.Contains([]string{protocol.Person, protocol.Wilco, protocol.All}, core.Fold(name)):
		return "", core.Invalid("The name %q is reserved. Choose another.", name)
	case looksLike(name, ""):
		return "", core.Invalid("The name %+q is invisible. Choose another.", name)
	}
	reserved := []string{protocol.Person, protocol.Wilco}
	// No message is from "all", so plain names such as a11 and ALI mislead nobody.
	if utf8.RuneCountInString(name) < len(name) {
		reserved = append(reserved, protocol.All)
	}
	if at := slices.IndexFunc(reserved, func(word string) bool { return looksLike(name, word) }); at >= 0 {
		return "", core.Invalid("The name %+q looks like %q, which is reserved. Choose another.", name, reserved[at])
	}
	return name, nil
}
