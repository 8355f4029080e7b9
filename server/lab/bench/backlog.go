package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
)

const longBacklog, shortBacklog = 100, 10

// A backlog is a place where messages pile up.
type backlog struct {
	name string
	// remote has the messages come from another window.
	remote bool
	// hold stops the agent from taking messages, until release is called.
	hold func(*lab.Agent) (release func())
	// longKiB is the size of a long body.
	longKiB int
}

var backlogs = []backlog{
	{"in Wilco's queue", false, pause, 128},
	{"in the agent's queue", false, occupy, 8}, // The demo agent draws its queue, and cannot keep up with more.
	{"from another window", true, pause, 128},
}

func pause(a *lab.Agent) (release func()) {
	lab.Call(a.Window, protocol.WindowPause, protocol.Empty{})
	return func() { lab.Call(a.Window, protocol.WindowResume, protocol.Empty{}) }
}

// occupy gives the agent a turn that lasts until the person interrupts it.
func occupy(a *lab.Agent) (release func()) {
	a.Starts(a.Send("Take 60m."))
	a.Attach()
	return func() { a.Press(lab.Esc) }
}

// costs are in the order of costNames.
type costs [4]float64

var costNames = [...]string{"the server's CPU time", "bytes written to disk", "bytes to a subscriber", "output of `messages --follow`"}

func measureBacklog(t lab.T) (taken []row) {
	for _, b := range backlogs {
		for _, body := range []struct {
			name string
			size int
		}{{"short", 40}, {fmt.Sprint(b.longKiB, " KiB"), b.longKiB << 10}} {
			long, short := b.drain(t, longBacklog, body.size), b.drain(t, shortBacklog, body.size)
			for i, cost := range costNames {
				format := showBytes
				if i == 0 {
					format = func(nanoseconds float64) string { return show(time.Duration(nanoseconds)) }
				}
				measure := fmt.Sprintf("A backlog of 100 %s messages %s, for each: %s", body.name, b.name, cost)
				taken = append(taken, amountAtMost(1.5, measure, long[i], "of 10", short[i], format))
			}
		}
	}
	return taken
}

// drain returns what each message costs from the release of the backlog to the end of its last turn.
func (b backlog) drain(t lab.T, messages, size int) (each costs) {
	check(lab.Attempt(t.Context(), func(t lab.T) {
		m := newMachine(t, lab.Settings{"limits.pending_per_target": 2 * longBacklog})
		windows := []window{{m.Window("web")}}
		// A demo agent that shows long prompts takes seconds to draw them.
		agent, sender, to := windows[0].Spawn("demo", "agent", "--turn", "15ms", "--terse"), windows[0], "agent"
		if b.remote {
			sender, to = window{m.Window("api")}, "web/agent"
			windows = append(windows, sender)
			sender.Sees(to)
		}
		release := b.hold(agent)
		var sent []protocol.Message
		for i := range messages {
			sent = append(sent, sender.send(to, fmt.Sprintf("%-3d %s", i, strings.Repeat("some words on a line of a log, of the usual length\n", size/50+1))[:size]))
		}
		agent.Until("to have the whole backlog", func(p protocol.Pane) bool {
			return p.Waiting == messages || p.Delivery.QueueDepth != nil && *p.Delivery.QueueDepth == messages
		})

		var events, followed counter
		countEvents(sender, &events)
		follow := sender.CommandContext(t.Context(), "messages", "--follow")
		follow.Stdout = &followed
		check(follow.Start())
		t.Cleanup(func() { _, _ = follow.Process.Kill(), follow.Wait() })
		lab.Eventually(t, "the first output of --follow", func() bool { return followed.Load() > 0 })
		soFar := func() costs {
			awaitSilence(t, &events, &followed)
			total := costs{2: float64(events.Load()), 3: float64(followed.Load())}
			for _, w := range windows {
				ran, _ := activity(w.PID())
				total[0] += float64(ran)
				total[1] += must(strconv.ParseFloat(field(fmt.Sprintf("/proc/%d/io", w.PID()), `\nwrite_bytes: (\d+)`), 64))
			}
			return total
		}

		before := soFar()
		release()
		for _, message := range sent {
			sender.awaitEnd(message)
		}
		for i, after := range soFar() {
			if each[i] = (after - before[i]) / float64(messages); each[i] == 0 {
				t.Fatalf("nothing was counted of %s; for the disk, TMPDIR must not be in memory", costNames[i])
			}
		}
	}))
	return each
}
