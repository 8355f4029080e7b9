package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// printer is the one way that text leaves the command, so all of it is made inert.
type printer struct {
	w io.Writer
	// columns is the terminal's width, and 0 where w is no terminal.
	columns int
	colour  bool
	// failure is the first error in writing.
	failure error
}

func newPrinter(file *os.File) *printer {
	p := &printer{w: file}
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && os.Getenv("TERM") != "dumb" {
		p.columns, p.colour = columns, os.Getenv("NO_COLOR") == ""
	}
	return p
}

// tone is an SGR parameter.
type tone string

const (
	plain  tone = ""
	bold   tone = "1"
	faint  tone = "2"
	red    tone = "31"
	green  tone = "32"
	yellow tone = "33"
	cyan   tone = "36"
)

// span is inert text on one line, in one tone.
type span struct {
	text string
	tone tone
}

func (t tone) of(text string) span { return span{inert(text), t} }

func (p *printer) paint(s span) string {
	if !p.colour || s.tone == plain || s.text == "" {
		return s.text
	}
	return "\x1b[" + string(s.tone) + "m" + s.text + "\x1b[m"
}

func (p *printer) write(text string) {
	if p.failure == nil {
		_, p.failure = io.WriteString(p.w, text)
	}
}

// line prints the spans that have text, with a space between them.
func (p *printer) line(spans ...span) {
	var words []string
	for _, s := range spans {
		if s.text != "" {
			words = append(words, p.paint(s))
		}
	}
	p.write(strings.Join(words, " ") + "\n")
}

func (p *printer) linef(format string, args ...any) {
	p.line(plain.of(fmt.Sprintf(format, args...)))
}

// block prints text of many lines, keeping its tabs.
func (p *printer) block(indent, text string) {
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		for i, field := range fields {
			fields[i] = inert(field)
		}
		p.write(indent + strings.Join(fields, "\t") + "\n")
	}
}

// section prints a titled block, if there is any text.
func (p *printer) section(title, text string) {
	if text != "" {
		p.line()
		p.line(bold.of(title))
		p.block("  ", text)
	}
}

// overwrite replaces the terminal's last line, leaving the cursor on it. Elsewhere it prints nothing.
func (p *printer) overwrite(text string) {
	if p.columns > 0 {
		p.write("\r" + runewidth.Truncate(inert(text), p.columns-1, "…") + "\x1b[K")
	}
}

// table aligns rows by display width. On a terminal it cuts the last column
// to fit, unless that would leave too little of it to read.
func (p *printer) table(header []string, rows [][]span) {
	const gap, readable = 2, 20
	titles := make([]span, len(header))
	for i, title := range header {
		titles[i] = faint.of(title)
	}
	rows = append([][]span{titles}, rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(cell.text))
		}
	}
	last := len(header) - 1
	for _, row := range rows {
		var line strings.Builder
		room := p.columns
		for i, cell := range row[:last] {
			line.WriteString(p.paint(cell))
			line.WriteString(strings.Repeat(" ", widths[i]+gap-runewidth.StringWidth(cell.text)))
			room -= widths[i] + gap
		}
		end := row[last]
		if room >= readable {
			end.text = runewidth.Truncate(end.text, room, "…")
		}
		p.write(strings.TrimRight(line.String()+p.paint(end), " ") + "\n")
	}
}

// json prints one value on one line. An empty list is [], never null.
func (p *printer) json(value any) {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice && v.IsNil() {
		value = []struct{}{}
	}
	p.encode("", value, "\n")
}

// element prints one value of an array, which the caller closes.
func (p *printer) element(value any, first bool) {
	if first {
		p.encode("[", value, "")
	} else {
		p.encode(",", value, "")
	}
}

func (p *printer) encode(before string, value any, after string) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		p.failure = err
		return
	}
	// The encoder leaves DEL, C1 and direction controls as they are; escaped, they mean the same.
	p.write(before + escapeActive(strings.TrimSuffix(encoded.String(), "\n")) + after)
}
