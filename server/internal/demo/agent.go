package demo

import (
	"fmt"
	"strings"
	"time"

	"wilco/server/internal/lazy"
)

// agent is the whole state of the program. It does no I/O and has no clock.
type agent struct {
	options
	readyAt  time.Time
	composer composer
	history  []Record
	unsaved  []Record
	queue    []string
	turn     *turn
	// finished reports that the last turn ran to its end.
	finished bool
	// plain drops the frame and the status reports, as a new release of a real agent might.
	plain bool
	quit  bool
}

type turn struct {
	began, due time.Time
	reply      string
	// asks is set until the permission prompt has been answered, and asking while it is open.
	asks, asking bool
	// refusing is which of the prompt's two options is selected.
	refusing bool
}

const (
	frameTime      = 100 * time.Millisecond
	pretendCommand = "echo only pretending"
)

func newAgent(o options, past []Record, now time.Time) *agent {
	return &agent{options: o, history: past, readyAt: now.Add(o.load)}
}

func (a *agent) loading(now time.Time) bool { return now.Before(a.readyAt) }

func (a *agent) asking() bool { return a.turn != nil && a.turn.asking }

func (a *agent) record(kind RecordType, text string) {
	r := Record{Type: kind, Text: text}
	a.history, a.unsaved = append(a.history, r), append(a.unsaved, r)
}

func (a *agent) takeRecords() []Record {
	records := a.unsaved
	a.unsaved = nil
	return records
}

// nextChange says how long the agent can wait for a key before it has to advance or draw.
func (a *agent) nextChange(now time.Time) (wait time.Duration, ok bool) {
	switch {
	case a.loading(now):
		return a.readyAt.Sub(now), true
	case a.turn != nil && !a.turn.asking:
		return min(frameTime, a.turn.due.Sub(now)), true
	}
	return frameTime, a.animate
}

// advance lets time pass.
func (a *agent) advance(now time.Time) {
	switch t := a.turn; {
	case t == nil || now.Before(t.due):
	case t.asking:
	case t.asks:
		t.asking = true
		a.record(Asked, pretendCommand)
	default:
		a.endTurn(Ended, t.reply, now)
	}
}

func (a *agent) press(k key, now time.Time) {
	switch {
	case a.loading(now):
	case k.paste && a.asking():
	case k.paste:
		if runes := []rune(k.text); a.pasteLimit > 0 && len(runes) > a.pasteLimit {
			k.text = string(runes[:a.pasteLimit])
		}
		a.composer.edit(k)
	case a.turn != nil && (k.text == keyEsc || k.text == keyCtrlC):
		a.endTurn(Interrupted, "", now)
	case a.asking():
		a.choose(k, now)
	case a.composer.empty():
		a.quit = a.quit || k.text == keyCtrlC || k.text == keyCtrlD
		a.composer.edit(k)
	case k.text == keyEnter && a.swallow > 0:
		a.swallow--
	case k.text == keyEnter:
		a.submit(a.composer.take(), now)
	default:
		a.composer.edit(k)
	}
}

// choose handles a key in the permission prompt, where Enter approves, as it does in real agents.
func (a *agent) choose(k key, now time.Time) {
	t := a.turn
	switch {
	case k.text == keyUp || k.text == keyDown:
		t.refusing = !t.refusing
	case k.text == "1" || k.text == keyEnter && !t.refusing:
		a.record(Approved, "")
		t.asks, t.asking = false, false
	case k.text == "2" || k.text == keyEnter:
		a.record(Denied, "")
		a.endTurn(Ended, "All right, I will leave it.", now)
	}
}

func (a *agent) submit(text string, now time.Time) {
	switch {
	case text == "":
	case text == "/exit":
		a.quit = true
	case text == "/swallow":
		a.swallow = 2
	case text == "/plain":
		a.plain = !a.plain
	case a.lose > 0:
		a.lose--
	case a.turn != nil:
		a.queue = append(a.queue, text)
		a.record(Enqueued, text)
	default:
		a.beginTurn(text, now)
	}
}

var (
	wantsTime       = lazy.Regexp(`(?i)\btake (\d+(?:ms|s|m))\b`)
	wantsPermission = lazy.Regexp(`(?i)\bask permission\b`)
)

func (a *agent) beginTurn(prompt string, now time.Time) {
	length := a.options.turn
	if words := wantsTime().FindStringSubmatch(prompt); words != nil {
		if asked, err := time.ParseDuration(strings.ToLower(words[1])); err == nil {
			length = asked
		}
	}
	a.record(Prompted, prompt)
	a.turn = &turn{
		began: now,
		due:   now.Add(length),
		asks:  wantsPermission().MatchString(prompt),
		reply: fmt.Sprintf("I pretended to work on that for %s. No file was touched.", length),
	}
}

func (a *agent) endTurn(how RecordType, reply string, now time.Time) {
	a.record(how, reply)
	a.turn, a.finished = nil, how == Ended
	if len(a.queue) > 0 {
		next := a.queue[0]
		a.queue = a.queue[1:]
		a.record(Dequeued, next)
		a.beginTurn(next, now)
	}
}
