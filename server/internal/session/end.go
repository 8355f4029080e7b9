package session

import (
	"cmp"
	"os"
	"time"

	"go.uber.org/zap"

	"wilco/pty"
	"wilco/server/internal/agent"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
)

// End carries out [engine.End]. It returns what the session had yet to report, and calls done from another goroutine.
func (set *Set) End(end engine.End, done func(engine.Event)) (events []engine.Event) {
	profile, _ := set.Profiles.Lookup(cmp.Or(end.Pane.Front, end.Pane.Agent))
	place, env, s := agent.Place(end.Pane.Place), orOwn(end.Env), set.sessions[end.Run]
	if s != nil {
		events = s.observe(time.Now())
		profile, place, env = s.front, s.place, s.subject.Env
	}
	set.work.Go(func() {
		ended := engine.Ended{Pane: end.Pane.ID, JobStopped: true}
		if profile != nil && place.Job != "" {
			if err := profile.StopJob(place, env, end.Pane.Cwd); err != nil {
				set.Log.Warn("an agent's work may still be running", zap.String("pane", end.Pane.Name), zap.Error(err))
				ended.JobStopped = false
			} else if s != nil {
				s.follower.Load().JobStopped()
			}
		}
		if s != nil && end.HangUp {
			s.term.Close()
			<-s.over
		}
		done(ended)
	})
	return events
}

func (set *Set) recover(q engine.Recover) []evidence.Fact {
	pane := q.Pane
	if pane.PID != 0 && pane.EndedAt.IsZero() {
		if err := pty.EndOrphan(pane.PID, pane.Started); err != nil {
			set.Log.Warn("cannot end an agent that was left behind", zap.String("pane", pane.Name), zap.Error(err))
		}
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
