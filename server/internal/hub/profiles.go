package hub

import (
	"time"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/agent"
	"wilco/server/internal/classify"
	"wilco/server/internal/wake"
)

// UseProfiles replaces the profiles. A running agent's screen is read by the new
// rules at once; its traits and its transcript stay as they were when it started.
func (h *Hub) UseProfiles(profiles *agent.Set) {
	h.tell(func(time.Time) {
		h.profiles = profiles
		for _, s := range h.seats {
			if !s.running() {
				continue
			}
			for _, used := range []**agent.Profile{&s.run.profile, &s.run.front} {
				if fresh, ok := profiles.Lookup((*used).Name); ok {
					*used = fresh
				}
			}
			wake.Signal(s.run.heard)
		}
		h.announceWindow()
	})
}

// liveSources lists the evidence that has reached us from the agent in front, strongest first.
func (r *run) liveSources() (live []protocol.Source) {
	note := func(source protocol.Source, heard bool) {
		if heard {
			live = append(live, source)
		}
	}
	note(protocol.SourceTranscript, r.recorded)
	note(protocol.SourceHook, r.hooked)
	r.term.Inspect(func(scr *screen.Screen, _ classify.Input) {
		view := r.front.Read(scr)
		note(protocol.SourceStatus, scr.Status() != screen.Status{})
		note(protocol.SourceTitle, scr.Title() != "")
		note(protocol.SourceScreen, view.Composer.Visible || view.Activity == protocol.ActivityBlocked)
	})
	return live
}
