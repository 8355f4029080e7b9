package attach

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"wilco/pty"
)

// eachRoute runs script behind attach, behind tmux and with nothing between, and
// gives measure the outer terminal once the script has printed "ready".
func eachRoute(b *testing.B, script string, measure func(*testing.B, *outer)) {
	for _, route := range []string{"attach", "tmux", "direct"} {
		b.Run(route, func(b *testing.B) {
			argv := []string{"sh", "-c", script}
			switch route {
			case "attach":
				s := serve(b, script)
				s.person.Detach()
				argv = s.client("agent", "")
			case "tmux":
				tmux, err := exec.LookPath("tmux")
				if err != nil {
					b.Skip("tmux is not installed")
				}
				socket := filepath.Join(b.TempDir(), "s")
				defer func() { _ = exec.Command(tmux, "-S", socket, "kill-server").Run() }()
				argv = append([]string{tmux, "-S", socket, "-f", os.DevNull, "new-session"}, argv...)
			}
			term, err := pty.Start(pty.Command{Argv: argv, Env: []string{"PATH=/usr/bin:/bin", "TERM=xterm-256color"}, Cols: 200, Rows: 50})
			if err != nil {
				b.Fatal(err)
			}
			defer term.Hangup()
			defer term.Close()
			o := &outer{Terminal: term, b: b}
			o.readUntil("ready")
			measure(b, o)
		})
	}
}

// outer is a terminal that reads as fast as it can, and draws nothing.
type outer struct {
	*pty.Terminal
	b   *testing.B
	buf [32 << 10]byte
}

func (o *outer) readUntil(marker string) {
	for kept := 0; ; {
		n, err := o.Read(o.buf[kept:])
		if err != nil {
			o.b.Fatal(err)
		}
		seen := o.buf[:kept+n]
		if bytes.Contains(seen, []byte(marker)) {
			return
		}
		kept = copy(o.buf[:], seen[max(len(seen)-len(marker), 0):])
	}
}

func BenchmarkEcho(b *testing.B) {
	eachRoute(b, "stty raw -echo; printf ready; exec cat", func(b *testing.B, o *outer) {
		var times []time.Duration
		for b.Loop() {
			// Two keys in turn, so that a redraw is not taken for the echo.
			key := []string{"~", "^"}[len(times)%2]
			sent := time.Now()
			o.TryWrite([]byte(key))
			o.readUntil(key)
			times = append(times, time.Since(sent))
		}
		slices.Sort(times)
		b.ReportMetric(float64(times[len(times)/2].Microseconds()), "median-µs")
		b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
	})
}

func BenchmarkOutput(b *testing.B) {
	text := strings.Repeat(strings.Repeat("some output ", 8)+"...\n", 200_000)
	file := filepath.Join(b.TempDir(), "text")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		b.Fatal(err)
	}
	eachRoute(b, `printf ready; while read mark; do cat '`+file+`'; echo "end$mark"; done`, func(b *testing.B, o *outer) {
		b.SetBytes(int64(len(text)))
		for i := 0; b.Loop(); i++ {
			mark := string(rune('A' + i%26))
			o.TryWrite([]byte(mark + "\r"))
			o.readUntil("end" + mark)
		}
	})
}
