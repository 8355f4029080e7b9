package lab

import "strings"

// Keys, as a terminal sends them.
const (
	Enter     = "\r"
	Esc       = "\x1b"
	Backspace = "\x7f"
	Tab       = "\t"
	ShiftTab  = "\x1b[Z"
	Up        = "\x1b[A"
	Down      = "\x1b[B"
	Right     = "\x1b[C"
	Left      = "\x1b[D"
	End       = "\x1b[F"
	F5        = "\x1b[15~"
	CtrlB     = "\x02"
	CtrlC     = "\x03"
	CtrlG     = "\x07"
	CtrlL     = "\x0c"
	CtrlO     = "\x0f"
	CtrlR     = "\x12"
	CtrlS     = "\x13"
	CtrlU     = "\x15"
	CtrlX     = "\x18"
	CtrlY     = "\x19"
	CtrlZ     = "\x1a"
)

// Paste is text as a terminal pastes it.
func Paste(text string) string {
	return "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
}
