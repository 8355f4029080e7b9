package holder

import (
	"strings"
	"time"

	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/terminal"
)

// capture takes the scrollback after a mark along.
func capture(state terminal.State, seen screen.Mark) *Screen {
	in := state.Input
	s := &Screen{
		Generation: state.Generation, Snapshot: state.Screen.Snapshot(seen), Unsettled: state.Unsettled,
		Keys: in.Keys, SinceKey: time.Since(in.LastKey), Unsent: in.Unsent, Undrawn: in.Undrawn, Entered: in.Entered, Tabbed: in.Tabbed, Watched: in.Watched,
	}
	s.Cols, s.Rows = state.Screen.Size()
	return s
}

// lookBack is the lines of scrollback that a look takes in, to make up for a short screen.
func lookBack(rows int) int {
	const least = 24
	return max(least-rows, 0)
}

func lookFrom(s *screen.Screen) screen.Mark {
	_, rows := s.Size()
	return s.Mark() - min(s.Mark(), screen.Mark(lookBack(rows)))
}

// DrawLook is [Screen.Draw] with the scrollback that a look takes in.
func (s *Screen) DrawLook() *screen.Screen { return s.Draw(lookBack(s.Rows)) }

// Draw returns a copy of the holder's screen, with up to so many lines of any scrollback.
func (s *Screen) Draw(scrollback int) *screen.Screen {
	drawn := screen.New(s.Cols, s.Rows, scrollback)
	drawn.Write(s.Snapshot)
	return drawn
}

// Input sums up the person's keys.
func (s *Screen) Input() evidence.Input {
	input := evidence.Input{Keys: s.Keys, Unsent: s.Unsent, Undrawn: s.Undrawn, Entered: s.Entered, Tabbed: s.Tabbed, Watched: s.Watched}
	if s.Keys > 0 {
		input.LastKey = s.received.Add(-s.SinceKey)
	}
	return input
}

// JustResized reports that the screen may still have output that was meant for another size.
func (s *Screen) JustResized(now time.Time) bool { return now.Before(s.received.Add(s.Unsettled)) }

// Text returns the text on a screen.
func Text(s *screen.Screen, scrollback bool) string {
	var lines []string
	if scrollback {
		lines = s.History()
	}
	return strings.Join(append(lines, s.String()), "\n")
}
