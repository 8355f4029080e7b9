package screen

import (
	"fmt"
	"maps"
	"slices"
)

// Restore undoes every mode that a Snapshot or a relayed program can set. It
// is for a viewer that is leaving, and keeps the normal screen and its cursor.
const Restore = resetModes + "\x1b[?2026l"

const resetModes = "\x18" + // abandon any unfinished sequence
	// Each screen has a keyboard stack. Entering first makes leaving harmless.
	"\x1b[?1049h\x1b[<99u\x1b[=0u\x1b[?1049l\x1b[<99u\x1b[=0u" +
	"\x1b7\x1b[r\x1b8\x1b[!p" + // margins and origin, without moving
	"\x1b[4;20l\x1b[?1;12;45;1004;2004;2031l\x1b[?7;25h\x1b>" +
	"\x1b[?9;1000;1002;1003;1006;1016l\x1b[>4m\x1b[0 q" +
	"\x1b(B\x1b)B\x1b*B\x1b+B\x0f\x1b[0m\x1b]8;;" + st +
	"\x1b]104" + st + "\x1b]110" + st + "\x1b]111" + st + "\x1b]112" + st +
	"\x1b]7501;state=clear" + st

// Snapshot returns the bytes that bring a terminal of the same size, in any
// state, to this one: both screens, the cursor and the modes. They hold no query.
//
// They add the history after the mark seen to the terminal's own scrollback,
// which they erase only if the program has erased its history since then.
func (s *Screen) Snapshot(seen Mark) []byte {
	p := painter{s: s, seen: seen}
	p.printf(resetModes + "\x1b[?2026h\x1b[H\x1b[J")
	if seen != 0 && seen < s.history.cleared {
		p.printf("\x1b[3J")
	}
	p.tabs(&s.normal)
	p.lines(&s.normal)
	if s.buf == &s.alt {
		p.margins(&s.normal)
		p.remembered(&s.normal, "\x1b[?1049h")
		p.printf("\x1b[H\x1b[J")
		p.tabs(&s.alt)
		p.lines(&s.alt)
	} else {
		p.printf("\x1b[?1049h")
		p.remembered(&s.alt, "\x1b7")
		p.printf("\x1b[?1049l")
	}
	p.remembered(s.buf, "\x1b7")
	p.margins(s.buf)

	p.out = s.appendTitle(p.out)
	for _, slot := range slices.Sorted(maps.Keys(s.palette)) {
		p.out = s.appendColor(p.out, slot)
	}
	for _, status := range s.statuses {
		p.out = status.appendReport(p.out)
	}
	p.cursorAndModes()
	return p.out
}

// painter writes a snapshot, and tracks the pen of the terminal that reads it.
type painter struct {
	s    *Screen
	seen Mark
	out  []byte
	pen  pen
}

func (p *painter) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *painter) moveTo(x, y int) { p.printf("\x1b[%d;%dH", y+1, x+1) }

func (p *painter) use(next pen) {
	if next.link != p.pen.link {
		link := p.s.links.get(next.link)
		if link == "" {
			link = ";"
		}
		p.printf("\x1b]8;%s"+st, link)
		p.pen.link = next.link
	}
	if next != p.pen {
		p.pen = next
		p.sendPen()
	}
}

func (p *painter) sendPen() {
	p.out = append(p.pen.appendSGR(append(p.out, "\x1b["...)), 'm')
}

func (p *painter) tabs(b *buffer) {
	p.printf("\x1b[3g")
	for x, stop := range b.tabs[:p.s.cols] {
		if stop {
			p.printf("\x1b[%dG\x1bH", x+1)
		}
	}
	p.printf("\r")
}

// lines prints a buffer from the top of an empty screen, so that its history
// scrolls off by itself.
func (p *painter) lines(b *buffer) {
	var lastOfPrevious Cell
	first := true
	for l := range p.s.linesOf(b, p.seen) {
		switch {
		case first && l.wrapped: // it continues a row that is gone
			p.wrap(Cell{})
			if p.s.rows > 1 {
				p.printf("\x1b[S\x1b[H")
			} else {
				p.printf("\x1b[3J")
			}
		case first:
		case l.wrapped:
			p.wrap(lastOfPrevious)
		default:
			p.use(pen{})
			p.out = append(p.out, "\r\n"...)
		}
		p.cells(l.cells)
		first, lastOfPrevious = false, l.at(p.s.cols-1)
	}
	p.use(pen{})
}

// wrap starts an empty row that continues the one just printed, whose last
// cell is given. Only printing can do that, so it prints a space and erases it.
func (p *painter) wrap(last Cell) {
	if last.char == 0 {
		p.use(last.pen)
		p.printf("\x1b[%dG", p.s.cols)
	}
	p.printf("\u3000") // too wide for the last column, which it leaves blank
	p.use(pen{})
	p.printf("\r\x1b[%dX", p.s.cols)
}

func (p *painter) cells(cells []Cell) {
	for x := 0; x < len(cells); {
		c, n := cells[x], cells[x].Width()
		if c.char != 0 {
			p.cell(c)
		} else {
			for x+n < len(cells) && cells[x+n] == c {
				n++
			}
			if c != (Cell{}) {
				p.use(c.pen)
				p.printf("\x1b[%dX", n)
			}
		}
		if x += n; x < len(cells) && (c.char == 0 || mayLookNarrow(c)) {
			p.printf("\x1b[%dG", x+1)
		}
	}
}

func (p *painter) cell(c Cell) {
	p.use(c.pen)
	if c.char != 0 && runeWidth(c.Rune()) == 0 {
		p.sendPen() // keeps a lone mark from joining its neighbour
	}
	p.out = p.s.appendText(p.out, c)
}

func (p *painter) margins(b *buffer) {
	if b.top > 0 || b.bottom < p.s.rows-1 {
		p.printf("\x1b[%d;%dr", b.top+1, b.bottom+1)
	}
}

// remembered restores a buffer's keyboard stack and its saved cursor, which
// the sequence save is to store.
func (p *painter) remembered(b *buffer, save string) {
	how := '='
	for _, flags := range append(slices.Clone(b.keyboard.stack), b.keyboard.flags) {
		p.printf("\x1b[%c%du", how, flags)
		how = '>'
	}

	saved := b.saved
	y := clamp(saved.y-p.s.scrolledOff(b), 0, p.s.rows-1)
	p.privateMode(6, saved.origin)
	p.privateMode(7, !saved.noWrap)
	if saved.origin && b != p.s.buf && b == &p.s.normal {
		y = max(y-b.top, 0) // its margins are already set
	}
	p.moveTo(saved.x, y)
	p.use(saved.pen)
	p.charsets(charsets{}, saved.charsets)
	p.printf("%s\x1b[?6l\x1b[?7h", save)
	p.charsets(saved.charsets, charsets{})
	p.use(pen{})
}

func (p *painter) charsets(from, to charsets) {
	for g, draws := range to.lineDrawing {
		switch {
		case draws == from.lineDrawing[g]:
		case draws:
			p.printf("\x1b%c0", '('+g)
		default:
			p.printf("\x1b%cB", '('+g)
		}
	}
	if to.active != from.active {
		p.printf("%s", [...]string{"\x0f", "\x0e", "\x1bn", "\x1bo"}[to.active])
	}
}

func (p *painter) privateMode(mode int, on bool) {
	if on {
		p.printf("\x1b[?%dh", mode)
	} else {
		p.printf("\x1b[?%dl", mode)
	}
}

func (p *painter) cursorAndModes() {
	s, m := p.s, p.s.modes
	for _, mode := range []int{1, 6, 7, 12, 25, 45, 1004, 2004, 2031} {
		on, _ := s.privateMode(mode)
		p.privateMode(mode, on)
	}
	for _, mode := range []int{m.Mouse, m.MouseEncoding} {
		if mode != 0 {
			p.privateMode(mode, true)
		}
	}
	if m.AppKeypad {
		p.printf("\x1b=")
	}
	if m.ModifyOtherKeys != 0 {
		p.printf("\x1b[>4;%dm", m.ModifyOtherKeys)
	}
	if m.newline {
		p.printf("\x1b[20h")
	}
	p.printf("\x1b[%d q", m.CursorStyle)

	if s.buf.x == s.cols {
		p.reprint(false) // nothing else leaves a wrap pending
	} else {
		p.moveTo(s.buf.x, s.buf.y-s.firstRow())
	}
	p.use(s.pen)
	p.charsets(charsets{}, s.charsets)
	p.privateMode(2026, m.Synchronized)
	if m.insert {
		p.printf("\x1b[4h")
	}
	if s.joinable > 0 {
		p.reprint(m.insert) // the next bytes may be its combining marks
	}
}

// reprint prints the character before the cursor again.
func (p *painter) reprint(inserting bool) {
	b := p.s.buf
	l, x := &b.lines[b.y], b.x-1
	if l.at(x).Width() == 0 {
		x--
	}
	p.moveTo(x, b.y-p.s.firstRow())
	if inserting {
		p.printf("\x1b[%dP", b.x-x)
	}
	p.cell(l.at(x))
}
