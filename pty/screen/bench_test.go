package screen

import (
	"bytes"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func cpuTime(tb testing.TB) time.Duration {
	var usage syscall.Rusage
	must(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// buildLog returns lines of uneven length, some of them coloured.
func buildLog(lines int) []byte {
	var log []byte
	for i := range lines {
		log = fmt.Appendf(log, "\x1b[3%dm%6d\x1b[0m %s\r\n", i%8, i, strings.Repeat("compiling ", 1+i*7%18))
	}
	return log
}

// BenchmarkRelay plays the same bytes, in writes of 4 KB, on a screen and on
// @xterm/headless, and reports the CPU time of both.
func BenchmarkRelay(b *testing.B) {
	b.Run("scrolling", func(b *testing.B) { benchmarkRelay(b, 200, 50, buildLog(20_000)) })

	byAgent := map[string][]byte{}
	all := recordings(b)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		agent, _, _ := strings.Cut(name, "-")
		for _, st := range all[name].Steps {
			byAgent[agent] = append(byAgent[agent], st.Write...)
		}
	}
	for _, agent := range slices.Sorted(maps.Keys(byAgent)) {
		b.Run(agent, func(b *testing.B) { benchmarkRelay(b, 100, 30, byAgent[agent]) })
	}
}

func benchmarkRelay(b *testing.B, cols, rows int, output []byte) {
	const megabyte = 1e6
	output = bytes.Repeat(output, 1+8*megabyte/len(output))
	sc := script{Cols: cols, Rows: rows, Scrollback: 2000}
	for chunk := range slices.Chunk(output, 4096) {
		sc.Steps = append(sc.Steps, step{Write: chunk})
	}
	// The best of three, so that its compiler has warmed up.
	x := startXterm(b)
	theirs := min(x.play(sc).CPU, x.play(sc).CPU, x.play(sc).CPU)

	s := New(cols, rows, sc.Scrollback)
	var relayed []byte
	run := func() {
		for _, st := range sc.Steps {
			relayed = s.Relay(relayed[:0], st.Write)
			s.Replies()
		}
	}
	for range 3 {
		run()
	}
	runtime.GC()
	b.ReportAllocs()
	start := cpuTime(b)
	for b.Loop() {
		run()
	}
	ours := (cpuTime(b) - start) / time.Duration(b.N)
	b.ReportMetric(float64(len(output))/megabyte/ours.Seconds(), "MB/cpu-s")
	b.ReportMetric(float64(len(output))/megabyte/theirs.Seconds(), "xterm-MB/cpu-s")
	b.ReportMetric(theirs.Seconds()/ours.Seconds(), "x-xterm")
}

// BenchmarkMemory reports the heap that a 200x50 screen keeps once both its
// buffers and 2,000 lines of history are full to the margin.
func BenchmarkMemory(b *testing.B) {
	var rainbow []byte
	for x := range 200 {
		rainbow = fmt.Appendf(rainbow, "\x1b[38;2;%d;0;0m█", x)
	}
	for _, row := range []struct{ name, text string }{{"plain", strings.Repeat("x", 200)}, {"colour-per-cell", string(rainbow)}} {
		b.Run(row.name, func(b *testing.B) {
			page := strings.Repeat(row.text+"\r\n", 50)
			output := []byte(strings.Repeat(page, 45) + "\x1b[?1049h" + page)
			var kept int64
			for b.Loop() {
				before := liveHeap()
				s := New(200, 50, 2000)
				s.feed(output)
				kept = liveHeap() - before
				runtime.KeepAlive(s)
			}
			b.ReportMetric(float64(kept)/1e6, "MB")
		})
	}
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// BenchmarkAbuse reports how fast the screen gets through its costliest input.
func BenchmarkAbuse(b *testing.B) {
	for _, abuse := range []struct{ name, start, format string }{
		{"endless-string", "\x1b]2;", "%d"},
		{"repeat", "", "x\x1b[9999%db"},
		{"repeat-inserting", "\x1b[4h", "x\x1b[9999%db"},
		{"scroll", "\x1b[41m", "\x1b[9999%dS"},
		{"links", "", "\x1b]8;;%d\ax"},
	} {
		b.Run(abuse.name, func(b *testing.B) {
			s := New(200, 50, 2000)
			s.feed(append(buildLog(2050), abuse.start...))
			var output []byte
			for i := 0; len(output) < 32<<10; i++ {
				output = fmt.Appendf(output, abuse.format, i)
			}
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				s.feed(output)
			}
		})
	}
}

// BenchmarkFullScreen times what a viewer costs by joining and by resizing.
func BenchmarkFullScreen(b *testing.B) {
	s := New(200, 50, 2000)
	s.feed(buildLog(2050))
	b.Run("snapshot", func(b *testing.B) {
		for b.Loop() {
			s.Snapshot(0)
		}
	})
	b.Run("resize", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			s.Resize(120+i%2*80, 50)
		}
	})
}
