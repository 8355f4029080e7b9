package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The table stands between these comments on this page.
const (
	page             = "docs/performance.md"
	opening, closing = "<!-- bench -->\n", "<!-- /bench -->\n"
)

// A row is one line of the table.
type row struct {
	Measure, Wilco, Baseline, Ratio, Target string
	Met                                     bool
}

// atMost compares two times, of which ours may be limit times the baseline's.
func atMost(limit float64, measure string, ours time.Duration, baseline string, theirs time.Duration) row {
	return amountAtMost(limit, measure, ours, baseline, theirs, show)
}

func amountAtMost[V time.Duration | float64](limit float64, measure string, ours V, baseline string, theirs V, show func(V) string) row {
	ratio := float64(ours) / float64(theirs)
	return row{measure, show(ours), baseline + ": " + show(theirs), times(ratio), fmt.Sprintf("at most %gx", limit), ratio <= limit}
}

// atLeast compares two speeds in MB/s, of which ours must be limit times the baseline's.
func atLeast(limit float64, measure string, ours float64, baseline string, theirs float64) row {
	return row{
		measure, fmt.Sprintf("%.0f MB/s", ours), fmt.Sprintf("%s: %.0f MB/s", baseline, theirs),
		times(ours / theirs), fmt.Sprintf("at least %gx", limit), ours/theirs >= limit,
	}
}

func times(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }

func show(d time.Duration) string {
	if d < time.Millisecond {
		return fmt.Sprintf("%d µs", d.Microseconds())
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func showBytes(n float64) string {
	switch {
	case n < 1e3:
		return fmt.Sprintf("%.0f B", n)
	case n < 1e6:
		return fmt.Sprintf("%.1f kB", n/1e3)
	}
	return fmt.Sprintf("%.1f MB", n/1e6)
}

// samples are the times of one thing, taken again and again.
type samples []time.Duration

func (s samples) median() time.Duration { return s.percentile(50) }

func (s samples) percentile(p int) time.Duration {
	return slices.Sorted(slices.Values(s))[(len(s)-1)*p/100]
}

// inTurns runs each contender once a round, and lets each go first equally often,
// so that whatever else the machine does falls on all alike.
func inTurns(rounds int, contenders ...func() time.Duration) []samples {
	taken := make([]samples, len(contenders))
	for round := range rounds {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			taken[i] = append(taken[i], contenders[i]())
		}
	}
	return taken
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func table(rows []row) string {
	var text strings.Builder
	text.WriteString("| Measure | Wilco | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|\n")
	for _, r := range rows {
		met := "**no**"
		if r.Met {
			met = "yes"
		} else if r.Target == "" {
			met = ""
		}
		fmt.Fprintf(&text, "| %s | %s | %s | %s | %s | %s |\n", r.Measure, r.Wilco, r.Baseline, r.Ratio, r.Target, met)
	}
	return text.String() + "\n" + hardware() + "\n"
}

func hardware() string {
	kilobytes, _ := strconv.ParseFloat(field("/proc/meminfo", `MemTotal:\s*(\d+)`), 64)
	return fmt.Sprintf("%s, %d cores, %.0f GB, Linux %s on %s; %s, %s.",
		field("/proc/cpuinfo", `model name\s*: (.*)`), runtime.NumCPU(), kilobytes/(1<<20),
		field("/proc/sys/kernel/osrelease", `([\d.]+)`), runtime.GOARCH, runtime.Version(), tmuxVersion())
}

// field returns what the pattern's group matches in a file, or "unknown".
func field(path, pattern string) string {
	text, _ := os.ReadFile(path)
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return "unknown"
}

func publish(table string) error {
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(text), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		return fmt.Errorf("%s has no place for the table; put back %q and %q", page, opening, closing)
	}
	return os.WriteFile(page, []byte(before+opening+table+closing+after), 0o644)
}
