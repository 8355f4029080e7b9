package queue

import (
	"fmt"
	"strings"
	"unicode"

	"wilco/server/internal/classify"
)

// envelope is the text that is typed. The header keeps a leading "!" or "/"
// inert, and the closing space keeps a last word from opening a completion.
func (msg *Message) envelope() string {
	var text strings.Builder
	text.WriteString(classify.Tag + " ")
	if msg.Notice != "" {
		text.WriteString(string(msg.Notice) + " ")
	}
	fmt.Fprintf(&text, "from: %s id: %s\n", headerSafe.Replace(visible(msg.From)), msg.ID)
	for line := range strings.Lines(visible(strings.TrimRightFunc(msg.Body, unicode.IsSpace))) {
		if imitatesHeader(line) {
			text.WriteString("> ")
		}
		text.WriteString(line)
	}
	if msg.fromAgent() {
		fmt.Fprintf(&text, "\n(To reply, use Wilco's send tool with reply_to: %s)", msg.ID)
	}
	return text.String() + " "
}

// headerSafe keeps a folder's name, in the address of another window, from ending the header early.
var headerSafe = strings.NewReplacer("[", "(", "]", ")", "\n", " ", "id:", "id;")

// imitatesHeader ignores what a reader, or an agent's composer, would ignore.
func imitatesHeader(line string) bool {
	bare := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, line)
	return strings.HasPrefix(bare, "[wilcomsg]")
}

// visible replaces control characters, which a terminal would act on, with signs for them.
func visible(text string) string {
	const pictures, pictureOfDelete = '\u2400', '\u2421'
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			out.WriteRune(r)
		case r < ' ':
			out.WriteRune(pictures + r)
		case r == '\x7f':
			out.WriteRune(pictureOfDelete)
		default:
			fmt.Fprintf(&out, "<%U>", r)
		}
	}
	return out.String()
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Clean gives the same text whichever editor saved it.
func Clean(text string) string {
	return lineEnds.Replace(strings.TrimPrefix(text, "\ufeff"))
}
