package pane

import (
	"errors"
	"strings"
	"time"
	"unicode"

	"wilco/pty/keys"
)

// maxBacklog bounds the input that waits for a program or for ReleaseKeys.
const maxBacklog = 4 << 20

// The reasons for which Paste and Press refuse. When they do, nothing was written.
var (
	ErrExited      = errors.New("the program has exited")
	ErrNotReading  = errors.New("the program is not reading its input")
	ErrNoPaste     = errors.New("the program has not turned on bracketed paste")
	ErrControl     = errors.New("the text has a control character, which could end the paste")
	ErrInterrupted = errors.New("a key of the person's reached the program first")
)

// Paste writes text as one bracketed paste.
func (p *Pane) Paste(text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\n\r", r) }) {
		return ErrControl
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.screen.Modes().BracketedPaste && !p.exited() {
		return ErrNoPaste
	}
	return p.inject([]byte(keys.PasteStart + text + keys.PasteEnd))
}

// Press writes keys, named as for [keys.Spell], as the program has asked to get them.
func (p *Pane) Press(names ...string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var input []byte
	for _, name := range names {
		spelling, err := keys.Spell(name, p.screen.Modes())
		if err != nil {
			return err
		}
		input = append(input, spelling...)
	}
	if err := p.inject(input); err != nil {
		return err
	}
	p.shieldPress()
	return nil
}

// inject cannot cut into a person's sequence or paste, since those are only
// ever written whole.
func (p *Pane) inject(input []byte) error {
	switch {
	case p.exited():
		return ErrExited
	case p.hold.claimed && p.input.Keys != p.hold.keysBefore:
		return ErrInterrupted
	case !p.hasRoom(len(input)):
		return ErrNotReading
	}
	p.noteKey(keys.Other, time.Now())
	p.writer.write(input)
	return nil
}

func (p *Pane) hasRoom(n int) bool {
	return p.writer.backlog()+len(p.hold.bytes)+len(p.batch)+n <= maxBacklog
}
