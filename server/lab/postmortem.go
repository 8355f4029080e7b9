package lab

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"wilco/protocol"
)

// postMortem is all that is known about a window, for a failed test.
func (w *Window) postMortem() string {
	var out strings.Builder
	for _, a := range w.agents {
		if a.Window != w {
			continue
		}
		explained, screen := w.Run("explain", a.Name), w.Run("read", a.Name)
		fmt.Fprintf(&out, "\n--- %s\n%s%s%s", a.Name, explained.Stdout, explained.Stderr, squeeze(screen.Stdout))
		for _, r := range a.Model.Requests() {
			text := r.Text()
			fmt.Fprintf(&out, "request %d, turn %t, %s: %q\n", r.N, r.Turn, r.Ending, text[max(len(text)-200, 0):])
		}
	}
	var messages []*protocol.Message
	for _, event := range slices.Backward(w.Journal.Events()) {
		if m := event.Message; m != nil && !slices.ContainsFunc(messages, func(o *protocol.Message) bool { return o.ID == m.ID }) {
			messages = append(messages, m)
		}
	}
	for _, m := range slices.Backward(messages[:min(len(messages), 8)]) {
		fmt.Fprintf(&out, "--- %s from %s to %s, %.40q: %s\n", m.ID, m.From, m.To, m.Body, m.Summary)
		for _, change := range m.Timeline {
			fmt.Fprintf(&out, "    %s %s %s\n", change.At.Format("04:05.000"), change.State, change.Detail)
		}
	}
	for _, path := range []string{w.Log(), w.CrashLog()} {
		log, _ := os.ReadFile(path)
		fmt.Fprintf(&out, "--- %s\n%s", path, log[max(len(log)-1500, 0):])
	}
	return out.String()
}

// squeeze drops blank lines.
func squeeze(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" }), "\n") + "\n"
}
