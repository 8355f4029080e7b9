// Package search decides which messages fit a search, and what a text is found by.
//
// It must not know how an index is stored or asked.
package search

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"wilco/protocol"
	"wilco/server/internal/core"
)

// Each word of a query is a pass over the index, during which messages wait.
const maxWords, maxCharacters = 32, 500

// A Filter is a search in the form in which it is compared. The zero Filter lets everything through.
type Filter struct {
	Phrases []Phrase
	// From and To are folded names.
	From, To string
	// Thread is the id of the thread's first message.
	Thread string
	Since  time.Time
}

// A Phrase is one word of a query. Its tokens must follow each other in the [Index].
type Phrase struct {
	// Tokens are as the index has them.
	Tokens string
	// Open reports that the last token may go on.
	Open bool
}

// New refuses words that cannot be searched for, with an error that can follow "because".
func New(params protocol.SearchParams) (Filter, error) {
	words := strings.Fields(norm.NFKC.String(params.Words))
	if len(words) > maxWords || utf8.RuneCountInString(params.Words) > maxCharacters {
		return Filter{}, fmt.Errorf("a search has at most %d words and %d characters", maxWords, maxCharacters)
	}
	f := Filter{From: core.Fold(params.From), To: core.Fold(params.To), Thread: params.Thread, Since: params.Since}
	for _, word := range words {
		if tokens := split(word, 0); len(tokens) > 0 {
			last, _ := utf8.DecodeRuneInString(tokens[len(tokens)-1].text)
			f.Phrases = append(f.Phrases, Phrase{join(tokens), kindOf(last) == letter})
		}
	}
	if len(words) > 0 && len(f.Phrases) == 0 {
		return Filter{}, errors.New("a search needs a letter, a digit or a symbol, and ignores punctuation")
	}
	return f, nil
}

// IsZero reports a filter that asks for nothing.
func (f Filter) IsZero() bool {
	return len(f.Phrases) == 0 && f.From == "" && f.To == "" && f.Thread == "" && f.Since.IsZero()
}

// Fits reports a message that a search of the store would find.
func (f Filter) Fits(m protocol.Message) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return is(f.From, core.Fold(m.From)) && is(f.To, core.Fold(m.To)) && is(f.Thread, cmp.Or(m.Thread, m.ID)) &&
		!m.CreatedAt.Before(f.Since) && f.hasWords(m)
}

func (f Filter) hasWords(m protocol.Message) bool {
	if len(f.Phrases) == 0 {
		return true
	}
	turn := cmp.Or(m.Turn, &protocol.Turn{})
	index := Index(m.Body, turn.Reply, turn.Error)
	return !slices.ContainsFunc(f.Phrases, func(p Phrase) bool { return !strings.Contains(index, p.Tokens) })
}
