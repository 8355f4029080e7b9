package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"wilco/server/lab"
)

// measureScreen reads the screen's own benchmark, which has the driver for @xterm/headless.
func measureScreen(t lab.T) (taken []row) {
	var slowest map[string]float64
	var slowestAgent string
	var allocations float64
	report := lab.Output(t, exec.CommandContext(t.Context(), "go", "test", "-run=^$", "-bench=^BenchmarkRelay$", "-benchtime=5x", "wilco/pty/screen"))
	for line := range strings.Lines(report) {
		name, metrics := parseBenchmark(line)
		allocations += metrics["allocs/op"]
		switch {
		case name == "":
		case name == "scrolling":
			taken = append(taken, screenRow("scrolling text", metrics))
		case slowest == nil || metrics["x-xterm"] < slowest["x-xterm"]:
			slowest, slowestAgent = metrics, name
		}
	}
	if slowest == nil {
		check(errors.New("the screen's benchmark did not run; it needs Node and `npm ci`"))
	}
	return append(taken,
		screenRow(fmt.Sprintf("recordings, the worst of the agents (%s)", slowestAgent), slowest),
		row{Measure: "The screen model's allocations in the steady state, all of those", Wilco: fmt.Sprint(allocations), Target: "none", Met: allocations == 0})
}

func screenRow(input string, metrics map[string]float64) row {
	return atLeast(2.5, "The screen model on "+input, metrics["MB/cpu-s"], "`@xterm/headless`", metrics["xterm-MB/cpu-s"])
}

// parseBenchmark reads "BenchmarkRelay/NAME-2  5  120 ns/op  0 allocs/op". Any other line has no name.
func parseBenchmark(line string) (name string, metrics map[string]float64) {
	result, ok := strings.CutPrefix(line, "BenchmarkRelay/")
	if !ok {
		return "", nil
	}
	fields, metrics := strings.Fields(result), map[string]float64{}
	for i := 2; i+1 < len(fields); i += 2 {
		metrics[fields[i+1]] = must(strconv.ParseFloat(fields[i], 64))
	}
	name, _, _ = strings.Cut(fields[0], "-")
	return name, metrics
}
