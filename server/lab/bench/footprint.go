package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"wilco/server/lab"
)

// resident returns the megabytes that a host's server has in memory, its code included.
func resident(h host) float64 {
	return must(strconv.ParseFloat(field(fmt.Sprintf("/proc/%d/status", h.PID()), `VmRSS:\s*(\d+)`), 64)) * 1024 / 1e6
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
	const panes, settle, span = 100, 4 * time.Second, 10 * time.Second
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
	rest(t, span)
	ourEnd, runs := activity(w.PID())
	theirEnd, _ := activity(tmuxPID)
	ours, theirs := 100*float64(ourEnd-ourStart)/float64(span), 100*float64(theirEnd-theirStart)/float64(span)
	return []row{
		{
			Measure: "The server with 100 idle agents, share of a core", Wilco: fmt.Sprintf("%.2f%%, %d wake-ups in 10 s", ours, runs-runsBefore),
			Baseline: fmt.Sprintf("tmux: %.2f%%", theirs), Target: "at most 0.5%", Met: ours <= 0.5,
		},
		memoryRow(100, "The server with 100 idle agents, resident memory", resident(w), resident(x)),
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
	var each []float64
	for _, h := range []host{newWindow(t), newTmux(t)} {
		before := resident(h)
		for i := range panes {
			h.start(fmt.Sprint("p", i), script)
			awaitText(t, h, fmt.Sprint("p", i), "ready")
		}
		each = append(each, (resident(h)-before)/panes)
	}
	return []row{memoryRow(4, "A pane at 200x50 with 2,000 full lines of scrollback", each[0], each[1])}
}

func memoryRow(limit float64, measure string, ours, tmux float64) row {
	return row{
		Measure: measure, Wilco: fmt.Sprintf("%.1f MB", ours), Baseline: fmt.Sprintf("tmux: %.1f MB", tmux),
		Target: fmt.Sprintf("at most %g MB", limit), Met: ours <= limit,
	}
}
