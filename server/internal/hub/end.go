package hub

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"wilco/protocol"
	"wilco/server/internal/agent"
	"wilco/server/internal/store"
)

// PaneClose ends a pane's agent, and returns when it has ended. A draft is kept under the pane's name.
func (h *Hub) PaneClose(ctx context.Context, _ Caller, params protocol.CloseParams) (protocol.CloseResult, error) {
	var result protocol.CloseResult
	s, err := withSeat(ctx, h, params.Pane, func(now time.Time, s *seat) (*seat, error) {
		if result.Pane = s.Name; params.IfIdle && !disposable(h.describePane(s)) {
			return nil, nil
		}
		return s, h.beginEnd(now, s)
	})
	if s == nil || err != nil {
		return result, err
	}
	h.end(s, os.Environ())
	return ask(context.WithoutCancel(ctx), h, func(now time.Time) (protocol.CloseResult, error) {
		s.ending = false
		batch, record := store.Batch{RemovedPanes: []string{s.ID}}, *s.Pane
		if record.Closed = true; record.Draft != "" {
			batch.Panes = []*store.Pane{&record}
		}
		if err := h.write(batch); err != nil {
			return result, err
		}
		h.closed = append(batch.Panes, h.closed...)
		h.queue.Removed(now, s.Name)
		_ = h.advance()
		h.unlist(s)
		result.Closed, result.SavedDraft = true, record.Draft != ""
		return result, nil
	})
}

// PaneRestart starts a pane's agent again in the same conversation, ending it first if it runs.
func (h *Hub) PaneRestart(ctx context.Context, _ Caller, params protocol.RestartParams) (protocol.Pane, error) {
	terminal := params.Terminal
	s, err := withSeat(ctx, h, params.Pane, func(now time.Time, s *seat) (*seat, error) {
		if s.run != nil {
			terminal.Env = s.run.around.Env
		}
		if err := h.checkTerminal(s.Cwd, terminal); err != nil {
			return nil, err
		}
		if err := h.checkResume(s, terminal.Env); err != nil {
			return nil, err
		}
		return s, h.beginEnd(now, s)
	})
	if err != nil {
		return protocol.Pane{}, err
	}
	h.end(s, terminal.Env)
	return ask(context.WithoutCancel(ctx), h, func(now time.Time) (protocol.Pane, error) {
		if s.ending = false; s.lost() {
			h.settle(now, s, terminal.Env)
		}
		if err := h.start(now, s, terminal, store.Batch{}); err != nil {
			return protocol.Pane{}, err
		}
		return h.paneChanged(s), nil
	})
}

func (h *Hub) checkResume(s *seat, env []string) error {
	profile, err := h.profileFor(s.Agent)
	if err != nil || s.Front != "" {
		return err
	}
	if err := profile.CheckResume(s.Conversation, s.Place, env, s.Cwd); err != nil {
		return protocol.Errorf(protocol.CodeSpawnFailed,
			"%s was left as it is, because %v. Bring that back or restart from a terminal that has its variables; to start afresh, close the pane.", s.Name, err)
	}
	return nil
}

// beginEnd claims a pane for a close or a restart, and stops messages from going in.
func (h *Hub) beginEnd(now time.Time, s *seat) error {
	switch {
	case s.ending:
		return protocol.Errorf(protocol.CodeWrongState, "%s is being restarted or closed by someone else.", s.Name)
	case h.fault != nil:
		return protocol.Errorf(protocol.CodeStorage, "%s was left as it is, because %v.", s.Name, h.fault)
	}
	s.ending = true
	h.queue.Ending(now, s.Name)
	return nil
}

// end saves a pane's drafts, ends its work, and waits until the queue knows. Env serves if the pane's own is gone.
func (h *Hub) end(s *seat, env []string) {
	if r := h.windDown(s, env); r != nil {
		r.term.Close()
		<-r.over
	}
}

// windDown does what has to come before the hang-up. It returns the pane's run, if it has one.
func (h *Hub) windDown(s *seat, env []string) (r *run) {
	h.rescueDrafts(s.ID)
	h.tell(func(time.Time) { r = s.run })
	if r != nil {
		select {
		case <-r.written:
		case <-r.over:
		case <-time.After(rescueTime): // The program in front may have changed meanwhile.
		}
	}
	var profile *agent.Profile
	var record store.Pane
	h.tell(func(now time.Time) {
		if s.running() {
			h.listen(now, s)
		}
		if r != nil {
			env = r.subject.Env
		}
		profile, _ = h.profiles.Lookup(cmp.Or(s.Front, s.Agent))
		record = *s.Pane
	})
	if profile == nil || record.Place.Job == "" {
		return r
	}
	if err := profile.StopJob(record.Place, env, record.Cwd); err != nil {
		h.log.Warn("an agent's work may still be running", zap.String("pane", record.Name), zap.Error(err))
		return r
	}
	h.tell(func(time.Time) {
		s.Place.Job = ""
		h.keep(s)
		if r != nil {
			r.follower.JobStopped()
		}
	})
	return r
}

// windDownAll is for a server that is stopping.
func (h *Hub) windDownAll() {
	var running []*seat
	h.tell(func(now time.Time) {
		for _, s := range h.seats {
			if s.running() {
				h.queue.Ending(now, s.Name)
				running = append(running, s)
			}
		}
	})
	var all sync.WaitGroup
	for _, s := range running {
		all.Go(func() { h.windDown(s, nil) })
	}
	all.Wait()
	h.tell(func(time.Time) { _ = h.advance() })
}

// disposable reports a pane whose closing would cut nothing short and lose nothing.
func disposable(p protocol.Pane) bool {
	atRest := p.Activity == protocol.ActivityIdle || p.Activity == protocol.ActivityExited && !p.Lost
	return atRest && !p.Draft && !p.SavedDraft && p.Waiting == 0
}

// unlist forgets a pane whose record has been removed from the store.
func (h *Hub) unlist(s *seat) {
	h.seats = slices.DeleteFunc(h.seats, func(other *seat) bool { return other == s })
	h.unsaved.Panes = slices.DeleteFunc(h.unsaved.Panes, func(record *store.Pane) bool { return record == s.Pane })
	s.run = nil
	h.publish(protocol.Event{PaneRemoved: s.ID})
}
