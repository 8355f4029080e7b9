package session

import (
	"cmp"
	"os"
	"slices"
	"time"

	"go.uber.org/zap"

	"wilco/pty"
	"wilco/server/internal/agent"
	"wilco/server/internal/attach"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/holder"
)

// End carries out [engine.End]. It returns what the session had yet to report, and calls done from another goroutine.
func (set *Set) End(end engine.End, done func(engine.Event)) (events []engine.Event) {
	profile, _ := set.Profiles.Lookup(cmp.Or(end.Pane.Front, end.Pane.Agent))
	place, env, s := agent.Place(end.Pane.Place), orOwn(end.Env), set.sessions[end.Run]
	var hangUp func()
	var follower *agent.Follower
	if s != nil {
		events = s.observe(time.Now())
		if s.front != nil {
			profile, place, env = s.front, s.place, s.subject.Env
		}
		var viewers attach.Ending
		if end.Restart {
			viewers = attach.Ending{Reason: attach.Restarting, Pane: end.Pane.ID}
		}
		if hangUp, follower = s.ender(viewers), s.follower.Load(); follower != nil && place.Job != "" {
			follower.Pin()
		}
	}
	set.work.Go(func() {
		ended := engine.Ended{Pane: end.Pane.ID, JobStopped: true}
		if profile != nil && place.Job != "" {
			if err := profile.StopJob(place, env, end.Pane.Cwd); err != nil {
				set.Log.Warn("an agent's work may still be running", zap.String("pane", end.Pane.Name), zap.Error(err))
				ended.JobStopped = false
			} else if follower != nil {
				follower.JobStopped()
			}
		}
		if s != nil && end.HangUp {
			hangUp()
			<-s.over
		}
		done(ended)
	})
	return events
}

// ender returns a function that ends the run with all that it has started, for another goroutine to call.
func (s *Session) ender(viewers attach.Ending) func() {
	front, subject, program := s.front, s.subject, s.program.PID
	return func() {
		spare := []int{os.Getpid()}
		if front != nil {
			spare = append(spare, sharedBy(front.Jobs(subject), s.holder.Process().PID, program)...)
		}
		s.holder.End(holder.End{Viewers: viewers, Spare: spare})
	}
}

// sharedBy returns the daemons that a run has detached from its terminal, and that these jobs now live in.
func sharedBy(jobs []int, holder, program int) (daemons []int) {
	for _, job := range jobs {
		line := pty.Ancestors(job)
		if at := slices.IndexFunc(line, func(p pty.Process) bool { return p.PID == holder }); at >= 0 {
			if below := slices.DeleteFunc(line[at+1:], func(p pty.Process) bool { return p.Session == program }); len(below) > 0 {
				daemons = append(daemons, below[0].PID)
			}
		}
	}
	return daemons
}

// Forget carries out [engine.Forget].
func (set *Set) Forget(run engine.RunID) {
	s := set.sessions[run]
	s.exited = true
	delete(set.sessions, run)
	end := s.ender(attach.Ending{Reason: attach.Stopped})
	set.work.Go(func() {
		end()
		set.removeFiles(run)
	})
}

// Collect carries out [engine.Collect].
func (set *Set) Collect(run engine.RunID) { set.work.Go(func() { set.removeFiles(run) }) }

func (set *Set) recover(q engine.Recover) []evidence.Fact {
	pane := q.Pane
	if pane.EndedAt.IsZero() {
		holder.EndOrphan(pty.Process{PID: pane.PID, Started: pane.Started})
	}
	profile, ok := set.Profiles.Lookup(cmp.Or(pane.Front, pane.Agent))
	if !ok || pane.Conversation == "" || len(q.IDs) == 0 {
		return nil
	}
	facts, err := profile.Recall(pane.Conversation, agent.Place(pane.Place), orOwn(q.Env), pane.Cwd, q.IDs)
	if err != nil {
		set.Log.Info("no transcript to settle messages from", zap.String("pane", pane.Name), zap.Error(err))
	}
	return facts
}

// orOwn has the server's environment stand in for one that went with an earlier server.
func orOwn(env []string) []string {
	if env == nil {
		return os.Environ()
	}
	return env
}
