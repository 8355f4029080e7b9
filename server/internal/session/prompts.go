package session

import (
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/agent"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/prompt"
)

// dialogLag is how long after its hook has begun a dialog may still be drawn.
const dialogLag = 2 * time.Second

// readPrompt returns what a blocked agent asks, and nil for any other.
func (s *Session) readPrompt(now time.Time, view evidence.View, scr *screen.Screen) *prompt.Prompt {
	if s.asking = nil; view.Activity != protocol.ActivityBlocked {
		s.dismissLingering(now)
		return nil
	}
	// A dialog that keys answer is known by what it shows, so it goes before a hook that may only linger.
	s.asking = s.front.Asks(scr, view.Dialog, s.follower.Load().Calls())
	if waiting := s.waiting(); waiting != nil && !s.asking.ByKeys {
		s.asking = waiting
	}
	if len(s.asking.Key) > s.set.settings.Limits.BodyBytes { // It goes to every client with its pane.
		s.asking = s.front.Asks(scr, view.Dialog, agent.Calls{})
	}
	sum := sha256.Sum256([]byte(string(s.run) + s.asking.Key))
	shown := s.asking.Prompt
	shown.ID = "p" + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:5]))
	s.askingID = shown.ID
	return &shown
}

// blockIfAsking is for a screen that does not show its dialog. A hook that ends with its prompt tells of one all the same.
func (s *Session) blockIfAsking(view *evidence.View) {
	unknown := view.Activity == protocol.ActivityUnknown
	// A stalled agent may yet draw a frame from before a prompt that has been reported, and that no key has answered.
	unanswered := view.Activity != protocol.ActivityBlocked && s.asking != nil && !s.input.LastKey.After(s.asking.AskedAt)
	if !unknown && !unanswered || s.front.HooksLinger() {
		return
	}
	if waiting := s.waiting(); waiting != nil && (unknown || waiting == s.asking) {
		view.Activity, view.Dialog = protocol.ActivityBlocked, evidence.Dialog(waiting.Kind+" prompt")
		view.Source, view.Rule = protocol.SourceHook, "a hook waits for the answer to a prompt"
	}
}

// waiting returns the prompt of a hook that waits. An agent shows the oldest, unless that may have been answered already.
func (s *Session) waiting() (found *agent.Asking) {
	for _, l := range s.ownListeners() {
		if l.asking != nil && (l.conversation == s.conversation || s.conversation == "") && (found == nil || s.front.HooksLinger()) {
			found = l.asking
		}
	}
	return found
}

// dismissLingering hangs up on the hooks that wait with no dialog on the screen.
func (s *Session) dismissLingering(now time.Time) {
	s.listeners = slices.DeleteFunc(s.listeners, func(l listener) bool {
		switch {
		case l.name != "" || !s.front.HooksLinger():
			return false
		case now.Before(l.At.Add(dialogLag)):
			s.lookLater(now)
			return false
		}
		s.holder.Dismiss(l.Number)
		return true
	})
}

func (s *Session) planAnswer(q engine.PlanAnswer) (prompt.Plan, error) {
	if s.asking == nil || s.askingID != q.Prompt {
		return prompt.Plan{}, core.WrongState("The prompt has just closed or changed. Nothing was answered.")
	}
	return s.asking.Plan(q.Answers), nil
}
