package main

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"wilco/protocol"
	"wilco/server/internal/client"
	"wilco/server/internal/demo"
	"wilco/server/lab"
)

// measureEvidence times the start and the end of each turn, from the demo agent's
// own stamp on its record to the event's arrival at a subscriber.
func measureEvidence(t lab.T) []row {
	const turns, limit = 200, 20 * time.Millisecond
	type milestone struct {
		id   string
		kind demo.RecordType
	}
	var arrivals sync.Map
	w := window{newMachine(t).Window("project")}
	subscriber := must(w.Connect(func(event protocol.Event) {
		now, msg := time.Now(), event.Message
		if msg != nil && msg.Delivery != nil && msg.Delivery.State == protocol.ReceivedAndStarted {
			arrivals.LoadOrStore(milestone{msg.ID, demo.Prompted}, now)
		}
		if msg != nil && msg.Turn != nil {
			arrivals.LoadOrStore(milestone{msg.ID, demo.Ended}, now)
		}
	}))
	t.Cleanup(subscriber.Close)
	must(client.Call(t.Context(), subscriber, protocol.Subscribe, protocol.Empty{}))
	agent := w.quickAgent()
	var ids []string
	for i := range turns {
		ids = append(ids, w.turn(agent.Name, fmt.Sprint("message ", i)).ID)
	}

	var delays samples
	for _, record := range agent.Records() {
		if record.Type == demo.Prompted || record.Type == demo.Ended {
			var arrived any
			lab.Eventually(t, "the event", func() (ok bool) {
				arrived, ok = arrivals.Load(milestone{ids[len(delays)/2], record.Type})
				return ok
			})
			delays = append(delays, arrived.(time.Time).Sub(record.At))
		}
	}
	if len(delays) != 2*turns {
		check(errors.New("the transcript does not have every turn"))
	}
	p99 := delays.percentile(99)
	return []row{{
		Measure: "Evidence to a subscriber's event, p99", Wilco: fmt.Sprintf("%s (median %s)", show(p99), show(delays.median())),
		Target: "at most 20 ms", Met: p99 <= limit,
	}}
}
