package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Index returns the tokens by which texts are found, each after a space. None has
// ASCII punctuation. Databases store them, so a change here needs a migration.
func Index(texts ...string) string {
	var index strings.Builder
	for _, text := range texts {
		index.WriteString(join(tokens(norm.NFKC.String(text))))
	}
	return index.String()
}

// A token is a word, or one character of a script that has no spaces, or a symbol.
type token struct {
	text string
	// at is where it starts, in bytes.
	at int
}

// gap keeps a phrase from matching across it. As it is punctuation, no query has it.
var gap = token{text: "¶"}

// tokens are those of each field of a text. A phrase never spans white space, so a field that comes again adds nothing.
func tokens(text string) (all []token) {
	seen, end := map[string]bool{}, 0
	for field := range strings.FieldsSeq(text) {
		at := end + strings.Index(text[end:], field)
		if end = at + len(field); seen[field] {
			continue
		}
		seen[field] = true
		whole := split(field, at)
		all = append(append(all, whole...), gap)
		if parts := parts(whole); len(parts) > 0 {
			all = append(append(all, parts...), gap)
		}
	}
	return all
}

// parts are the camelCase parts of a field with what follows them, so that `test.java` is found in `FooTest.java`.
func parts(field []token) (parts []token) {
	for _, t := range field {
		if tails := t.tails(); len(tails) > 0 {
			parts = append(parts, tails...)
		} else if len(parts) > 0 {
			parts = append(parts, t)
		}
	}
	return parts
}

func join(tokens []token) string {
	var joined strings.Builder
	for _, t := range tokens {
		joined.WriteByte(' ')
		joined.WriteString(fold(t.text))
	}
	return joined.String()
}

// split cuts up a text that starts at an offset.
func split(text string, offset int) (tokens []token) {
	inWord := false
	for i, r := range text {
		_, size := utf8.DecodeRuneInString(text[i:])
		switch kind := kindOf(r); {
		case inWord && (kind == letter || kind == attached):
			word := &tokens[len(tokens)-1]
			word.text = text[word.at-offset : i+size]
		case kind == letter || kind == single:
			tokens, inWord = append(tokens, token{text[i : i+size], offset + i}), kind == letter
		default:
			inWord = false
		}
	}
	return tokens
}

// longestName bounds the words that have parts. A longer one is data, whose tails would swell the index.
const longestName = 100

// tails are the word from each of its humps on: HTTPBody and Body for readHTTPBody.
func (t token) tails() (tails []token) {
	if len(t.text) > longestName {
		return nil
	}
	var before rune
	for i, r := range t.text {
		if i > 0 && unicode.IsUpper(r) {
			after, _ := utf8.DecodeRuneInString(t.text[i+utf8.RuneLen(r):])
			if !unicode.IsUpper(before) || unicode.IsLower(after) {
				tails = append(tails, token{t.text[i:], t.at + i})
			}
		}
		before = r
	}
	return tails
}

type kind int

const (
	separator kind = iota
	letter
	// attached belongs to the word before it, if there is one.
	attached
	// single is a token by itself.
	single
)

var (
	unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}
	// People leave out the accents and vowel points of these scripts, and Greek does in capitals.
	accented  = []*unicode.RangeTable{unicode.Latin, unicode.Greek, unicode.Hebrew, unicode.Arabic}
	invisible = []*unicode.RangeTable{unicode.Cf, unicode.Variation_Selector}
)

func kindOf(r rune) kind {
	const zeroWidthSpace, longVowel = '\u200b', 'ー'
	switch {
	case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
		return letter
	case unicode.IsPunct(r), unicode.IsSpace(r), unicode.IsControl(r), r == '`', r == zeroWidthSpace:
		return separator
	case unicode.In(r, unspaced...), r == longVowel:
		return single
	case unicode.In(r, unicode.M, unicode.Cf):
		return attached
	case unicode.In(r, unicode.L, unicode.N):
		return letter
	}
	return single
}

// fold gives the form in which tokens are compared.
func fold(text string) string {
	const fullWidth = '！' - '!'
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case first < utf8.RuneSelf && kindOf(first) == single:
		return string(first + fullWidth) // An index would take + or $ for punctuation.
	case utf8.RuneCountInString(text) == len(text) && first != utf8.RuneError:
		return strings.ToLower(text)
	case kindOf(first) != letter:
		return string(first)
	}
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if unicode.In(r, invisible...) || unicode.IsMark(r) && unicode.In(base, accented...) {
			return -1
		}
		if base = r; r == 'ı' {
			return 'i' // Its capital is I.
		}
		return r
	}, cases.Fold().String(norm.NFD.String(text))))
}
