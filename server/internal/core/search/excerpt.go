package search

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Excerpt returns a text on one line, from at most lead characters before a word that
// was searched for. If it has none of them, that is from its start, and found is false.
func (f Filter) Excerpt(text string, lead int) (_ string, found bool) {
	text = strings.Join(strings.Fields(text), " ")
	at, found := f.find(text)
	before := []rune(text[:at])
	if len(before) <= lead {
		return text, found
	}
	before = before[len(before)-lead:]
	// Half a word is no help.
	return "…" + string(before[slices.Index(before, ' ')+1:]) + text[at:], true
}

// find returns where a text has the first of the phrases that it has.
func (f Filter) find(text string) (at int, found bool) {
	if len(f.Phrases) == 0 {
		return 0, false
	}
	tokens := tokens(norm.NFKC.String(text))
	index := join(tokens)
	for _, phrase := range f.Phrases {
		if before, _, found := strings.Cut(index, phrase.Tokens); found {
			return origin(text, tokens[strings.Count(before, " ")].at), true
		}
	}
	return 0, false
}

// origin turns an offset in a text's normal form into one in the text.
func origin(text string, offset int) int {
	var normal norm.Iter
	for normal.InitString(norm.NFKC, text); offset > 0 && !normal.Done(); {
		offset -= len(normal.Next())
	}
	return normal.Pos()
}
