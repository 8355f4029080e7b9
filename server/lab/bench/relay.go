package main

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
)

// measureRelay sends from one window to a demo agent in another, and to one on another machine.
func measureRelay(t lab.T) []row {
	const rounds = 300
	settings := lab.Settings{"holds.settling": "0s", "guards.rate_messages": 1 << 20, "guards.rate_machine": 1 << 20}
	relay := lab.NewRelay(t, 0)
	laptop, tower := relay.Join(newMachine(t, settings), "laptop"), relay.Join(newMachine(t, settings), "tower")
	from, near, far := window{laptop.Window("web")}, window{laptop.Window("api")}, window{tower.Window("api")}
	near.quickAgent()
	far.quickAgent()
	from.Sees("api/agent")
	from.Sees("tower:api/agent")

	sent, receipts := 0, map[string]time.Duration{}
	contender := func(to string, send func(to, body string) protocol.Message) func() time.Duration {
		return func() time.Duration {
			sent++
			began := time.Now()
			m := send(to, fmt.Sprint("message ", sent))
			evidence := from.awaitEnd(m).Delivery.Evidence
			near.awaitIdle()
			far.awaitIdle()
			rest(t, 20*time.Millisecond) // for the last acknowledgement
			return evidence[slices.IndexFunc(evidence, func(e protocol.Evidence) bool { return e.Source == protocol.SourceTranscript })].At.Sub(began)
		}
	}
	command := func(to, body string) (m protocol.Message) {
		receipts[to] += timed(func() { m = from.Send(to, body) }) / rounds
		return m
	}
	const there, here, baseline = "tower:api/agent", "api/agent", "to another window"
	taken := inTurns(rounds, contender(there, command), contender(here, command), contender(there, from.send), contender(here, from.send))
	return []row{
		atMost(1.25, "`wilco send` through a relay on loopback, to the agent's record of the prompt, median", taken[0].median(), baseline, taken[1].median()),
		atMost(1.25, "The same by `message/send` on an open connection", taken[2].median(), baseline, taken[3].median()),
		atMost(1.25, "That `wilco send` until it has printed its receipt, mean", receipts[there], baseline, receipts[here]),
	}
}

// measureFleet counts all that a relay reads and writes for idle servers, each on a machine of its own.
func measureFleet(t lab.T) []row {
	// The heartbeat is a tenth of the default, so that the span takes in two whole rounds of a hundred servers' lists.
	const few, many, panes, heartbeat, beats = 10, 100, 10, 3 * time.Second, 20
	relay := lab.NewRelay(t, 0)
	var windows []window
	traffic := func(watching bool) float64 {
		for _, w := range windows {
			lab.Call(w.Window, protocol.WindowWatch, protocol.WatchParams{Peers: watching})
		}
		rest(t, beats/2*heartbeat)
		before := bytesThrough(relay.PID())
		rest(t, beats*heartbeat)
		return (bytesThrough(relay.PID()) - before) / float64(len(windows)*beats)
	}
	grow := func(servers int) (idle, watched float64) {
		for len(windows) < servers {
			w := window{relay.Join(newMachine(t, lab.Settings{"link.heartbeat": heartbeat.String()}), fmt.Sprint("machine-", len(windows))).Window("project")}
			for i := range panes {
				w.start(fmt.Sprint("agent-", i), "exec cat")
			}
			windows = append(windows, w)
		}
		watched, idle = traffic(true), traffic(false)
		present := 0
		for _, peer := range lab.Call(windows[0].Window, protocol.WindowGet, protocol.Empty{}).Peers {
			if peer.LastSeen.IsZero() {
				present += len(peer.Panes)
			}
		}
		lab.Equal(t, "the panes that one server knows to be there", present, (servers-1)*panes)
		return idle, watched
	}
	idleFew, watchedFew := grow(few)
	idleMany, watchedMany := grow(many)
	watched := amountAtMost(0, "The same with the Agents view open in every window", watchedMany, "10 servers", watchedFew, showBytes)
	watched.Target = ""
	return []row{amountAtMost(many/few, "Idle relay traffic for each of 100 servers with 10 panes, in one heartbeat", idleMany, "10 servers", idleFew, showBytes), watched}
}

func bytesThrough(pid int) (total float64) {
	for _, name := range []string{"rchar", "wchar"} {
		total += must(strconv.ParseFloat(field(fmt.Sprintf("/proc/%d/io", pid), name+`:\s*(\d+)`), 64))
	}
	return total
}
