package demo

import (
	"bytes"
	"context"
	"io"
	"unicode"
	"unicode/utf8"

	"wilco/server/internal/lazy"
)

// A key is one key press, as the terminal spells it, or one paste.
type key struct {
	text  string
	paste bool
}

const (
	keyEnter     = "\r"
	keyNewline   = "\n"
	keyAltEnter  = "\x1b\r"
	keyEsc       = "\x1b"
	keyBackspace = "\x7f"
	keyCtrlC     = "\x03"
	keyCtrlD     = "\x04"
	keyCtrlU     = "\x15"
	keyUp        = "\x1b[A"
	keyDown      = "\x1b[B"
	keyRight     = "\x1b[C"
	keyLeft      = "\x1b[D"
	keyHome      = "\x1b[H"
	keyEnd       = "\x1b[F"
)

func (k key) printable() bool {
	r, _ := utf8.DecodeRuneInString(k.text)
	return !unicode.IsControl(r)
}

var (
	pasteStart = []byte("\x1b[200~")
	pasteEnd   = []byte("\x1b[201~")
	sequence   = lazy.Regexp(`^\x1b(\[[ -?]*[@-~]|O.|\r)`)
	unfinished = lazy.Regexp(`^\x1b\[[ -?]*$`)
)

// readKeys sends the keys of each read, and closes keys when the terminal hangs up.
func readKeys(ctx context.Context, r io.Reader, keys chan<- []key) {
	defer close(keys)
	var pending []byte
	buffer := make([]byte, 32<<10)
	for {
		n, err := r.Read(buffer)
		if err != nil {
			return
		}
		var pressed []key
		pressed, pending = decode(append(pending, buffer[:n]...))
		select {
		case keys <- pressed:
		case <-ctx.Done():
			return
		}
	}
}

// decode returns the whole keys in input, and the bytes that need more to follow.
func decode(input []byte) (keys []key, rest []byte) {
	for len(input) > 0 && utf8.FullRune(input) && !unfinished().Match(input) {
		if pasted, ok := bytes.CutPrefix(input, pasteStart); ok {
			text, after, whole := bytes.Cut(pasted, pasteEnd)
			if !whole {
				break
			}
			keys, input = append(keys, key{string(text), true}), after
			continue
		}
		_, size := utf8.DecodeRune(input)
		size = max(size, len(sequence().Find(input)))
		keys, input = append(keys, key{text: string(input[:size])}), input[size:]
	}
	return keys, input
}
