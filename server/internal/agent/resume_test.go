package agent

import (
	"os"
	"strings"
	"testing"

	"wilco/server/internal/core/evidence"
)

// last finishes a follower, and returns the facts that are left.
func (f followed) last() string {
	var facts []string
	for f.Finish(); len(f.facts) > 0; {
		facts = append(facts, strings.TrimSpace(<-f.facts))
	}
	return strings.Join(facts, ", ")
}

func TestATranscriptThatWasMadeAnewMayHaveLostRecords(t *testing.T) {
	r := newRig(t)
	for id, want := range map[string]string{"kept": "taken another, complete", "deleted": "missed, taken another, complete"} {
		r.add(r.transcript(id), claudeTook("first"))
		f := r.follow("claude", 0, id)
		f.next("conversation "+id, "taken first")
		if id == "deleted" {
			must(t, os.Remove(r.transcript(id)))
		}
		r.add(r.transcript(id), claudeTook("another"))
		same(t, "the end of "+id, f.last(), want)
	}
}

func TestOnlyWhatWasTakenInAnUnseenConversationIsMissed(t *testing.T) {
	r := newRig(t)
	r.add(r.transcript("old"), claudeTook("first"))
	r.add(r.transcript("new"), claudeTook("[Wilco MSG] from: user id: mtaken\nbody\n[Wilco MSG] from: user id: mbeside\nbody"))
	f, caughtUp := followed{t: t, facts: make(chan string, 1000)}, make(chan struct{})
	subject := Subject{Env: []string{"HOME=" + r.home}, Dir: "/my project", Conversation: "old", Since: r.since}
	emit := func(fact evidence.Fact) { f.facts <- string(fact.Kind) + " " + fact.Text }
	past := Past{Expected: []string{"mtaken", "mnever", "mbeside"}}
	f.Follower = r.watcher.Resume(profile(t, "claude"), subject, past, emit, func() { close(caughtUp) })
	<-caughtUp
	same(t, "facts when it has caught up", len(f.facts), 2)
	same(t, "the facts", f.last(), "conversation old, taken first, missed mtaken, missed mbeside, complete")
}
