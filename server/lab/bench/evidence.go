package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"wilco/protocol"
	"wilco/server/internal/demo"
)

// measureEvidence times the start and the end of each turn, from the demo agent's
// own stamp on its record to the event's arrival at a subscriber.
func measureEvidence(r *rig) []row {
	const turns, limit = 200, 20 * time.Millisecond
	type milestone struct {
		id   string
		kind demo.RecordType
	}
	var arrivals sync.Map
	w := r.window("", func(event protocol.Event) {
		now, msg := time.Now(), event.Message
		if msg != nil && msg.Delivery != nil && msg.Delivery.State == protocol.ReceivedAndStarted {
			arrivals.LoadOrStore(milestone{msg.ID, demo.Prompted}, now)
		}
		if msg != nil && msg.Turn != nil {
			arrivals.LoadOrStore(milestone{msg.ID, demo.Ended}, now)
		}
	})
	w.quickAgent()
	var ids []string
	for i := range turns {
		ids = append(ids, w.turn(fmt.Sprint("message ", i)).ID)
	}

	var delays samples
	transcripts := must(filepath.Glob(filepath.Join(r.dir, "*.jsonl")))
	for _, record := range must(demo.ReadTranscript(transcripts[0])) {
		if record.Type == demo.Prompted || record.Type == demo.Ended {
			var arrived any
			r.until(func() (ok bool) {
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
