package session

import (
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/agent"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/typist"
	"wilco/server/internal/holder"
	"wilco/server/internal/wake"
)

// What the screen does not show is checked before each key of ours, within probeFresh of it. It is also checked
// at an interval while it holds messages up, and for a while after a key that may have changed it.
const (
	probeFresh    = 50 * time.Millisecond
	probeEvery    = 500 * time.Millisecond
	probeAfterKey = 2 * time.Second
)

// sight is what the holder has shown of its terminal, and what it has been asked.
type sight struct {
	// screen is the last that was whole, and input is as of that.
	screen            *holder.Screen
	input             evidence.Input
	reading           reading
	halfDrawn, silent bool
	// No look is taken until the holder has answered the last request. Writing is the keys of that, if it was a write.
	asked, answered uint64
	writing         *engine.Keys

	// unread reports a reason to look: a new screen, or a nudge.
	unread atomic.Bool
	// wantsFresh reports that the engine is waiting for a look with the person's keys deferred.
	wantsFresh bool
	// forKeys reports that keys will rest on it, for which the probe has to be up to date.
	forKeys bool
	// fresh is the generation of the last such look, on which our next keys rest.
	fresh uint64
	// deferredUntil is when those keys go through again at the latest; zero if they are not waiting.
	deferredUntil time.Time
	// lookDue is the time of a look that has been asked for.
	lookDue time.Time
	// activity and known are of the last screen that was reported.
	activity protocol.Activity
	known    bool
}

// see takes in what the holder has to say of its terminal.
func (s *Session) see(news holder.Report) {
	if s.answered, s.halfDrawn = news.Answered, news.HalfDrawn; news.Exit != nil {
		s.answered = s.asked
	}
	if refusal := news.Refusal; refusal != nil && s.writing != nil {
		if !refusal.Stale {
			s.log.Warn("a pane refused our keys", zap.String("reason", refusal.Reason))
		}
		s.report(engine.Rejected{Keys: *s.writing, Stale: refusal.Stale})
	}
	if s.answered >= s.asked {
		s.writing = nil
	}
	if news.Screen != nil {
		before := s.input
		if s.screen, s.input = news.Screen, news.Screen.Input(); s.input.Keys == before.Keys {
			s.input.LastKey = before.LastKey // Each report puts it a little differently.
		}
		s.unread.Store(true)
	}
}

// nudge asks for a look, from any goroutine.
func (s *Session) nudge() {
	s.unread.Store(true)
	wake.Signal(s.nudged)
}

// askFresh has the person's keys deferred, and looks. The first look of a job follows the holder's answer, so that nothing is
// written to one that hangs. Later ones need not wait, since the holder refuses keys that rest on an old screen.
func (s *Session) askFresh(now time.Time, forKeys bool) {
	s.wantsFresh, s.forKeys = true, forKeys
	if !s.deferredUntil.IsZero() {
		s.holder.DeferKeys(s.deferredUntil.Sub(now))
		s.look(now)
		return
	}
	limit := s.set.settings.Injection.KeyHold.Duration
	s.holder.DeferKeys(limit)
	s.deferredUntil, s.asked = now.Add(limit), s.holder.Ping()
	if forKeys {
		s.checkProbe(now)
	}
}

func (s *Session) checkProbe(now time.Time) {
	s.probe.Check(now, s.input.LastKey)
	s.probedAt = now
}

// look reads the screen, unless it is half drawn or a resize has garbled it.
func (s *Session) look(now time.Time) {
	if s.answered < s.asked || s.halfDrawn || s.screen == nil || !s.unread.Swap(false) && !s.wantsFresh {
		return
	}
	sight := typist.Sight{Fresh: s.wantsFresh, Input: s.input}
	if s.profile.Traits().Shell {
		sight.Program = s.noticeFront(now)
	}
	if age := now.Sub(s.probedAt); s.wantsFresh && s.forKeys && age >= probeFresh || now.Before(s.probeUntil) && age >= probeEvery {
		s.checkProbe(now)
	}
	scr := s.read()
	sight.View, sight.Pastes = s.reading.view, scr.Modes().BracketedPaste
	holds := s.probe.Amend(&sight.View, scr.Modes(), scr.Title())
	s.blockIfAsking(&sight.View)
	if s.screen.JustResized(now) && s.known && !isKnown(sight.View) {
		s.lookLater(now) // An agent goes on writing for the old size until it notices the new one.
		return
	}
	if !s.found && sight.View.Composer.Visible {
		s.findAgent(now)
		s.unread.Store(true)
		s.look(now)
		return
	}
	s.remember()
	sight.Prompt = s.readPrompt(now, sight.View, scr)
	if sight.Channel, sight.Connecting = s.channel(now, sight.View, scr); sight.Connecting && s.found {
		s.lookLater(now)
		if sight.View.Activity == protocol.ActivityIdle {
			sight.View.Activity, sight.View.Source, sight.View.Rule = protocol.ActivityStarting, protocol.SourceWilco, "its wiring has yet to report"
		}
	}
	s.probeAgain(now, holds, sight.Input.LastKey)
	if sight.View.Activity == protocol.ActivityUnknown && s.shellInFront() {
		sight.Pastes = false // Not even a person may have us paste there.
	}
	if sight.View.Activity == protocol.ActivityIdle && s.activity == protocol.ActivityWorking {
		s.follower.Load().Refresh() // A turn's end is reported from a transcript that is up to date.
	}
	if sight.Fresh {
		s.fresh = s.screen.Generation
	}
	s.wantsFresh, s.activity, s.known = false, sight.View.Activity, isKnown(sight.View)
	s.report(engine.Saw{Run: s.run, Sight: sight})
}

// reading is what a profile made of a screen.
type reading struct {
	of    *holder.Screen
	by    *agent.Profile
	drawn *screen.Screen
	view  evidence.View
}

// read reads each screen once, since a fresh look is mostly at the last one and a message waits for it.
func (s *Session) read() *screen.Screen {
	if s.reading.of != s.screen || s.reading.by != s.front {
		drawn := s.screen.DrawLook()
		s.reading = reading{s.screen, s.front, drawn, s.reader.Read(s.front, drawn)}
		if span := s.reader.Erased; span != nil {
			s.holder.Erase(holder.Erase{Generation: s.screen.Generation, Row: span.Row, From: span.From, To: span.To})
		}
	}
	return s.reading.drawn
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
		time.AfterFunc(probeEvery, s.nudge)
	}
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
	if s.earlier == nil && s.screen != nil {
		scr := s.screen.Draw(0)
		note(protocol.SourceStatus, scr.Status() != screen.Status{})
		note(protocol.SourceTitle, scr.Title() != "")
		note(protocol.SourceScreen, isKnown(s.front.Read(scr)))
	}
	return live
}
