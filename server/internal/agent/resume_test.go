package agent

import (
	"os"
	"testing"

	"wilco/server/internal/core/evidence"
)

// complete finishes a follower, and reports whether it took its transcript for proof of what is not in it.
func (f followed) complete() (complete bool) {
	for f.Finish(); len(f.facts) > 0; {
		complete = <-f.facts == "complete "
	}
	return complete
}

func TestATranscriptThatWasMadeAnewProvesNoAbsence(t *testing.T) {
	r := newRig(t)
	for id, deleted := range map[string]bool{"kept": false, "deleted": true} {
		r.add(r.transcript(id), claudeTook("first"))
		f := r.follow("claude", 0, id)
		f.next("conversation "+id, "taken first")
		if deleted {
			must(t, os.Remove(r.transcript(id)))
		}
		r.add(r.transcript(id), claudeTook("another"))
		same(t, "the end of "+id+" is complete", f.complete(), !deleted)
	}
}

func TestAnAgentThatMovedOnUnseenProvesNoAbsenceEither(t *testing.T) {
	r := newRig(t)
	r.add(r.transcript("old"), claudeTook("first"))
	r.add(r.transcript("new"), claudeTook("[Wilco MSG] from: user id: mtaken\nbody"))
	for id, proven := range map[string]bool{"mtaken": false, "mnever": true} {
		f, caughtUp := followed{t: t, facts: make(chan string, 1000)}, make(chan struct{})
		subject := Subject{Env: []string{"HOME=" + r.home}, Dir: "/my project", Conversation: "old", Since: r.since}
		emit := func(fact evidence.Fact) { f.facts <- string(fact.Kind) + " " + fact.Text }
		f.Follower = r.watcher.Resume(profile(t, "claude"), subject, Past{Expected: []string{id}}, emit, func() { close(caughtUp) })
		<-caughtUp
		same(t, "facts when it has caught up", len(f.facts), 2)
		same(t, "the absence of "+id+" is proven", f.complete(), proven)
	}
}
