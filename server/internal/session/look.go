package session

import (
	"strings"
	"time"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/typist"
	"wilco/server/internal/wake"
)

// What the screen does not show is checked before each key of ours. It is also checked at
// this interval while it holds messages up, and for a while after a key that may have changed it.
const (
	probeEvery    = 500 * time.Millisecond
	probeAfterKey = 2 * time.Second
)

// look reads the screen, unless it is half drawn or a resize has garbled it.
func (s *Session) look(now time.Time) {
	if s.exited {
		return
	}
	if s.wantsFresh {
		if s.deferredUntil.IsZero() {
			s.deferredUntil = now.Add(s.set.settings.Injection.KeyHold.Duration)
		}
		s.term.DeferKeys(s.deferredUntil.Sub(now))
	}
	sight := typist.Sight{Fresh: s.wantsFresh}
	if s.profile.Traits().Shell {
		sight.Program = s.noticeFront(now)
	}
	if s.wantsFresh || now.Before(s.probeUntil) && now.Sub(s.probedAt) >= probeEvery {
		s.probe.Check(now)
		s.probedAt = now
	}
	var whole, holds, resized bool
	s.term.Inspect(func(scr *screen.Screen, input evidence.Input) {
		if whole = !s.term.HalfDrawn(); whole {
			sight.View, sight.Input, sight.Pastes = s.reader.Read(s.front, scr), input, scr.Modes().BracketedPaste
			holds, resized = s.probe.Amend(&sight.View, scr.Modes(), scr.Title()), s.term.JustResized()
		}
	})
	if !whole {
		return
	}
	if resized && s.known && !isKnown(sight.View) {
		s.lookLater(now) // An agent goes on writing for the old size until it notices the new one.
		return
	}
	if !s.found && sight.View.Composer.Visible {
		s.findAgent(now)
		s.look(now)
		return
	}
	s.probeAgain(now, holds, sight.Input.LastKey)
	if sight.View.Activity == protocol.ActivityUnknown && s.shellInFront() {
		sight.Pastes = false // Not even a person may have us paste there.
	}
	if sight.View.Activity == protocol.ActivityIdle && s.activity == protocol.ActivityWorking {
		s.follower.Load().Refresh() // A turn's end is reported from a transcript that is up to date.
	}
	s.wantsFresh, s.activity, s.known = false, sight.View.Activity, isKnown(sight.View)
	s.report(engine.Saw{Run: s.run, Sight: sight})
}

// isKnown reports a screen that a rule of the profile matches.
func isKnown(view evidence.View) bool {
	return view.Composer.Visible || view.Activity == protocol.ActivityBlocked
}

// probeAgain asks for a later look, which the terminal itself may give no cause for.
func (s *Session) probeAgain(now time.Time, holds bool, lastKey time.Time) {
	if s.probeUntil = lastKey.Add(probeAfterKey); holds {
		s.probeUntil = now.Add(time.Hour)
	}
	if now.Before(s.probeUntil) && !s.front.Traits().Shell {
		s.lookLater(now)
	}
}

func (s *Session) lookLater(now time.Time) {
	if !now.Before(s.lookDue) {
		s.lookDue = now.Add(probeEvery)
		time.AfterFunc(probeEvery, func() { wake.Signal(s.nudged) })
	}
}

func (s *Session) screen(scrollback bool) (text string) {
	s.term.Inspect(func(scr *screen.Screen, _ evidence.Input) {
		var lines []string
		if scrollback {
			lines = scr.History()
		}
		text = strings.Join(append(lines, scr.String()), "\n")
	})
	return text
}

// liveSources lists the evidence that has reached us from the agent in front, strongest first.
func (s *Session) liveSources() (live []protocol.Source) {
	note := func(source protocol.Source, heard bool) {
		if heard {
			live = append(live, source)
		}
	}
	note(protocol.SourceTranscript, s.recorded)
	note(protocol.SourceHook, s.hooked)
	s.term.Inspect(func(scr *screen.Screen, _ evidence.Input) {
		note(protocol.SourceStatus, scr.Status() != screen.Status{})
		note(protocol.SourceTitle, scr.Title() != "")
		note(protocol.SourceScreen, isKnown(s.front.Read(scr)))
	})
	return live
}
