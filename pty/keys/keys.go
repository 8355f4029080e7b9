// Package keys is the language that a terminal speaks to a program. It cuts
// input into keys, pastes and reports, and spells keys, in the legacy encoding,
// xterm's modifyOtherKeys and the kitty keyboard protocol.
//
// It does no I/O and has no clock. It must not know what a program does with a key.
package keys

// Token is one whole piece of input.
type Token struct {
	Kind  Kind
	Bytes []byte
}

// Kind says what a Token is.
type Kind uint8

// The kinds up to Other are what a person types.
const (
	// Text is a key that adds to a draft: a character, or a line break such as Shift+Enter.
	Text Kind = iota
	// Paste is a bracketed paste, with both its brackets.
	Paste
	Enter
	Escape
	// Interrupt is Ctrl-C.
	Interrupt
	// Suspend is Ctrl-Z.
	Suspend
	// Detach is Ctrl-].
	Detach
	// Other is any other key.
	Other

	// Silent is a key going up, or a modifier going down by itself.
	Silent
	Mouse
	Focus
	// Dark and Light report the terminal's colour scheme.
	Dark
	Light
	// Reply is a terminal's answer to a query.
	Reply
	// Broken is a sequence that lacks its beginning or its end.
	Broken
)

// Typed reports whether the kind is a person's key or paste.
func (k Kind) Typed() bool { return k <= Other }

// The brackets of a paste.
const (
	PasteStart = "\x1b[200~"
	PasteEnd   = "\x1b[201~"
)

// FocusIn is the report of a terminal that has got the keyboard.
const FocusIn = "\x1b[I"

const (
	bel = 0x07
	esc = 0x1b
	del = 0x7f
)

// Modifiers, as bits. A sequence carries their sum plus one.
const (
	shift = 1 << iota
	alt
	ctrl
	capsLock = 64
	numLock  = 128
)
