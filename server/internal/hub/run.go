package hub

import (
	"context"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/agent"
	"wilco/server/internal/classify"
	"wilco/server/internal/pane"
	"wilco/server/internal/queue"
)

// After each look at a pane, the next waits for this many times as long as that
// one took, within bounds. So a flood of output costs the loop little. A pane that
// has been quiet may put off that much rest, so the steps of typing wait for none.
const (
	lookRestFactor = 10
	minLookRest    = time.Millisecond
	maxLookRest    = 15 * time.Millisecond
	lookCredit     = 50 * time.Millisecond
)

// A run is one program in a pane, from its start to its end.
type run struct {
	term    *pane.Pane
	token   string
	around  protocol.Terminal // as it was asked for, for the panes that this one starts
	profile *agent.Profile

	// front is the agent that keys go to: the program itself, or one started by hand in a shell.
	front    *agent.Profile
	frontPID int
	reader   agent.Reader
	follower *agent.Follower
	facts    *inbox
	heard    chan struct{}
	// recorded and hooked report that the agent in front has been heard by its transcript, and by a hook.
	recorded, hooked bool

	// recheck reports that the queue is waiting for a look with the person's keys held back.
	recheck bool
	// heldUntil is when the person's keys go through again at the latest; zero if they are not held.
	heldUntil time.Time
	// asker gets the outcome of what a person has asked for in this pane.
	asker chan error
}

// An inbox gathers facts from one agent, off the loop, without making the reporter wait.
type inbox struct {
	mu    sync.Mutex
	facts []classify.Fact
}

func (in *inbox) add(fact classify.Fact) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.facts = append(in.facts, fact)
}

func (in *inbox) take() (facts []classify.Fact) {
	in.mu.Lock()
	defer in.mu.Unlock()
	facts, in.facts = in.facts, nil
	return facts
}

func (r *run) close() {
	r.term.Close()
	r.follower.Close()
}

func (r *run) answer(err error) {
	if r.asker != nil {
		r.asker <- err
		r.asker = nil
	}
}

// tend brings a run's changes to the loop, until its program has ended.
func (h *Hub) tend(s *seat, r *run) {
	var rested time.Time
	took := make(chan time.Duration, 1)
	for ended := false; !ended; {
		select {
		case <-r.term.Changed():
		case <-r.heard:
		case <-r.term.Done():
			ended = true
		}
		look := func() {
			now := time.Now()
			_ = h.guarded(func() error {
				h.catchUp(now, s, r, ended)
				return nil
			})
			took <- time.Since(now)
		}
		select {
		case h.looks <- look:
		case <-h.stopped:
			return
		}
		rest := min(max(lookRestFactor*<-took, minLookRest), maxLookRest)
		rested = time.Now().Add(max(time.Until(rested), -lookCredit) + rest)
		time.Sleep(time.Until(rested))
	}
}

func (h *Hub) catchUp(now time.Time, s *seat, r *run, ended bool) {
	if s.run != r || !s.running() {
		return
	}
	h.look(now, s)
	h.listen(now, s)
	if ended {
		h.exited(now, s)
	}
}

// look reads a pane's screen for the queue, unless it is half drawn.
func (h *Hub) look(now time.Time, s *seat) {
	r := s.run
	if !s.running() {
		return
	}
	if r.recheck {
		if r.heldUntil.IsZero() {
			r.heldUntil = now.Add(h.Settings().Injection.KeyHold.Duration)
		}
		r.term.HoldKeys(r.heldUntil.Sub(now))
	}
	if r.profile.Traits().Shell {
		h.noticeFront(now, s)
	}
	sight, whole := queue.Sight{Fresh: r.recheck}, false
	r.term.Inspect(func(scr *screen.Screen, input classify.Input) {
		if !r.term.Torn() {
			sight.View, sight.Input, sight.Pastes = r.reader.Read(r.front, scr), input, scr.Modes().BracketedPaste
			whole = true
		}
	})
	if !whole {
		return
	}
	if sight.View.Activity == protocol.ActivityUnknown && h.shellInFront(r) {
		sight.Pastes = false // Not even a person may have us paste there.
	}
	r.recheck = false
	h.queue.See(now, s.Name, sight)
}

func (h *Hub) shellInFront(r *run) bool {
	process, err := r.term.Foreground()
	if err != nil {
		return true
	}
	profile, known := h.profiles.Recognise(process.Argv)
	return known && profile.Traits().Shell
}

// noticeFront follows the agents that are started by hand in a shell, for as long as each is in front.
func (h *Hub) noticeFront(now time.Time, s *seat) {
	r := s.run
	front, subject := r.profile, agent.Subject{}
	if process, err := r.term.Foreground(); err == nil {
		if profile, known := h.profiles.Recognise(process.Argv); known && !profile.Traits().Shell {
			front, subject = profile, agent.Subject{PID: process.PID, Env: process.Env, Dir: process.Dir, Since: now}
		}
	}
	if front == r.front && (front == r.profile || subject.PID == r.frontPID) {
		return
	}
	h.listen(now, s)
	r.follower.Close()
	s.Front, s.Conversation = "", ""
	if front != r.profile {
		s.Front = front.Name
	}
	h.keep(s)
	h.bringToFront(now, s, front, subject)
}

// bringToFront has the queue and the watcher start on a new agent.
func (h *Hub) bringToFront(now time.Time, s *seat, profile *agent.Profile, subject agent.Subject) {
	r, facts := s.run, new(inbox)
	r.front, r.frontPID, r.facts = profile, subject.PID, facts
	r.recorded, r.hooked = false, false
	r.follower = h.watcher.Follow(profile, subject, func(fact classify.Fact) {
		facts.add(fact)
		signal(r.heard)
	})
	h.queue.Started(now, s.Name, profile.Traits())
}

// listen passes on what the agent has written down since the last time.
func (h *Hub) listen(now time.Time, s *seat) {
	facts := s.run.facts.take()
	for _, fact := range facts {
		s.run.recorded = s.run.recorded || fact.Source == protocol.SourceTranscript
		if fact.Kind == classify.Conversation && fact.Text != s.Conversation {
			s.Conversation = fact.Text
			h.keep(s)
		}
	}
	if len(facts) > 0 {
		h.queue.Hear(now, s.Name, h.clip(facts)...)
	}
}

// clip keeps replies, which are stored and sent to clients, to the size of a body.
func (h *Hub) clip(facts []classify.Fact) []classify.Fact {
	limit := h.Settings().Limits.BodyBytes
	for i, fact := range facts {
		if (fact.Kind == classify.Replied || fact.Kind == classify.TurnEnded) && len(fact.Text) > limit {
			facts[i].Text = strings.ToValidUTF8(fact.Text[:limit], "") + "\n[The rest is in the agent's terminal.]"
		}
	}
	return facts
}

func (h *Hub) exited(now time.Time, s *seat) {
	s.EndedAt, s.ExitCode = now, s.run.term.ExitCode()
	h.log.Info("agent exited", zap.String("pane", s.Name), zap.Int("code", s.ExitCode))
	h.keep(s)
	h.queue.Exited(now, s.Name)
	s.run.follower.Close()
}

// Hook passes on what an agent gave to its hook command.
func (h *Hub) Hook(params protocol.HookParams) {
	follower, _ := ask(context.Background(), h, func(time.Time) (*agent.Follower, error) {
		if s := h.seatWithToken(params.Token); s != nil {
			s.run.hooked = true
			return s.run.follower, nil
		}
		return nil, nil
	})
	if follower != nil {
		follower.Hook(params.Payload)
	}
}
