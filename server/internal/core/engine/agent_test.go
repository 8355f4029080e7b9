package engine_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/internal/core/engine"
	"wilco/server/internal/core/evidence"
	"wilco/server/internal/core/typist"
)

// A piece of a composer's text remembers who wrote it, and how it is shown.
type piece struct {
	text, shown string
	persons     bool
	// handed marks a prompt that came by the agent's own channel.
	handed bool
}

// fakeAgent is a model of an agent's TUI, with the habits measured on the real
// ones. It keeps its own account of what happened, which is the tests' judge.
type fakeAgent struct {
	native
	world  *world
	traits evidence.Traits
	run    engine.RunID
	pane   string
	env    []string
	// earlier is the agent that the pane had before.
	earlier *fakeAgent
	ended   bool
	// launched, trail and lost are its holder's: the pane as it was launched, our steps, and that it has left no word of the end.
	launched engine.Pane
	trail    typist.Trail
	lost     bool
	// race happens between our next look and the keys that rest on it.
	race func()
	// submitsDraft reports that the person has asked for Enter on their own text.
	submitsDraft bool

	starting, working, menu bool
	completing              bool // text in the composer opens a list, which takes the focus
	dialog                  evidence.Dialog
	opensMenus              bool // whatever is submitted opens a menu
	opening                 bool // a dialog drops the next paste
	outcome                 protocol.Outcome
	composer, answer, stash []piece
	backlog                 [][]piece
	turn                    []piece // the running turn's prompt
	inHook                  bool    // which the model has not heard yet
	pastes                  int
	unseen                  string // the id of a paste that no look has shown

	input         evidence.Input
	deferredUntil time.Time
	deferred      []func()

	// Faults.
	swallow                                    int
	slowHook, noTranscript, truncates, forgets bool
	frozen, deafToStash, drops                 bool
	unread                                     []func()

	redrawn    bool
	facts      []evidence.Fact
	transcript []evidence.Fact

	pasted  []string // message ids
	heard   []string // what the model was asked
	enters  int
	offence func(format string, args ...any)
}

var headerID = regexp.MustCompile(`(?m)^\[Wilco MSG\].* id: (m\w+)$`)

func idIn(text string) string {
	if match := headerID.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func join(pieces []piece) (text, shown string, persons bool) {
	for _, p := range pieces {
		text, shown, persons = text+p.text, shown+p.shown, persons || p.persons
	}
	return text, shown, persons
}

// behindDialog reports text that keeps the focus when a dialog opens, as in Claude.
func (a *fakeAgent) behindDialog() bool { return a.traits.QueuesInput && len(a.composer) > 0 }

func (a *fakeAgent) asking() bool {
	return a.dialog == evidence.Question && a.traits.AnswersQuestions && !a.behindDialog()
}

func (a *fakeAgent) listOpen() bool { return a.completing && len(a.composer) > 0 }

// field returns the text box that has the focus, or nil.
func (a *fakeAgent) field() *[]piece {
	switch {
	case a.starting || a.menu || a.traits.Shell:
		return nil
	case a.asking():
		return &a.answer
	case a.dialog != "" && !a.behindDialog():
		return nil
	}
	return &a.composer
}

func (a *fakeAgent) view() evidence.View {
	view := evidence.View{Activity: protocol.ActivityIdle, Outcome: a.outcome, Source: protocol.SourceScreen}
	switch {
	case a.starting:
		view.Activity = protocol.ActivityStarting
	case a.menu || a.traits.Shell:
		view.Activity = protocol.ActivityUnknown
	case a.dialog != "":
		view.Activity, view.Dialog = protocol.ActivityBlocked, a.dialog
	case a.working:
		view.Activity = protocol.ActivityWorking
	}
	field := a.field()
	if field == nil {
		return view
	}
	text, shown, _ := join(*field)
	view.Composer = evidence.Composer{
		Visible: true, Focused: (!a.asking() || text != "") && !a.listOpen(), Text: strings.TrimSpace(shown), Stashed: a.stash != nil,
		Collapsed: strings.Count(shown, "[Pasted"), OnlyCollapsed: len(*field) == 1 && shown != text,
	}
	view.Backlog = evidence.Backlog{Depth: len(a.backlog), Exact: true}
	if text, _, _ := join(a.turn); idIn(text) != "" && !a.forgets {
		view.Mentions = append(view.Mentions, evidence.Mention{ID: idIn(text), Position: evidence.InHistory})
	}
	for ahead, prompt := range a.backlog {
		if text, _, _ := join(prompt); idIn(text) != "" && !prompt[0].handed {
			view.Mentions = append(view.Mentions, evidence.Mention{ID: idIn(text), Position: evidence.InBacklog, Ahead: ahead})
		}
	}
	return view
}

func (a *fakeAgent) record(kind evidence.FactKind, text string, outcome protocol.Outcome) {
	if !a.noTranscript {
		fact := evidence.Fact{Kind: kind, Source: protocol.SourceTranscript, Text: text, Outcome: outcome, Detail: string(kind), At: a.stamp()}
		a.facts, a.transcript = append(a.facts, fact), append(a.transcript, fact)
	}
}

// toTheEnd marks the last facts of an agent that has ended as complete, if it has a transcript.
func (a *fakeAgent) toTheEnd(facts []evidence.Fact) []evidence.Fact {
	if a.noTranscript || len(a.transcript) == 0 {
		return facts
	}
	return append(slices.Clip(facts), evidence.Fact{Kind: evidence.Complete, Source: protocol.SourceWilco})
}

// read has the agent act on input, unless it is frozen.
func (a *fakeAgent) read(act func()) {
	if a.frozen || a.ended {
		a.unread = append(a.unread, act)
		return
	}
	act()
	a.redrawn = true
}

func (a *fakeAgent) thaw() {
	a.frozen, a.input.Undrawn = false, false
	for _, act := range a.unread {
		a.read(act)
	}
	a.unread = nil
}

// keepFirstLine is what one round of clear keys leaves, in an agent that clears a line at a time.
func (a *fakeAgent) keepFirstLine() {
	line, _, _ := strings.Cut(a.composer[0].text, "\n")
	a.composer = []piece{{text: line, shown: line}}
}

// paste is Wilco's paste.
func (a *fakeAgent) paste(text string) {
	id := idIn(text)
	if id != "" {
		a.pasted = append(a.pasted, id)
	}
	a.read(func() {
		field := a.field()
		if a.dialog != "" && a.opening {
			a.opening, a.unseen = false, id
			return
		}
		if field == nil {
			if !a.menu {
				a.offence("pasted %s with no composer in front", id)
			}
			return
		}
		if len(*field) > 0 {
			a.offence("pasted %s after other text", id)
		}
		p := piece{text: text, shown: text, persons: id == "" && text[0] != '/'}
		if strings.Count(text, "\n") >= 4 && !a.asking() {
			a.pastes++
			p.shown = fmt.Sprintf("[Pasted text #%d]", a.pastes)
		}
		if a.truncates {
			p.text = text[:len(text)-8]
			p.shown = strings.Replace(p.shown, text, p.text, 1)
		}
		*field, a.unseen = append(*field, p), id
	})
}

// noteUnseen is for each look. A paste that has been thrown away before any look could show it may go in again.
func (a *fakeAgent) noteUnseen() {
	has := func(field []piece) bool {
		return slices.ContainsFunc(field, func(p piece) bool { return idIn(p.text) == a.unseen })
	}
	if !has(a.composer) && !has(a.answer) {
		a.neverHeard(a.unseen)
	} else if field := a.field(); field == nil || !has(*field) {
		return
	}
	a.unseen = ""
}

// neverHeard lets a message go in again.
func (a *fakeAgent) neverHeard(id string) {
	a.pasted = slices.DeleteFunc(a.pasted, func(other string) bool { return other == id })
}

// press is Wilco's key. Draft says that a person has asked for their own draft to be acted on.
func (a *fakeAgent) press(key string, draft bool) {
	a.read(func() {
		field := a.field()
		if field == nil || a.listOpen() {
			a.offence("%s reached a dialog, a menu or a shell", key)
			return
		}
		_, _, persons := join(*field)
		if persons && !draft && key != a.traits.StashKey {
			a.offence("%s reached a person's draft", key)
		}
		switch key {
		case "enter", "tab":
			a.enters++
			if key == "enter" && a.working && !a.traits.QueuesInput && !draft {
				a.offence("Enter cut into a turn")
			}
			if a.swallow > 0 {
				a.swallow--
				return
			}
			a.submit()
		case "ctrl+u":
			if text, _, _ := join(*field); a.dialog == evidence.Question {
				a.neverHeard(idIn(text))
			}
			*field = nil
		case "ctrl+s":
			if a.stash != nil && len(a.composer) > 0 {
				a.offence("a stashed draft was overwritten")
			}
			if !a.deafToStash {
				a.composer, a.stash = a.stash, a.composer
			}
		}
	})
}

// key is a keystroke of the person's, which waits while Wilco types.
func (a *fakeAgent) key(now time.Time, enter bool, act func()) {
	if !a.deferredUntil.IsZero() {
		a.deferred = append(a.deferred, func() { a.key(now, enter, act) })
		return
	}
	a.keyAtOnce(now, enter, act)
}

func (a *fakeAgent) keyAtOnce(now time.Time, enter bool, act func()) {
	a.input = evidence.Input{Keys: a.input.Keys + 1, LastKey: now, Unsent: !enter, Undrawn: a.frozen && !enter, Entered: enter}
	a.read(act)
	a.redrawn = true
}

func (a *fakeAgent) passKeys() {
	deferred := a.deferred
	if a.dropsKeys {
		deferred = nil
	}
	a.deferredUntil, a.deferred, a.dropsKeys = time.Time{}, nil, false
	for _, key := range deferred {
		key()
	}
}

// typed is the effect of a person's text. In a dialog it picks an option.
func (a *fakeAgent) typed(text string) {
	if field := a.field(); field != nil {
		*field = append(*field, piece{text: text, shown: text, persons: true})
	} else if a.asks > 0 {
		a.answerKey(text)
	} else {
		a.dialog, a.menu = "", false
	}
}

func (a *fakeAgent) submit() {
	field := a.field()
	if field == nil || len(*field) == 0 {
		a.dialog, a.menu = "", false
		return
	}
	a.noteUnseen()
	prompt, asking := *field, a.asking()
	text, _, _ := join(prompt)
	*field, a.stopped = nil, false
	switch {
	case asking:
		a.dialog, a.heard = "", append(a.heard, text)
		a.record(evidence.AnswerTaken, text, "")
		return
	case a.drops:
	case a.opensMenus:
		a.menu = true
	case a.working:
		a.backlog = append(a.backlog, prompt)
		if a.traits.RecordsQueue {
			a.record(evidence.Enqueued, text, "")
		}
	default:
		a.working, a.outcome, a.turn, a.inHook = true, "", prompt, true
		if !a.slowHook {
			a.finishHook()
		}
	}
	a.composer, a.stash = a.stash, nil
}

func (a *fakeAgent) finishHook() {
	if text, _, _ := join(a.turn); a.inHook {
		a.inHook, a.heard = false, append(a.heard, text)
		a.record(evidence.Taken, text, "")
	}
}

// endTurn ends the running turn, and begins the next if a prompt is queued.
func (a *fakeAgent) endTurn(outcome protocol.Outcome, reply string) {
	if !a.working {
		return
	}
	a.finishHook()
	a.working, a.dialog, a.answer, a.outcome = false, "", nil, outcome
	a.record(evidence.Replied, reply, "")
	a.record(evidence.TurnEnded, "", outcome)
	if len(a.backlog) > 0 {
		a.working, a.turn, a.inHook, a.backlog = true, a.backlog[0], true, a.backlog[1:]
		if a.traits.RecordsQueue {
			a.record(evidence.Dequeued, "", "")
		}
		a.finishHook()
	}
}

// takeBack is Esc before any output: the prompt returns to the composer, and nothing is recorded.
// It follows the record of the turn's end in an agent that puts back.
func (a *fakeAgent) takeBack() {
	if a.channel() != 0 && a.working && !a.inHook {
		a.stop()
		return
	}
	if a.traits.PutsBack {
		a.outcome, a.composer, a.turn = protocol.OutcomeInterrupted, a.turn, nil
	}
	if a.working && len(a.backlog) == 0 && a.dialog == "" && (a.turn == nil || !a.turn[0].handed) {
		a.working, a.inHook, a.composer, a.turn = false, false, append(a.turn, a.composer...), nil
	}
}

// recall is Up, which pulls the whole queue back into the composer.
func (a *fakeAgent) recall() {
	if slices.ContainsFunc(a.backlog, isHanded) {
		return
	}
	for _, prompt := range a.backlog {
		text, _, _ := join(prompt)
		a.record(evidence.Recalled, text, "")
		a.composer = append(a.composer, prompt...)
	}
	a.backlog = nil
}
