package screen

import (
	"strconv"
	"strings"
)

const (
	st = "\x1b\\" // ends a string

	// maxReplies bounds what a program can leave waiting by asking in a loop.
	maxReplies = 64 << 10
	// The screen has no pixels, so it reports those of a typical font.
	cellWidth, cellHeight = 8, 16
)

// Replies hands over the answers that the program has been owed since the
// last call, or nil. They are valid until the screen is next written to.
func (s *Screen) Replies() []byte {
	if len(s.replies) == 0 {
		return nil
	}
	replies := s.replies
	s.replies = replies[:0]
	return replies
}

func (s *Screen) reply(format string, numbers ...int) {
	if len(s.replies) < maxReplies {
		s.replies = appendNumbers(s.replies, format, numbers...)
	}
}

// appendNumbers is [fmt.Appendf] for %d alone. Unlike fmt, it never allocates.
func appendNumbers(dst []byte, format string, numbers ...int) []byte {
	for _, n := range numbers {
		before, after, _ := strings.Cut(format, "%d")
		dst, format = strconv.AppendInt(append(dst, before...), int64(n), 10), after
	}
	return append(dst, format...)
}

// answer replies to a control sequence if VS Code's terminal would. Silence is
// how a program learns that a feature is missing.
func (s *Screen) answer(p *params) {
	type query struct {
		command
		arg int
	}
	row, col := s.buf.y-s.firstRow()+1, s.column()+1
	switch arg := p.values[0]; (query{p.command, arg}) {
	case query{command{0, 0, 'c'}, 0}: // DA1
		s.reply("\x1b[?1;2c")
	case query{command{'>', 0, 'c'}, 0}: // DA2
		s.reply("\x1b[>0;276;0c")
	case query{command{'>', 0, 'q'}, 0}: // XTVERSION: programs adapt to the terminal that will draw them
		s.reply("\x1bP>|xterm.js(6.0.0)" + st)
	case query{command{0, 0, 'n'}, 5}:
		s.reply("\x1b[0n")
	case query{command{0, 0, 'n'}, 6}:
		s.reply("\x1b[%d;%dR", row, col)
	case query{command{'?', 0, 'n'}, 6}:
		s.reply("\x1b[?%d;%dR", row, col)
	case query{command{'?', 0, 'n'}, 996}: // 1 is dark, 2 is light
		s.reply("\x1b[?997;%dn", oneOrTwo(!s.light))
	case query{command{'?', 0, 'u'}, 0}:
		s.reply("\x1b[?%du", s.buf.keyboard.flags)
	case query{command{0, 0, 't'}, 14}:
		s.reply("\x1b[4;%d;%dt", s.rows*cellHeight, s.cols*cellWidth)
	case query{command{0, 0, 't'}, 16}:
		s.reply("\x1b[6;%d;%dt", cellHeight, cellWidth)
	case query{command{0, 0, 't'}, 18}:
		s.reply("\x1b[8;%d;%dt", s.rows, s.cols)
	case query{command{0, '$', 'p'}, arg}: // DECRQM: 0 is unknown, 1 is set, 2 is reset
		state := 0
		if field := s.modes.ansiFlag(arg); field != nil {
			state = oneOrTwo(*field)
		}
		s.reply("\x1b[%d;%d$y", arg, state)
	case query{command{'?', '$', 'p'}, arg}:
		state := 0
		if on, known := s.privateMode(arg); known {
			state = oneOrTwo(on)
		}
		s.reply("\x1b[?%d;%d$y", arg, state)
	}
}

func oneOrTwo(one bool) int {
	if one {
		return 1
	}
	return 2
}

// answerSetting replies to DECRQSS, the only device control string it knows.
func (s *Screen) answerSetting(body []byte) {
	if len(body) < 2 || string(body[:2]) != "$q" {
		return
	}
	switch string(body[2:]) {
	case "m":
		// As in xterm.js, so that no program finds support here that VS Code denies.
		s.reply("\x1bP1$r0m" + st)
	case "r":
		s.reply("\x1bP1$r%d;%dr"+st, s.buf.top+1, s.buf.bottom+1)
	case " q":
		s.reply("\x1bP1$r%d q"+st, s.modes.CursorStyle)
	default:
		s.reply("\x1bP0$r" + st)
	}
}
