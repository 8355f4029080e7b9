package demo

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
)

// Only the sixteen named colours are used, so that the terminal's theme decides how they look.
const (
	bold   = "1"
	dim    = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

const (
	margin        = "  "
	promptRows    = 8
	smallestWidth = 8
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

func styled(style, text string) string { return "\x1b[" + style + "m" + text + "\x1b[m" }

// A page lays text out in a given number of columns.
type page struct {
	cols  int
	lines []string
}

func (p *page) blank() { p.lines = append(p.lines, "") }

// rule adds a line across the page, which can say that there is more text than fits beside it.
func (p *page) rule(more bool) {
	rule := strings.Repeat("─", p.cols)
	if more {
		rule = string([]rune("─ more " + rule)[:p.cols])
	}
	p.lines = append(p.lines, styled(dim, rule))
}

// line adds one row, cut to fit. A marker is two cells wide.
func (p *page) line(marker, style, text string) {
	p.lines = append(p.lines, marker+styled(style, runewidth.Truncate(text, p.width(), "…")))
}

func (p *page) paragraph(marker, style string, rows []string) {
	for _, row := range rows {
		p.line(marker, style, row)
		marker = margin
	}
}

// width leaves a cell free at the right, for the caret.
func (p *page) width() int { return p.cols - len(margin) - 1 }

func (p *page) wrap(text string) []string {
	return strings.Split(runewidth.Wrap(harmless(text), p.width()), "\n")
}

// flow wraps text between words. The composer cannot: its caret has to follow each character.
func (p *page) flow(text string) (rows []string) {
	for line := range strings.SplitSeq(harmless(text), "\n") {
		for runewidth.StringWidth(line) > p.width() {
			row := runewidth.Truncate(line, p.width(), "")
			if space := strings.LastIndexByte(row, ' '); space > 0 {
				row = row[:space+1]
			}
			rows, line = append(rows, row), line[len(row):]
		}
		rows = append(rows, line)
	}
	return rows
}

// draw lays out the screen: the conversation from the top, and the input at the bottom.
func (a *agent) draw(cols, rows int, now time.Time) frame {
	cols, rows = max(cols, smallestWidth), max(rows, 1)
	top, bottom := page{cols: cols}, page{cols: cols}
	a.drawHistory(&top, rows, now)

	f := frame{status: a.status(now)}
	switch {
	case a.loading(now):
		bottom.line(margin, dim, "Loading…")
	case a.asking():
		a.drawPermission(&bottom)
	case a.plain:
		f.caret, _ = a.drawComposer(&bottom, "? ", rows)
	default:
		a.drawWork(&bottom, now)
		bottom.rule(false)
		var scrolled bool
		f.caret, scrolled = a.drawComposer(&bottom, styled(cyan, "❯ "), rows)
		bottom.rule(scrolled)
		bottom.line(margin, dim, a.hint())
	}

	gap := make([]string, max(rows-len(top.lines)-len(bottom.lines), 0))
	all := slices.Concat(top.lines, gap, bottom.lines)
	f.lines = all[len(all)-rows:]
	f.caret.row += rows - len(bottom.lines)
	return f
}

// status is the agent's report in the Program Status Protocol.
func (a *agent) status(now time.Time) string {
	switch {
	case a.loading(now) || a.plain:
		return "state=clear"
	case a.asking():
		return "state=blocked:kind=permission"
	case a.turn != nil:
		return "state=working"
	case a.finished:
		return "state=done"
	}
	return "state=idle"
}

func (a *agent) drawHistory(p *page, rows int, now time.Time) {
	logo := "◆ "
	if a.animate {
		logo = spin(now)
	}
	p.line(styled(cyan, logo), bold, "Demo agent")
	p.line(margin, dim, "It only pretends to work, and needs no key.")
	p.line(margin, dim, `Try "take 20s", "ask permission" or /swallow.`)
	p.blank()

	// At least every other record takes up rows, so older ones cannot be in view.
	for _, r := range a.history[max(len(a.history)-2*rows, 0):] {
		switch {
		case r.Type == Prompted && !a.terse:
			text := p.flow(r.Text)
			if hidden := len(text) - promptRows; hidden > 1 {
				text = append(text[:promptRows], fmt.Sprintf("… %d more lines", hidden))
			}
			p.paragraph(styled(dim, "› "), bold, text)
		case r.Type == Approved:
			p.line(styled(green, "✓ "), dim, "Allowed")
		case r.Type == Ended:
			p.paragraph(styled(green, "● "), "", p.flow(r.Text))
		case r.Type == Interrupted:
			p.line(styled(red, "■ "), red, "Interrupted")
		default:
			continue
		}
		p.blank()
	}
}

func spin(now time.Time) string {
	return string(spinner[now.UnixMilli()/frameTime.Milliseconds()%int64(len(spinner))]) + " "
}

func (a *agent) drawWork(p *page, now time.Time) {
	if a.turn == nil {
		return
	}
	p.line(styled(cyan, spin(now)), cyan, fmt.Sprintf("Working… %s", now.Sub(a.turn.began).Truncate(time.Second)))
	for _, prompt := range a.queue {
		p.line(styled(dim, "↳ "), dim, strings.Join(strings.Fields(harmless(prompt)), " "))
	}
}

func (a *agent) hint() string {
	switch {
	case len(a.queue) > 0:
		return fmt.Sprintf("%d queued · esc to interrupt", len(a.queue))
	case a.turn != nil:
		return "enter to queue · esc to interrupt"
	}
	return "enter to send · ctrl+u to clear · ctrl+d to quit"
}

func (a *agent) drawComposer(p *page, marker string, rows int) (at caret, scrolled bool) {
	at = caret{row: len(p.lines), col: len(margin), visible: true}
	if a.composer.empty() {
		p.line(marker, dim, "Ask for anything")
		return at, false
	}
	before, after := a.composer.shown()
	upToCaret, text := p.wrap(before), p.wrap(before+after)
	row := len(upToCaret) - 1
	room := max(rows-4, 1)
	first := max(row+1-room, 0)
	if first > 0 {
		marker = margin
	}
	p.paragraph(marker, "", text[first:min(first+room, len(text))])
	at.row += row - first
	at.col += runewidth.StringWidth(upToCaret[row])
	return at, len(text) > room
}

func (a *agent) drawPermission(p *page) {
	p.rule(false)
	p.line(styled(yellow, "! "), bold, "Allow this command?")
	p.line(margin, yellow, pretendCommand)
	p.blank()
	for i, option := range []string{"1. Yes", "2. No"} {
		if a.turn.refusing == (i == 1) {
			p.line(styled(cyan, "▸ "), cyan, option)
		} else {
			p.line(margin, "", option)
		}
	}
	p.blank()
	p.line(margin, dim, "enter to choose · esc to interrupt")
}
