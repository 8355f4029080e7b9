package main

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"wilco/protocol"
	"wilco/server/internal/wire"
	"wilco/server/lab"
)

// A counter counts the bytes of a stream, as fast as they come.
type counter struct{ atomic.Int64 }

func (c *counter) Write(p []byte) (int, error) {
	c.Add(int64(len(p)))
	return len(p), nil
}

// countEvents subscribes. It decodes nothing, since a subscriber that falls behind is sent less.
func countEvents(w window, into *counter) {
	conn, _, err := wire.Dial(w.T.Context(), w.Socket)
	lab.Must(w.T, err)
	w.T.Cleanup(func() { conn.Close() })
	stream := wire.ClientStream(conn)
	request := func(id int, method string, params any) {
		check(stream.WriteObject(map[string]any{"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
		var answer struct {
			ID    int
			Error any
		}
		for answer.ID != id {
			check(stream.ReadObject(&answer))
		}
		lab.Equal(w.T, "the refusal of "+method, fmt.Sprint(answer.Error), fmt.Sprint(nil))
	}
	request(1, protocol.Initialize.Name, protocol.InitializeParams{ProtocolVersion: protocol.Version, Client: "bench"})
	request(2, protocol.Subscribe.Name, protocol.Empty{})
	go func() { _, _ = io.Copy(into, conn) }()
}

// awaitSilence waits until nothing has been counted for a while.
func awaitSilence(t lab.T, counters ...*counter) {
	for before, now := int64(-1), int64(0); now != before; {
		rest(t, 300*time.Millisecond)
		before, now = now, 0
		for _, c := range counters {
			now += c.Load()
		}
	}
}

func measureBystander(t lab.T) []row {
	const exchanges = 10
	m := newMachine(t)
	api, web, third := window{m.Window("api")}, window{m.Window("web")}, window{m.Window("third")}
	api.quickAgent()
	web.quickAgent()
	api.Sees("web/agent")
	web.Sees("api/agent")
	var bystander, party counter
	countEvents(third, &bystander)
	countEvents(api, &party)
	awaitSilence(t, &bystander, &party)

	bystander.Store(0)
	party.Store(0)
	for i := range exchanges {
		api.turn("web/agent", fmt.Sprint("question ", i))
		web.turn("api/agent", fmt.Sprint("answer ", i))
	}
	awaitSilence(t, &bystander, &party)
	got, theirs := float64(bystander.Load()), float64(party.Load())
	return []row{{
		"Bytes to a third window's subscriber while two exchange 20 messages", showBytes(got),
		"to one of theirs: " + showBytes(theirs), times(got / theirs), "none", got == 0,
	}}
}
