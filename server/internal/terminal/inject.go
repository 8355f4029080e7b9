package terminal

import (
	"errors"
	"strings"
	"time"
	"unicode"

	"wilco/pty/keys"
)

// maxBacklog bounds the input that waits for a program or for PassKeys.
const maxBacklog = 4 << 20

// The reasons for which Paste and Press refuse. When they do, nothing was written.
var (
	ErrExited      = errors.New("the program has exited")
	ErrNotReading  = errors.New("the program is not reading its input")
	ErrNoPaste     = errors.New("the program has not turned on bracketed paste")
	ErrControl     = errors.New("the text has a control character, which could end the paste")
	ErrStale       = errors.New("the screen has changed since it was read")
	ErrInterrupted = errors.New("a key of the person's reached the program first")
)

// Paste writes text as one bracketed paste, if the terminal is still at the given [State.Generation].
func (t *Terminal) Paste(generation uint64, text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\n\r", r) }) {
		return ErrControl
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.screen.Modes().BracketedPaste && !t.exited() {
		return ErrNoPaste
	}
	return t.inject(generation, []byte(keys.PasteStart+text+keys.PasteEnd))
}

// Press is like Paste for keys, named as for [keys.Spell]. It writes them as the program has asked to get them.
func (t *Terminal) Press(generation uint64, names ...string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var input []byte
	for _, name := range names {
		spelling, err := keys.Spell(name, t.screen.Modes())
		if err != nil {
			return err
		}
		input = append(input, spelling...)
	}
	if err := t.inject(generation, input); err != nil {
		return err
	}
	t.shieldPress()
	return nil
}

// Unchanged returns why a write that rests on a generation would be refused, if it would.
func (t *Terminal) Unchanged(generation uint64) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.unchanged(generation)
}

func (t *Terminal) unchanged(generation uint64) error {
	switch {
	case t.exited():
		return ErrExited
	case t.deferral.claimed && t.input.Keys != t.deferral.keysBefore:
		return ErrInterrupted
	case generation != t.generation:
		return ErrStale
	}
	return nil
}

// inject cannot cut into a person's sequence or paste, since those are only
// ever written whole.
func (t *Terminal) inject(generation uint64, input []byte) error {
	if err := t.unchanged(generation); err != nil {
		return err
	}
	if !t.hasRoom(len(input)) {
		return ErrNotReading
	}
	t.noteKey(keys.Other, time.Now())
	t.writer.write(input)
	return nil
}

func (t *Terminal) hasRoom(n int) bool {
	return t.writer.backlog()+len(t.deferral.bytes)+len(t.batch)+n <= maxBacklog
}
