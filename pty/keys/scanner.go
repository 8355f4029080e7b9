package keys

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// maxPaste is the longest paste that is kept in one piece.
	maxPaste = 1 << 20
	// maxSequence is the length at which an unfinished sequence counts as broken.
	maxSequence = 4 << 10

	// Esc is also how every sequence begins, so only silence tells them apart.
	escapePatience   = 25 * time.Millisecond
	sequencePatience = 500 * time.Millisecond
	// Giving up on a paste turns its remaining lines into keys, so that takes longest.
	pastePatience = 3 * time.Second
)

// Scanner cuts one terminal's input into tokens, which are the same however the
// input was split into reads. The zero Scanner is ready for use.
type Scanner struct {
	buf      []byte
	start    int // of what has not been returned
	searched int // how much of an unfinished paste is known not to end it
}

// Feed adds input. Earlier tokens' bytes are no longer valid.
func (s *Scanner) Feed(p []byte) {
	switch {
	case s.Buffered() == 0 && cap(s.buf) > maxSequence:
		s.buf = nil // a long paste is not worth its memory for good
	case s.start > 0:
		s.buf = slices.Delete(s.buf, 0, s.start)
	}
	s.buf, s.start = append(s.buf, p...), 0
}

// Buffered counts the bytes that are in no token yet.
func (s *Scanner) Buffered() int { return len(s.buf) - s.start }

// Next returns the next token, if it is whole.
func (s *Scanner) Next() (Token, bool) {
	p := s.buf[s.start:]
	if len(p) == 0 {
		return Token{}, false
	}
	if inPaste(p) {
		return s.paste(p)
	}
	kind, n := scan(p[:min(len(p), maxSequence)])
	if n == 0 && len(p) >= maxSequence {
		kind, n = Broken, maxSequence
	}
	s.start += n
	return Token{kind, p[:n]}, n > 0
}

// Patience says, once Next has no token, how long a silence is to last before
// the caller calls Expire. It is 0 if nothing is unfinished.
func (s *Scanner) Patience() time.Duration {
	switch p := s.buf[s.start:]; {
	case len(p) == 0:
		return 0
	case len(p) == 1 && p[0] == esc:
		return escapePatience
	case inPaste(p):
		return pastePatience
	}
	return sequencePatience
}

// Expire stops waiting, and returns what was unfinished, if anything, for what it is.
func (s *Scanner) Expire() (Token, bool) {
	p := s.buf[s.start:]
	*s = Scanner{}
	switch {
	case len(p) == 0:
		return Token{}, false
	case inPaste(p):
		return Token{Paste, append(trimPartialEnd(p), PasteEnd...)}, true
	case p[0] != esc:
		return Token{Text, p}, true
	}
	return Token{cutShort(len(p)), p}, true
}

func inPaste(p []byte) bool { return bytes.HasPrefix(p, []byte(PasteStart)) }

func trimPartialEnd(p []byte) []byte {
	if i := bytes.LastIndexByte(p, esc); i > 0 && strings.HasPrefix(PasteEnd, string(p[i:])) {
		return p[:i]
	}
	return p
}

func (s *Scanner) paste(p []byte) (Token, bool) {
	window := p[:min(len(p), maxPaste)]
	if i := bytes.Index(window[s.searched:], []byte(PasteEnd)); i >= 0 {
		n := s.searched + i + len(PasteEnd)
		s.start, s.searched = s.start+n, 0
		return Token{Paste, p[:n]}, true
	}
	s.searched = len(window) - len(PasteEnd)
	if len(window) < maxPaste {
		return Token{}, false
	}

	// Close this piece between two characters, and open the next.
	n := s.searched
	for n > s.searched-utf8.UTFMax && !utf8.RuneStart(p[n]) {
		n--
	}
	piece := append(slices.Clone(p[:n]), PasteEnd...)
	s.start, s.searched = s.start+n-len(PasteStart), 0
	copy(s.buf[s.start:], PasteStart)
	return Token{Paste, piece}, true
}

// scan returns the kind and length of the token that p begins with. The length
// is 0 if it takes more input to tell.
func scan(p []byte) (Kind, int) {
	if p[0] != esc {
		return scanCharacter(p)
	}
	if len(p) == 1 {
		return 0, 0
	}
	switch c := p[1]; {
	case c == '[':
		return scanCSI(p)
	case c == 'O':
		return scanSS3(p)
	case c == ']' || c == 'P' || c == '_':
		return scanString(p)
	case c == '\r':
		return Text, 2 // Alt+Enter
	case c < ' ' && c != '\b':
		return Escape, 1
	}
	if _, n := scanCharacter(p[1:]); n > 0 {
		return Other, 1 + n // with Alt
	}
	return 0, 0
}

func scanCharacter(p []byte) (Kind, int) {
	switch c := p[0]; {
	case c == '\r' || c == '\t' || c == del:
		return keyKind(int(c), 0), 1
	case c < ' ':
		return keyKind(int(controlled(c)), ctrl), 1
	case !utf8.FullRune(p):
		return 0, 0
	}
	_, n := utf8.DecodeRune(p)
	return Text, n
}

// controlled returns the key that, with Ctrl, sends the control character c.
func controlled(c byte) byte {
	if c >= 1 && c <= 26 {
		return c + 'a' - 1
	}
	return c + '@'
}

// cutShort is the kind of the first n bytes of a sequence that went no further.
func cutShort(n int) Kind {
	switch n {
	case 1:
		return Escape
	case 2:
		return Other // it was Alt with a key such as [
	}
	return Broken
}

func isFinal(c byte) bool { return c >= '@' && c < del }

func scanSS3(p []byte) (Kind, int) {
	switch {
	case len(p) < 3:
		return 0, 0
	case !isFinal(p[2]):
		return cutShort(2), 2
	case p[2] == 'M':
		return Enter, 3 // on the keypad
	case p[2] >= 'j' && p[2] <= 'y':
		return Text, 3 // the keypad's signs and digits
	}
	return Other, 3
}

func scanCSI(p []byte) (Kind, int) {
	for i := 2; i < len(p); i++ {
		switch c := p[i]; {
		case c == 'M' && i == 2:
			return scanLegacyMouse(p)
		case isFinal(c):
			return csiKind(string(p[2:i]), c), i + 1
		case c < ' ' || c >= del:
			return cutShort(i), i
		}
	}
	return 0, 0
}

// scanLegacyMouse reads CSI M and its three bytes, each a number plus 32.
func scanLegacyMouse(p []byte) (Kind, int) {
	const length = 6
	for i := 3; i < min(len(p), length); i++ {
		if p[i] < ' ' && p[i] != 0 { // xterm sends 0 for a position out of range
			return Broken, i
		}
	}
	if len(p) < length {
		return 0, 0
	}
	return Mouse, length
}

// scanString reads an OSC, DCS or APC. These begin like Alt with ], P or _, but
// only few characters come next in a reply, and a control key never does.
func scanString(p []byte) (Kind, int) {
	if len(p) > 2 && !strings.ContainsRune("0123456789>!G", rune(p[2])) {
		return cutShort(2), 2
	}
	for i := 3; i < len(p); i++ {
		switch c := p[i]; {
		case c == bel:
			return Reply, i + 1
		case c == esc && i+1 == len(p):
			return 0, 0
		case c == esc && p[i+1] == '\\':
			return Reply, i + 2
		case c < ' ':
			return Broken, i
		}
	}
	return 0, 0
}
