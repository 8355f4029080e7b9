package mailbox

import (
	"fmt"
	"strings"
	"unicode"

	"wilco/server/internal/core/evidence"
)

// Envelope is the text that is typed. The header keeps a leading "!" or "/"
// inert, and the closing space keeps a last word from opening a completion.
func (m *Message) Envelope() string {
	var text strings.Builder
	text.WriteString(evidence.Tag + " ")
	if m.Notice != "" {
		text.WriteString(string(m.Notice) + " ")
	}
	fmt.Fprintf(&text, "from: %s id: %s\n", headerSafe.Replace(Visible(m.From.Name)), m.ID)
	for line := range strings.Lines(Visible(strings.TrimRightFunc(m.Body, unicode.IsSpace))) {
		if imitatesHeader(line) {
			text.WriteString("> ")
		}
		text.WriteString(line)
	}
	if m.From.IsPane() {
		fmt.Fprintf(&text, "\n(To reply, use Wilco's send tool with reply_to: %s)", m.ID)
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

// Visible replaces control characters, which a terminal would act on, with signs for them.
func Visible(text string) string {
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
