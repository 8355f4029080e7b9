package evidence

import (
	"iter"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Tag opens the first line of every message.
const Tag = "[Wilco MSG]"

// headerPattern allows any white space between words, and inside a name,
// because a narrow screen wraps the line anywhere.
var headerPattern = regexp.MustCompile(`^\s*\[Wilco\s*MSG\][^\[\]]*?\sid:\s*(m[0-9a-z]{5,})`)

// HeaderID returns the id of the message whose header text begins with.
func HeaderID(text string) (id string, ok bool) {
	match := headerPattern.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	return match[1], true
}

// HasID reports that text has a message's id as a header gives it, if only in a quotation.
func HasID(text, id string) bool { return strings.Contains(text, "id: "+id) }

// headers yields the id of each message in text, with the text from its header on.
// After the first, a header counts only at the start of a line: anywhere else
// it is one message quoting another.
func headers(text string) iter.Seq2[string, string] {
	return func(yield func(id, rest string) bool) {
		first, offset := true, 0
		for line := range strings.Lines(text) {
			before, _, found := strings.Cut(line, "[Wilco")
			if found && (first || strings.TrimSpace(before) == "") {
				first = false
				rest := text[offset+len(before):]
				if id, ok := HeaderID(rest); ok && !yield(id, rest) {
					return
				}
			}
			offset += len(line)
		}
	}
}

// squash reduces text to what survives a composer. Agents wrap lines, expand
// tabs and drop invisible characters, and a screen may not keep every accent.
// An agent draws over part of an emoji that it takes for narrower than the terminal does.
func squash(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.M, unicode.So, unicode.Sk) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}
