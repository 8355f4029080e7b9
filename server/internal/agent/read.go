package agent

import (
	"cmp"
	"errors"
	"strings"

	"wilco/protocol"
	"wilco/pty/screen"
	"wilco/server/internal/core/evidence"
)

// stateRule gives the activity of a screen that meets all of its conditions.
type stateRule struct {
	Name string `toml:"name"`

	// Status is matched against "state" or "state/kind" of OSC 7501, and "" if there is none.
	Status whole `toml:"status"`
	// StatusText is matched against the message of that status.
	StatusText pattern `toml:"status_text"`
	Title      pattern `toml:"title"`
	Composer   *bool   `toml:"composer"`
	// In Screen, Above and Below, a newline precedes every row. The last two lie around the composer.
	Screen    pattern `toml:"screen"`
	Above     pattern `toml:"above"`
	Below     pattern `toml:"below"`
	CursorRow pattern `toml:"cursor_row"`
	// Inverse is matched against the highlighted characters below the composer.
	Inverse pattern `toml:"inverse"`

	Activity protocol.Activity `toml:"activity"`
	Dialog   evidence.Dialog   `toml:"dialog"`
	Outcome  protocol.Outcome  `toml:"outcome"`
	// Preparing marks work that comes before the model is asked.
	Preparing bool `toml:"preparing"`
	// KeepsFocus marks a dialog that leaves Enter to the composer.
	KeepsFocus bool `toml:"keeps_focus"`
}

func (r stateRule) check() error {
	if r.Name == "" {
		return errors.New("needs a name")
	}
	if (r.Activity == protocol.ActivityBlocked) != (r.Dialog != "") {
		return errors.New("needs a dialog if, and only if, its activity is blocked")
	}
	if err := checkOutcome(r.Outcome); err != nil {
		return err
	}
	return oneOf("activity", r.Activity, protocol.ActivityStarting, protocol.ActivityIdle,
		protocol.ActivityWorking, protocol.ActivityBlocked, protocol.ActivityUnknown)
}

func checkOutcome(outcome protocol.Outcome) error {
	return oneOf("outcome", outcome, "", protocol.OutcomeEnded, protocol.OutcomeInterrupted, protocol.OutcomeError)
}

var unrecognised = stateRule{Name: "no rule knows this screen", Activity: protocol.ActivityUnknown}

var loading = stateRule{Name: "has not shown the resumed conversation yet", Activity: protocol.ActivityStarting}

// Reader reads the screens of one run, and remembers what a single screen cannot tell.
// The zero Reader is for a run that began with a new conversation.
type Reader struct {
	resuming bool
	// lastText is what the composer held when it last held anything.
	lastText string
	// Erased is what the last Read took for leftover characters, and erased from its screen.
	Erased *Span
}

// Read says what a screen shows, with nothing known of those before it.
func (p *Profile) Read(s *screen.Screen) evidence.View { return new(Reader).Read(p, s) }

// Read says what the run's screen shows now. It may erase leftover characters from it.
func (r *Reader) Read(p *Profile, s *screen.Screen) evidence.View {
	if len(p.spec.States) == 0 {
		return unrecognised.view()
	}
	f := newFrame(s, p.spec.StatusApp)
	box := p.spec.Composer.locate(f)
	if r.Erased = nil; box.found() {
		r.Erased = p.spec.Composer.eraseLeftover(f, box, r.lastText)
	}
	if r.Erased != nil {
		f.reread(f.Screen)
	}
	rule := p.ruleFor(f, box)
	if r.resuming && box.found() && rule.leavesFocus() {
		// On a short screen, all of the conversation has scrolled off.
		above := "\n" + strings.Join(s.History(), "\n") + f.between(0, box.first)
		r.resuming = rule.Activity == protocol.ActivityIdle && !p.spec.Launch.ResumeShows.admits(above)
		if r.resuming {
			rule = &loading
		}
	}
	view := rule.view()
	if rule.Activity == protocol.ActivityWorking || rule.Activity == protocol.ActivityBlocked {
		view.Error = p.errorOn(f)
	}

	historyEnd := len(f.rows)
	if box.found() {
		historyEnd = box.first
		view.Composer = p.spec.Composer.read(f, box)
		r.lastText = cmp.Or(view.Composer.Text, r.lastText)
		view.Composer.Focused = view.Composer.Focused && rule.leavesFocus()
	} else if rule.Dialog == evidence.Question && p.spec.Traits.AnswersQuestions {
		// The field for the answer takes the focus only once something is pasted.
		view.Composer.Visible = true
	}

	past := p.spec.History.read(f, historyEnd)
	view.Mentions = past.mentions
	view.Backlog.Depth = past.queued
	switch rule.Activity {
	case protocol.ActivityIdle:
		view.Backlog.Exact = past.queued == 0 || past.whole
	case protocol.ActivityWorking:
		view.Backlog.Exact = past.whole && view.Composer.Focused
	}
	return view
}

// errorRule captures the agent's words for a request that has failed, in a turn that has not ended.
type errorRule struct {
	Screen pattern `toml:"screen"`
}

func (r errorRule) check() error {
	if !r.Screen.given() || r.Screen.re.NumSubexp() != 1 {
		return errors.New("needs a screen with one group")
	}
	return nil
}

func (p *Profile) errorOn(f *frame) string {
	for _, rule := range p.spec.Errors {
		if words := rule.Screen.last(f.text); words != "" {
			return wordsOf(words)
		}
	}
	return ""
}

func (p *Profile) ruleFor(f *frame, b box) *stateRule {
	for i := range p.spec.States {
		if rule := &p.spec.States[i]; rule.holds(f, b) {
			return rule
		}
	}
	return &unrecognised
}

func (r *stateRule) holds(f *frame, b box) bool {
	if r.Composer != nil && *r.Composer != b.found() {
		return false
	}
	if !b.found() && (r.Above.given() || r.Below.given() || r.Inverse.given()) {
		return false
	}
	return r.Status.admits(f.status) &&
		r.StatusText.admits(f.statusText) &&
		r.Title.admits(f.Title()) &&
		r.CursorRow.admits(f.row(f.cursor.Y)) &&
		r.Below.admits(f.between(b.last+1, len(f.rows))) &&
		r.Above.admits(f.between(0, b.first)) &&
		r.Screen.admits(f.text) &&
		(!r.Inverse.given() || r.Inverse.matches(f.inverseFrom(b.last+1)))
}

func (r *stateRule) view() evidence.View {
	source := protocol.SourceScreen
	switch {
	case !r.Status.admits(""):
		source = protocol.SourceStatus
	case r.Title.given():
		source = protocol.SourceTitle
	}
	return evidence.View{
		Activity: r.Activity, Outcome: r.Outcome, Preparing: r.Preparing, Dialog: r.Dialog,
		Source: source, Rule: r.Name,
	}
}

func (r *stateRule) leavesFocus() bool {
	return r.KeepsFocus || r.Activity == protocol.ActivityIdle || r.Activity == protocol.ActivityWorking
}

// frame is a screen with its text worked out once.
type frame struct {
	*screen.Screen
	cols   int
	cursor screen.Cursor
	// status and statusText are what the agent last reported with OSC 7501.
	status, statusText string
	rows               []string
	// text has a newline before each row, and starts[y] is where that of row y stands.
	text   string
	starts []int
}

// newFrame ignores a status that another program than app left behind.
func newFrame(s *screen.Screen, app string) *frame {
	cols, height := s.Size()
	f := &frame{Screen: s, cols: cols, cursor: s.Cursor(), rows: make([]string, height), starts: make([]int, height+1)}
	for y := range f.rows {
		f.rows[y] = s.Text(y)
		f.starts[y+1] = f.starts[y] + 1 + len(f.rows[y])
	}
	f.text = "\n" + strings.Join(f.rows, "\n")
	if status := s.Status(); app == "" || status.App == app {
		f.status, f.statusText = strings.TrimSuffix(status.State+"/"+status.Kind, "/"), status.Message
	}
	return f
}

// reread takes the text from a screen that has been cut or cleaned.
func (f *frame) reread(s *screen.Screen) {
	fresh := newFrame(s, "")
	fresh.status, fresh.statusText = f.status, f.statusText
	*f = *fresh
}

// row is empty outside the screen.
func (f *frame) row(y int) string {
	if y < 0 || y >= len(f.rows) {
		return ""
	}
	return f.rows[y]
}

// between returns the text from row first up to, but not including, row end.
func (f *frame) between(first, end int) string {
	return f.text[f.starts[max(first, 0)]:f.starts[min(end, len(f.rows))]]
}

// inverseFrom returns the characters in inverse video, from row first down.
func (f *frame) inverseFrom(first int) string {
	var text []rune
	for y := first; y < len(f.rows); y++ {
		for _, c := range f.Row(y) {
			if inverse(c) {
				text = append(text, c.Rune())
			}
		}
	}
	return string(text)
}

// cell is blank outside the screen.
func (f *frame) cell(x, y int) screen.Cell {
	if cells := f.Row(y); x >= 0 && x < len(cells) {
		return cells[x]
	}
	return screen.Cell{}
}
