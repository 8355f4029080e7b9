package screen

import "slices"

// Modes is what the program has asked of its terminal. The zero value is a
// terminal that has just been reset.
type Modes struct {
	AltScreen      bool
	BracketedPaste bool
	Synchronized   bool // a frame is open (2026)
	FocusEvents    bool
	AppCursor      bool
	AppKeypad      bool
	ColorScheme    bool // report changes between light and dark (2031)

	Mouse           int // 0, or the tracking mode: 9, 1000, 1002 or 1003
	MouseEncoding   int // 0, 1006 or 1016
	KittyFlags      int
	ModifyOtherKeys int
	CursorStyle     int // as given to DECSCUSR

	insert, newline, origin, noWrap, reverseWrap, hideCursor, blinkCursor bool
}

// Modes returns the modes in force.
func (s *Screen) Modes() Modes {
	m := s.modes
	m.AltScreen, m.KittyFlags = s.buf == &s.alt, s.buf.keyboard.flags
	return m
}

// flag returns the field behind a private mode that is only on or off, or nil.
// An inverted field is true when its mode is off.
func (m *Modes) flag(mode int) (field *bool, inverted bool) {
	switch mode {
	case 1:
		return &m.AppCursor, false
	case 6:
		return &m.origin, false
	case 7:
		return &m.noWrap, true
	case 12:
		return &m.blinkCursor, false
	case 25:
		return &m.hideCursor, true
	case 45:
		return &m.reverseWrap, false
	case 66:
		return &m.AppKeypad, false
	case 1004:
		return &m.FocusEvents, false
	case 2004:
		return &m.BracketedPaste, false
	case 2026:
		return &m.Synchronized, false
	case 2031:
		return &m.ColorScheme, false
	}
	return nil, false
}

// choice returns the field behind a private mode that excludes others, or nil.
func (m *Modes) choice(mode int) *int {
	switch mode {
	case 9, 1000, 1002, 1003:
		return &m.Mouse
	case 1006, 1016:
		return &m.MouseEncoding
	}
	return nil
}

// ansiFlag returns the field behind a mode that is not private, or nil.
func (m *Modes) ansiFlag(mode int) *bool {
	switch mode {
	case 4:
		return &m.insert
	case 20:
		return &m.newline
	}
	return nil
}

// setModes reports whether set knew any of the modes.
func (s *Screen) setModes(p *params, set func(mode int, on bool) bool) (known bool) {
	for _, mode := range p.all() {
		known = set(mode, p.final == 'h') || known
	}
	return known
}

func (s *Screen) setANSIMode(mode int, on bool) bool {
	field := s.modes.ansiFlag(mode)
	if field != nil {
		*field = on
	}
	return field != nil
}

func (s *Screen) setPrivateMode(mode int, on bool) bool {
	if field, inverted := s.modes.flag(mode); field != nil {
		*field = on != inverted
		if field == &s.modes.origin {
			s.home()
		}
		return true
	}
	if field := s.modes.choice(mode); field != nil {
		if *field = 0; on {
			*field = mode
		}
		return true
	}
	switches, saves := mode == 47 || mode == 1047 || mode == 1049, mode == 1048 || mode == 1049
	if saves && on {
		s.saveCursor()
	}
	if switches {
		s.useAlt(on)
	}
	if saves && !on {
		s.restoreCursor()
	}
	return switches || saves
}

// privateMode returns the state of a private mode, if it is one we have.
func (s *Screen) privateMode(mode int) (on, known bool) {
	if field, inverted := s.modes.flag(mode); field != nil {
		return *field != inverted, true
	}
	if field := s.modes.choice(mode); field != nil {
		return *field == mode, true
	}
	return s.buf == &s.alt, mode == 47 || mode == 1047 || mode == 1049
}

// softReset is DECSTR, and spares the modes that xterm.js spares.
func (s *Screen) softReset() {
	m := s.modes
	s.modes = Modes{
		Mouse: m.Mouse, MouseEncoding: m.MouseEncoding, ModifyOtherKeys: m.ModifyOtherKeys,
		newline: m.newline, blinkCursor: m.blinkCursor,
	}
	s.pen, s.charsets = pen{}, charsets{}
	s.normal.keyboard, s.alt.keyboard = keyboard{}, keyboard{}
	s.buf.top, s.buf.bottom = 0, s.rows-1
	s.buf.saved = savedCursor{y: s.scrolledOff(s.buf)}
}

// keyboard is the state of the kitty keyboard protocol.
type keyboard struct {
	flags int
	stack []int // earlier flags
}

const maxKeyboardStack = 16

func (k *keyboard) push(flags int) {
	if len(k.stack) == maxKeyboardStack {
		k.stack = slices.Delete(k.stack, 0, 1)
	}
	k.stack, k.flags = append(k.stack, k.flags), flags
}

func (k *keyboard) pop(n int) {
	left := max(len(k.stack)-n, 0)
	if k.flags = 0; left > 0 {
		k.flags = k.stack[left]
	}
	k.stack = k.stack[:left]
}

func (k *keyboard) set(flags, how int) {
	switch how {
	case 1:
		k.flags = flags
	case 2:
		k.flags |= flags
	case 3:
		k.flags &^= flags
	}
}
