package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-runewidth"

	"wilco/protocol"
)

// hostile sets the title, clears the screen by a C1 control, rubs out, and reverses the line.
const hostile = "a\x1b]0;x\a\u009b2J\r\x7f\u202eb"

func printed(p printer, draw func(*printer)) string {
	var out strings.Builder
	p.w = &out
	draw(&p)
	return out.String()
}

func TestTextIsNeverObeyed(t *testing.T) {
	const visible = `a␛]0;x␇\u009b2J␍\u007f\u202eb`
	for name, draw := range map[string]func(*printer){
		"line":  func(p *printer) { p.linef("%s", hostile) },
		"block": func(p *printer) { p.block("", hostile) },
		"table": func(p *printer) { p.table([]string{"A"}, [][]span{{plain.of(hostile)}}) },
	} {
		if got := printed(printer{}, draw); !strings.HasSuffix(got, visible+"\n") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestJSONIsInertAndLossless(t *testing.T) {
	got := printed(printer{}, func(p *printer) { p.json(hostile) })
	var decoded string
	if err := json.Unmarshal([]byte(got), &decoded); err != nil || decoded != hostile {
		t.Errorf("decoded %q, %v", decoded, err)
	}
	if strings.ContainsAny(got, "\x1b\a\u009b\r\x7f\u202e") {
		t.Errorf("got %q", got)
	}
}

func TestMessagesFitAnOrdinaryTerminal(t *testing.T) {
	long := strings.Repeat("長い words ", 30)
	message := protocol.Message{
		ID: "m7k2q9ab", From: "builder", To: "reviewer", Body: long, Summary: long, CreatedAt: time.Now(),
		Status: protocol.StatusSent, Delivery: &protocol.Delivery{State: protocol.ReceivedAndStarted},
	}
	for _, columns := range []int{80, 100, 130, 200} {
		for line := range strings.Lines(printed(printer{columns: columns}, func(p *printer) { p.messages([]protocol.Message{message}) })) {
			if runewidth.StringWidth(line) > columns {
				t.Errorf("over %d columns: %s", columns, line)
			}
		}
	}
}

func TestTableAlignsByWidthAndFitsTheTerminal(t *testing.T) {
	got := printed(printer{columns: 30}, func(p *printer) {
		p.table([]string{"NAME", "NOTES"}, [][]span{
			{plain.of("日本語"), plain.of("short")},
			{plain.of("ab"), plain.of("a note that is too long for this terminal")},
			{plain.of("c"), plain.of("")},
		})
	})
	const want = `NAME    NOTES
日本語  short
ab      a note that is too lo…
c
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
