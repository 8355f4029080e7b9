package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"wilco/server/lab"
)

// A terminal is the person's. It reads as fast as it can, and draws nothing.
type terminal struct {
	*lab.Terminal
	buf [32 << 10]byte
}

// newTerminal runs a program, and waits for it to print "ready".
func newTerminal(t lab.T, cmd *exec.Cmd) *terminal {
	term := &terminal{Terminal: lab.StartTerminal(t, cmd, cols, rows)}
	context.AfterFunc(t.Context(), func() { term.TTY.Close() })
	term.exchange("", "ready")
	return term
}

// exchange types input, and returns how long it took for answer to come.
func (t *terminal) exchange(input, answer string) time.Duration {
	began := time.Now()
	t.Press(input)
	for kept := 0; ; {
		seen := t.buf[:kept+must(t.TTY.Read(t.buf[kept:]))]
		if bytes.Contains(seen, []byte(answer)) {
			return time.Since(began)
		}
		kept = copy(t.buf[:], seen[max(len(seen)-len(answer), 0):])
	}
}

// buildLog returns lines of uneven length, each with a little colour.
func buildLog(size int) string {
	var log strings.Builder
	for i := 0; log.Len() < size; i++ {
		fmt.Fprintf(&log, "\x1b[3%dm%6d\x1b[0m %s\n", i%8, i, strings.Repeat("compiling ", 1+i*7%18))
	}
	return log.String()
}

func measureEcho(t lab.T) []row { return echo(t, "Key echo through `attach`", false, false) }

func measureFlood(t lab.T) []row { return echo(t, "Key echo while another pane floods", true, false) }

func measureWatchedFlood(t lab.T) []row {
	return echo(t, "Key echo while another pane floods its viewer", true, true)
}

func echo(t lab.T, name string, flooded, watched bool) []row {
	const rounds, keysInARound, betweenKeys = 10, 100, 4 * time.Millisecond
	flood := "while cat " + file(t, buildLog(5e6)) + "; do :; done"
	hosts := []host{newWindow(t), newTmux(t)}
	var terminals []*terminal
	for _, h := range hosts {
		h.start("echo", "stty raw -echo; printf ready; exec cat")
		terminals = append(terminals, newTerminal(t, h.viewer("echo")))
	}

	echoes := make([]samples, len(hosts))
	for range rounds {
		for i, h := range hosts {
			if flooded {
				h.start("flood", flood)
				awaitText(t, h, "flood", "compiling")
			}
			if watched {
				viewer := lab.StartTerminal(t, h.viewer("flood"), cols, rows)
				must(viewer.TTY.Read(make([]byte, 1)))
				go func() { _, _ = io.Copy(io.Discard, viewer.TTY) }()
			}
			for n := range keysInARound {
				rest(t, betweenKeys)
				key := string("~^"[n%2]) // two in turn, so that a redraw is not taken for the echo
				echoes[i] = append(echoes[i], terminals[i].exchange(key, key))
			}
			if flooded {
				h.end("flood")
			}
		}
	}
	return []row{
		atMost(1, name+", median", echoes[0].median(), "tmux", echoes[1].median()),
		atMost(1, name+", p99", echoes[0].percentile(99), "tmux", echoes[1].percentile(99)),
	}
}

// measureUnwatched keeps the flood honest: a host could win that by holding the program back.
func measureUnwatched(t lab.T) []row {
	const rounds, megabytes = 3, 30
	log := file(t, buildLog(megabytes*1e6))
	var contenders []func() time.Duration
	for _, h := range []host{newWindow(t), newTmux(t)} {
		contenders = append(contenders, func() time.Duration {
			done, began := scratch(t), time.Now()
			h.start("unwatched", "cat "+log+"; : >"+done+"; exec cat")
			defer h.end("unwatched")
			lab.Eventually(t, "the end of the output", func() bool { return lab.Exists(done) })
			return time.Since(began)
		})
	}
	speeds := speedsInTurns(rounds, megabytes, contenders...)
	return []row{atLeast(1, "Output of a pane with no viewer", speeds[0], "tmux", speeds[1])}
}

func measureOutput(t lab.T) []row {
	// A round ends with a byte that the last did not, since a redraw can split a longer mark.
	const marks = "~^&|_"
	const rounds, megabytes = 15, 20
	script := `stty -echo; printf ready; while read mark; do cat ` + file(t, buildLog(megabytes*1e6)) + `; echo "$mark"; done`
	terminals := []*terminal{newTerminal(t, exec.Command("sh", "-c", script))}
	for _, h := range []host{newWindow(t), newTmux(t)} {
		h.start("output", script)
		terminals = append(terminals, newTerminal(t, h.viewer("output")))
	}
	var contenders []func() time.Duration
	for _, term := range terminals {
		round := 0
		contenders = append(contenders, func() time.Duration {
			mark := string(marks[round%len(marks)])
			round++
			return term.exchange(mark+"\r", mark)
		})
	}
	speeds := speedsInTurns(rounds, megabytes, contenders...)
	result := atLeast(1.5, "300 MB of output through `attach`", speeds[1], "tmux", speeds[2])
	result.Baseline += fmt.Sprintf("; a bare PTY: %.0f MB/s", speeds[0])
	return []row{result}
}

// speedsInTurns returns the MB/s of contenders that each move megabytes in a round.
func speedsInTurns(rounds, megabytes int, contenders ...func() time.Duration) (speeds []float64) {
	for _, taken := range inTurns(rounds, contenders...) {
		var total time.Duration
		for _, took := range taken {
			total += took
		}
		speeds = append(speeds, float64(rounds*megabytes)/total.Seconds())
	}
	return speeds
}
