package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"wilco/server/lab"
)

// settle lets the work of starting die down.
const settle = 4 * time.Second

func megabytesIn(pid int, name string) float64 {
	return must(strconv.ParseFloat(field(fmt.Sprintf("/proc/%d/status", pid), name+`:\s*(\d+)`), 64)) * 1024 / 1e6
}

// resident returns the megabytes that a host's server has in memory, its code included.
func resident(h host) float64 { return megabytesIn(h.PID(), "VmRSS") }

// private returns the megabytes that each of a window's holders has to itself. Their code is shared with the server.
func private(w window) (each []float64) {
	for _, holder := range w.Holders() {
		each = append(each, megabytesIn(holder.PID, "RssAnon"))
	}
	return each
}

func holderRow(measure string, w window) row {
	most := slices.Max(private(w))
	return row{Measure: measure, Wilco: fmt.Sprintf("%.1f MB", most), Target: "at most 5 MB", Met: most <= 5}
}

// activity returns for how long, and how often, a process's threads have run.
func activity(pid int) (ran time.Duration, runs int) {
	for _, thread := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
		var nanoseconds, waited, slices int
		must(fmt.Sscan(field(thread, `(.*)`), &nanoseconds, &waited, &slices))
		ran, runs = ran+time.Duration(nanoseconds), runs+slices
	}
	return ran, runs
}

func measureIdle(t lab.T) []row {
	const panes, span = 100, 10 * time.Second
	w, x := newWindow(t), newTmux(t)
	for i := range panes {
		name := fmt.Sprint("p", i)
		w.spawn("demo", name, nil)
		x.start(name, "exec "+lab.Binary+" demo-agent")
	}
	w.awaitIdle()
	tmuxPID := x.PID()
	rest(t, settle)

	ourStart, runsBefore := activity(w.PID())
	theirStart, _ := activity(tmuxPID)
	holders := w.Holders()
	holderRuns := func() (sum int) {
		for _, holder := range holders {
			_, runs := activity(holder.PID)
			sum += runs
		}
		return sum
	}
	woken := -holderRuns()
	rest(t, span)
	woken += holderRuns()
	ourEnd, runs := activity(w.PID())
	theirEnd, _ := activity(tmuxPID)
	ours, theirs := 100*float64(ourEnd-ourStart)/float64(span), 100*float64(theirEnd-theirStart)/float64(span)
	return []row{
		{
			Measure: "The server with 100 idle agents, share of a core", Wilco: fmt.Sprintf("%.2f%%, %d wake-ups in 10 s", ours, runs-runsBefore),
			Baseline: fmt.Sprintf("tmux: %.2f%%", theirs), Target: "at most 0.5%", Met: ours <= 0.5,
		},
		memoryRow(50, "The server with 100 idle agents, resident memory", resident(w), resident(x)),
		{Measure: "Their 100 holders, wake-ups in 10 s", Wilco: fmt.Sprint(woken), Target: "none", Met: woken == 0},
		holderRow("The largest of those holders, private memory", w),
	}
}

func measureMemory(t lab.T) []row {
	const panes = 25
	var text strings.Builder
	for line := range 2000 + rows {
		for word := range cols / 10 {
			fmt.Fprintf(&text, "\x1b[3%dm%9d ", (line+word)%8, line)
		}
		text.WriteString("\n")
	}
	script := "cat " + file(t, text.String()) + "; printf ready; exec cat"
	w := newWindow(t)
	var each []float64
	for _, h := range []host{w, newTmux(t)} {
		before := resident(h)
		for i := range panes {
			h.start(fmt.Sprint("p", i), script)
			awaitText(t, h, fmt.Sprint("p", i), "ready")
		}
		rest(t, settle)
		each = append(each, (resident(h)-before)/panes)
	}
	for _, holder := range private(w) {
		each[0] += holder / panes
	}
	return []row{memoryRow(5, "A pane at 200x50 with 2,000 full lines of scrollback, its holder included", each[0], each[1])}
}

// measureTakeUp times a server from its launch to a list of panes in which every agent is idle.
func measureTakeUp(t lab.T) []row {
	const panes, rounds = 100, 11
	full, empty := newWindow(t), newWindow(t)
	for i := range panes {
		full.spawn("demo", fmt.Sprint("p", i), nil, "--turn", "1ms")
	}
	full.awaitIdle()
	for i := range panes {
		full.turn(fmt.Sprint("p", i), "so that it has a transcript")
	}
	start := func(w window) func() time.Duration {
		return func() time.Duration {
			w.Kill()
			rest(t, settle/8)
			return timed(func() {
				w.Start()
				w.awaitIdle()
			})
		}
	}
	taken := inTurns(rounds, start(full), start(empty))
	return []row{atMost(5, "From starting a server to 100 panes taken up", taken[0].median(), "an empty start", taken[1].median())}
}

func memoryRow(limit float64, measure string, ours, tmux float64) row {
	return row{
		Measure: measure, Wilco: fmt.Sprintf("%.1f MB", ours), Baseline: fmt.Sprintf("tmux: %.1f MB", tmux),
		Target: fmt.Sprintf("at most %g MB", limit), Met: ours <= limit,
	}
}
