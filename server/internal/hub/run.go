package hub

import (
	"cmp"
	"context"
	"os"
	"reflect"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/classify"
	"wilco/server/internal/pane"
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
	around  protocol.Terminal // as it was asked for, for a restart and for the panes that this one starts
	profile *agent.Profile
	// private is the folder of its own files.
	private string
	heard   chan struct{}
	// written is signalled once it may be ended with nothing lost from its transcript.
	written chan struct{}
	// over is closed once its end is known to the queue.
	over chan struct{}

	reader agent.Reader
	search jobSearch
	// lookDue is the time of a look that has been asked for.
	lookDue time.Time
	inFront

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

func (r *run) answer(err error) {
	if r.asker != nil {
		r.asker <- err
		r.asker = nil
	}
}

// tend brings a run's changes to the loop, until its program has ended.
func (h *Hub) tend(s *seat, r *run) {
	defer close(r.over)
	defer os.RemoveAll(r.private)
	var rested time.Time
	took := make(chan time.Duration, 1)
	for ended := false; !ended; {
		select {
		case <-r.term.Changed():
		case <-r.heard:
		case <-r.term.Done():
			ended = true
			h.finish(r)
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

// finish reads what an agent that has ended wrote last, so that its end is reported with its reply.
func (h *Hub) finish(r *run) {
	follower, err := ask(context.Background(), h, func(time.Time) (*agent.Follower, error) { return r.follower, nil })
	if err == nil {
		follower.Finish()
	}
}

func (h *Hub) catchUp(now time.Time, s *seat, r *run, ended bool) {
	if s.run != r || !s.running() {
		return
	}
	if !ended || !r.profile.Traits().Shell { // Whatever was in front in a shell has ended with it.
		h.look(now, s)
	}
	h.listen(now, s)
	if ended {
		h.exited(now, s)
	}
}

// listen passes on what the agent has written down since the last time.
func (h *Hub) listen(now time.Time, s *seat) {
	facts := s.run.facts.take()
	conversation, place, learnt := s.Conversation, s.Place, s.run.follower.Place()
	for _, fact := range facts {
		s.run.recorded = s.run.recorded || fact.Source == protocol.SourceTranscript
		if fact.Kind == classify.Conversation && fact.Text != conversation {
			conversation, place.Transcript = fact.Text, ""
		}
	}
	place.Transcript, place.Folder, place.Job = cmp.Or(learnt.Transcript, place.Transcript), cmp.Or(learnt.Folder, place.Folder), learnt.Job
	if conversation != s.Conversation || !reflect.DeepEqual(place, s.Place) {
		s.Conversation, s.Place = conversation, place
		h.keep(s)
	}
	if len(facts) > 0 {
		h.queue.Hear(now, s.Name, h.clip(facts)...)
	}
}

// clip keeps replies, which are stored and sent to clients, to the size of a body.
func (h *Hub) clip(facts []classify.Fact) []classify.Fact {
	limit := h.Settings().Limits.BodyBytes
	for i, fact := range facts {
		if (fact.Kind == classify.Replied || fact.Kind == classify.Failed || fact.Kind == classify.TurnEnded) && len(fact.Text) > limit {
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
