package main

import (
	"fmt"
	"time"

	"wilco/protocol"
	"wilco/server/internal/demo"
	"wilco/server/internal/store"
)

func measureStored(r *rig) (taken []row) {
	windows := []*window{r.windowWith(100_000), r.windowWith(1000)}
	compare := func(what string, rounds int, once func(*window) time.Duration) {
		times := inTurns(rounds, func() time.Duration { return once(windows[0]) }, func() time.Duration { return once(windows[1]) })
		taken = append(taken, atMost(1.5, what+" with 100,000 stored messages", times[0].median(), "with 1,000", times[1].median()))
	}
	compare("Start-up", 11, func(w *window) time.Duration {
		w.stop()
		return timed(w.boot)
	})
	compare("`wilco messages`", 21, func(w *window) time.Duration { return timed(func() { w.wilco("messages") }) })
	for _, w := range windows {
		w.quickAgent()
	}
	compare("`wilco send`", 41, func(w *window) time.Duration {
		defer w.awaitIdle()
		return timed(func() { w.wilco("send", "--force", "agent", "a message") })
	})
	return taken
}

// quickAgent starts a demo agent, called "agent", whose turns take no time to speak of.
func (w *window) quickAgent() {
	w.spawn("demo", "agent", append(w.env(), demo.EnvDir+"="+w.dir), "--turn", "15ms")
	w.awaitIdle()
}

// turn sends to the quick agent, and waits for it to finish.
func (w *window) turn(body string) protocol.Message {
	sent := call(w, protocol.MessageSend, protocol.SendParams{To: "agent", Body: body})
	return call(w, protocol.MessageWait, protocol.WaitParams{ID: sent.ID, Until: protocol.UntilEnded}).Message
}

// windowWith fills a window's database with copies of a message that really went through.
func (r *rig) windowWith(messages int) *window {
	w := r.window("", nil)
	w.quickAgent()
	id := w.turn(buildLog(500)).ID
	w.end("agent")
	w.stop()

	db := must(store.Open(w.Database()))
	model := must(db.Message(id))
	var batch store.Batch
	for i := 1; i < messages; i++ {
		msg := *model
		msg.ID, msg.Seq, msg.Open = fmt.Sprintf("c%05x", i), model.Seq+int64(i), false
		batch.Messages = append(batch.Messages, &msg)
	}
	check(db.Write(batch))
	check(db.Close())
	w.boot()
	return w
}
