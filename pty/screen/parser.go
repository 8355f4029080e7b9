package screen

import "unicode/utf8"

const (
	enq = 0x05 // asks some terminals for an answerback message
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f

	// maxSequence leaves room for a large copy to the clipboard. A longer
	// sequence is read to its end and ignored.
	maxSequence = 1 << 20
	// keptSequence is how much memory stays set aside for split sequences.
	keptSequence = 4 << 10
)

type state uint8

const (
	inText state = iota
	inRune
	inEscape       // after ESC
	inIntermediate // after ESC and an intermediate byte
	inCSI
	inOSC
	inString    // DCS, SOS, PM or APC
	inStringEnd // after ESC in an OSC or a string
)

// parser finds where characters and sequences end. Nothing takes effect, or
// reaches a viewer, until it is whole.
type parser struct {
	state    state
	held     []byte // the unfinished character or sequence
	tooLong  bool
	params   params
	relaying bool
	relayed  []byte
	instead  []byte // what viewers get in place of the sequence being withheld
}

// Write feeds the screen a program's output. It never fails.
func (s *Screen) Write(p []byte) (int, error) {
	s.record(p)
	s.feed(p)
	return len(p), nil
}

// Relay does what Write does, and appends to dst what a viewer should be sent:
// whole characters and the whole sequences that the screen understood, without
// the queries. A viewer may therefore start from a Snapshot taken between any
// two calls, and never has anything to answer.
func (s *Screen) Relay(dst, p []byte) []byte {
	s.relaying, s.relayed = true, dst
	s.record(p)
	s.feed(p)
	dst = s.relayed
	s.relaying, s.relayed = false, nil
	return dst
}

// AtBoundary reports whether the output so far ends between two characters or
// sequences.
func (s *Screen) AtBoundary() bool { return s.state == inText }

func (s *Screen) relay(p []byte) {
	if s.relaying {
		s.relayed = append(s.relayed, p...)
	}
}

// feed runs the state machine. Each step returns how many bytes it took, and
// takes none only when it changes the state.
func (s *Screen) feed(p []byte) {
	for len(p) > 0 {
		var n int
		switch s.state {
		case inText:
			n = s.readText(p)
		case inRune:
			n = s.readRune(p)
		case inEscape, inIntermediate, inCSI:
			n = s.readSequence(p)
		case inOSC, inString:
			n = s.readString(p)
		case inStringEnd:
			n = s.readStringEnd(p)
		}
		p = p[n:]
	}
}

// readText handles all that is whole and common, and stops at anything else.
func (s *Screen) readText(p []byte) int {
	i := 0
	for i < len(p) {
		start := i
		switch c := p[i]; {
		case c >= ' ' && c < del:
			for i < len(p) && p[i] >= ' ' && p[i] < del {
				i++
			}
			s.printASCII(p[start:i])
		case c == esc:
			if i += wholeCSI(p[i:]); i == start {
				s.relay(p[:start])
				s.begin(inEscape, esc)
				return start + 1
			}
			if !s.csi(p[start+2 : i]) {
				s.relay(p[:start])
				s.finish(false)
				return i
			}
			s.joinable = 0
		case c == enq:
			s.relay(p[:start])
			return start + 1
		case c < ' ':
			s.control(c)
			i++
		default:
			r, size := utf8.DecodeRune(p[i:])
			if !printable(r, size) {
				s.relay(p[:start])
				if !utf8.FullRune(p[i:]) {
					s.begin(inRune, c)
				}
				return start + size
			}
			s.print(r)
			i += size
		}
	}
	s.relay(p)
	return i
}

// printable rules out DEL, the C1 controls and bytes that are not UTF-8.
func printable(r rune, size int) bool { return r >= 0xa0 && size > 1 }

// wholeCSI returns the length of the control sequence that p starts with, or 0.
func wholeCSI(p []byte) int {
	if len(p) < 3 || p[1] != '[' {
		return 0
	}
	for i, c := range p[2:min(len(p), maxSequence)] {
		if c >= '@' && c < del {
			return i + 3
		}
		if c < ' ' || c >= del {
			break
		}
	}
	return 0
}

func (s *Screen) readRune(p []byte) int {
	if utf8.RuneStart(p[0]) {
		s.end()
		return 0
	}
	s.hold(p[:1])
	if utf8.FullRune(s.held) {
		if r, size := utf8.DecodeRune(s.held); printable(r, size) {
			s.print(r)
			s.relay(s.held)
		}
		s.end()
	}
	return 1
}

// readSequence takes one byte of an escape or control sequence.
func (s *Screen) readSequence(p []byte) int {
	switch c := p[0]; {
	case c == esc, c == can, c == sub, c > del:
		s.end()
		return 0
	case c == del, c == enq:
	case c < ' ':
		s.control(c)
		s.relay(p[:1])
	default:
		s.hold(p[:1])
		s.advance(c)
	}
	return 1
}

func (s *Screen) advance(c byte) {
	switch {
	case s.state == inCSI:
		if c >= '@' {
			s.finish(!s.tooLong && s.csi(s.held[2:]))
		}
	case c < '0':
		s.state = inIntermediate
	case s.state == inEscape && c == '[':
		s.state = inCSI
	case s.state == inEscape && c == ']':
		s.state = inOSC
	case s.state == inEscape && (c == 'P' || c == 'X' || c == '^' || c == '_'):
		s.state = inString
	default:
		s.finish(!s.tooLong && s.escape(s.held[1:]))
	}
}

func (s *Screen) readString(p []byte) int {
	for i, c := range p {
		if c >= ' ' {
			continue
		}
		s.hold(p[:i])
		switch {
		case c == esc:
			s.state = inStringEnd
		case c == bel && s.state == inOSC:
			s.finishString("\a")
		case c == can, c == sub:
			s.end()
		}
		return i + 1
	}
	s.hold(p)
	return len(p)
}

// readStringEnd ends a string, whether or not its ESC turns out to be ST.
func (s *Screen) readStringEnd(p []byte) int {
	s.finishString(st)
	if p[0] == '\\' {
		return 1
	}
	s.begin(inEscape, esc)
	return 0
}

func (s *Screen) finishString(terminator string) {
	understood := false
	switch kind, body := s.held[1], s.held[2:]; {
	case s.tooLong:
	case kind == ']':
		understood = s.osc(body)
	case kind == 'P':
		s.answerSetting(body)
	}
	s.held = append(s.held, terminator...)
	s.finish(understood)
}

func (s *Screen) begin(state state, first byte) {
	s.state, s.held = state, append(s.held, first)
}

func (s *Screen) hold(p []byte) {
	if s.tooLong = s.tooLong || len(s.held)+len(p) > maxSequence; !s.tooLong {
		s.held = append(s.held, p...)
	}
}

func (s *Screen) finish(relay bool) {
	if relay {
		s.relay(s.held)
	}
	if relay || len(s.instead) > 0 {
		s.joinable = 0
	}
	s.relay(s.instead)
	s.instead = s.instead[:0]
	s.end()
}

func (s *Screen) end() {
	s.state, s.held, s.tooLong = inText, s.held[:0], false
	if cap(s.held) > keptSequence {
		s.held = nil
	}
}
