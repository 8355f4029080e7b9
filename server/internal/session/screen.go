package session

import (
	"errors"
	"time"

	"wilco/server/internal/attach"
	"wilco/server/internal/core"
	"wilco/server/internal/holder"
)

// Unlike a session's others, the methods of this file wait for its holder, and any goroutine may call them.

// lastScreen is that of a program that has exited, which outlasts its holder.
type lastScreen struct {
	*holder.Screen
	scrollback, code int
}

// text has enough of the scrollback for a page of help.
func (l *lastScreen) text() string { return holder.Text(l.Draw(min(l.scrollback, 500)), true) }

// Read returns the text on the screen of the pane that has this name.
func (s *Session) Read(name string, scrollback bool) (text string, _ error) {
	last, err := s.askHolder(name, func() (err error) {
		text, err = s.holder.Read(scrollback)
		return err
	})
	if last != nil {
		text = holder.Text(last.Draw(last.scrollback), scrollback)
	}
	return text, err
}

// Show shows a viewer the pane.
func (s *Session) Show(name string, visit *attach.Visit) error {
	last, err := s.askHolder(name, func() error { return s.holder.Show(visit) })
	if last != nil {
		visit.ShowLast(last.Cols, last.Rows, last.Snapshot, last.code)
	}
	return err
}

// askHolder returns the last screen if it is too late to ask.
func (s *Session) askHolder(name string, ask func() error) (*lastScreen, error) {
	if last := s.last.Load(); last != nil {
		return last, nil
	}
	err := ask()
	if err == nil {
		return nil, nil
	}
	if !errors.Is(err, holder.ErrSilent) {
		select {
		case <-s.over:
		case <-time.After(holder.Patience):
		}
	}
	if last := s.last.Load(); last != nil {
		return last, nil
	}
	s.holder.Ping() // The pane then shows it too.
	return nil, core.WrongState("%s's screen is out of reach: %v. Run `wilco doctor`.", name, err)
}
