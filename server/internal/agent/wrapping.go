package agent

import (
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"wilco/server/internal/core/evidence"
)

// columns measures text as a terminal does, whatever the server's locale.
var columns = &runewidth.Condition{StrictEmojiNeutral: true}

// wrapping is how a composer breaks long lines into rows.
type wrapping struct {
	width       int
	breaksAfter string
}

// undo joins rows into text. A screen cannot tell a line break just where
// the next word would not have fitted from a wrap, so that one is lost.
func (w wrapping) undo(rows []string) string {
	var text strings.Builder
	for i, row := range rows {
		switch {
		case i == 0:
		case i <= headerRows && endsHeader(text.String()):
			text.WriteByte('\n')
		default:
			text.WriteString(w.joint(rows[i-1], row))
		}
		text.WriteString(row)
	}
	return text.String()
}

// endsHeader keeps a body from running into the id before it.
func endsHeader(text string) bool {
	id, ok := evidence.HeaderID(text)
	return ok && strings.HasSuffix(text, id)
}

// joint returns what stood between two rows.
func (w wrapping) joint(row, next string) string {
	if row == "" || next == "" || next[0] == ' ' {
		return "\n"
	}
	head, _, _ := strings.Cut(next, " ")
	if i := strings.IndexAny(head, w.breaksAfter); i >= 0 {
		_, size := utf8.DecodeRuneInString(head[i:])
		head = head[:i+size]
	}
	word := row[strings.LastIndexByte(row, ' ')+1:]
	last, size := utf8.DecodeLastRuneInString(word)
	first, _ := utf8.DecodeRuneInString(head)

	room := w.width - columns.StringWidth(row)
	full := room < columns.RuneWidth(first)
	wide := columns.RuneWidth(last) == 2 && columns.RuneWidth(first) == 2
	switch needed := columns.StringWidth(head); {
	case room > needed:
		return "\n"
	case full && (wide || columns.StringWidth(word)+needed > w.width):
		return ""
	case room < needed && len(word) > size && strings.ContainsRune(w.breaksAfter, last):
		return ""
	}
	return " "
}
