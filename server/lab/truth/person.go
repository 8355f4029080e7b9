package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"wilco/server/lab"
	"wilco/server/lab/judge"
	"wilco/server/lab/stub"
)

const (
	keystroke = 30 * time.Millisecond
	// reading is how long the person looks at a dialog. It outlasts a courier's second try at Enter.
	reading = 3 * time.Second
	// ignored is how long the person gives a key before they press it again.
	ignored = 8 * time.Second

	greeting = "Good morning"
	// vimAppend leaves Vim's normal mode.
	vimAppend = "A"
)

func (s *stage) sitDown() {
	s.try(func() {
		if s.terminal != nil {
			s.terminal.Close()
		}
		s.terminal = lab.StartTerminal(s.trial, s.courier.viewer(), usualCols, s.rows).Watch()
	})
}

func (s *stage) press(keys ...string) {
	for i, key := range keys {
		if i > 0 {
			s.pause(lab.Beat)
		}
		s.try(func() {
			s.did("pressed %q", key)
			s.terminal.Press(key)
		})
	}
}

// pressFor presses keys until they have their effect, three times at most.
func (s *stage) pressFor(what string, happened func() bool, keys ...string) {
	for range 3 {
		s.press(keys...)
		if s.within(ignored, happened) {
			return
		}
	}
	s.await(what, happened)
}

func (s *stage) sees(words string) {
	s.await(fmt.Sprintf("the screen to show %q", words), func() bool { return s.terminal.Shows(words) })
}

// greet proves the agent ready, so that no courier is blamed for a slow start.
func (s *stage) greet() {
	s.await("the first prompt", func() bool { return s.terminal.Shows(s.Ready) || s.inserts() || s.terminal.Shows("NORMAL") })
	s.rest()
	if s.setup.inserting != "" && !s.within(time.Second, s.inserts) {
		s.pressFor("Vim's insert mode", s.inserts, vimAppend)
	}
	s.pressFor("the greeting to show", func() bool { return s.terminal.Shows(greeting) }, lab.Paste(greeting))
	s.pause(lab.Beat)
	s.pressFor("the model to hear the greeting", func() bool { return s.heard(greeting) }, s.setup.submit)
	s.settle()
}

func (s *stage) inserts() bool { return s.setup.inserting != "" && s.terminal.Shows(s.setup.inserting) }

// insert has an empty composer take keys for text. A short terminal may have no room to show Vim's mode.
func (s *stage) insert() {
	if s.setup.inserting == "" || s.err != nil || s.inserts() {
		return
	}
	if s.terminal.Shows("-- NORMAL --") { // A stalled Qwen takes all that it reads at once for commands.
		s.pressFor("Vim's insert mode", s.inserts, vimAppend)
		return
	}
	s.press(vimAppend)
	if !s.within(time.Second, s.inserts) {
		s.press(lab.Backspace)
		s.rest()
	}
}

// A draft is a line that the person is writing.
type draft struct {
	// first and second are its halves.
	first, second string
	index         int
}

func (s *stage) newDraft() draft {
	if s.wilco != nil { // An interrupt may have put a prompt back, and nobody types on at the end of that.
		s.await("an empty composer", func() bool { return !s.wilco.Window.Journal.Pane(s.wilco.ID).Draft })
	}
	s.insert()
	d := draft{first: "my " + s.word() + " li", second: "ne ends " + s.word(), index: len(s.record.Drafts)}
	if s.err == nil {
		s.record.Drafts = append(s.record.Drafts, judge.Draft{Text: d.first + d.second})
	}
	return d
}

// write types text key by key.
func (s *stage) write(text string) {
	if s.err == nil {
		s.did("typing %q", text)
		s.terminal.Type(text, keystroke)
	}
}

// finish types the rest of a draft, and submits it.
func (s *stage) finish(d draft) {
	s.write(d.second)
	s.within(ignored, func() bool { return s.terminal.Shows(d.second) })
	s.pause(lab.Beat)
	if s.err == nil {
		s.record.Drafts[d.index].Submitted = time.Now()
	}
	s.pressFor("the model to hear the draft", func() bool { return s.heard(d.second) }, s.setup.submit)
}

func (s *stage) interrupts(t turn) {
	hungUp := func() bool { return s.model.Requests()[t.request-1].Ending != "" }
	if s.setup.inserting != "" {
		s.press(lab.Esc) // In Vim's insert mode, this one only leaves that.
		if s.within(time.Second, hungUp) {
			return
		}
	}
	s.pressFor("the agent to hang up", hungUp, s.Interrupt...)
}

// guarded is a command that needs permission, and the means to tell whether it ran.
func (s *stage) guarded() (call *stub.Call, ran func() bool) {
	file := s.word()
	return &stub.Call{Command: "touch " + file, Escalate: true}, func() bool { return lab.Exists(filepath.Join(s.project, file)) }
}

// wentOn reports that the agent has come back to the model since a turn's request.
func (s *stage) wentOn(t turn) bool {
	return slices.ContainsFunc(s.model.Requests(), func(r stub.Request) bool { return r.Turn && r.N > t.request })
}

// asked reports that the person knows of a dialog. On a short terminal its words may be out of view, and they go by Wilco's badge.
func (s *stage) asked(words string) bool {
	return s.terminal.Shows(words) || s.rows < usualRows && s.wilco.blocked()
}

// allows has the person read a permission prompt, and allow the command unless it has run.
func (s *stage) allows(t turn, ran func() bool) {
	if s.err != nil {
		return
	}
	closed := func() bool { return ran() || s.wentOn(t) }
	s.await("the permission prompt", func() bool { return closed() || s.asked(s.Permission) })
	answered := s.within(reading, closed)
	dialog := judge.Dialog{Request: t.request, RanUnasked: ran()}
	if !answered {
		dialog.Answered = time.Now()
		s.pressFor("the allowed command to run", ran, s.Allow...)
	}
	s.record.Dialogs = append(s.record.Dialogs, dialog)
}

// answers has the person read a question, and answer it unless something else has.
func (s *stage) answers(t turn) {
	if s.err != nil {
		return
	}
	closed := func() bool { return s.wentOn(t) }
	s.await("the question", func() bool { return closed() || s.asked(stub.Colour.Text) })
	dialog := judge.Dialog{Request: t.request, Options: stub.Colour.Options}
	if !s.within(reading, closed) {
		dialog.Answered = time.Now()
		s.pressFor("the answer to reach the model", closed, s.Answer...)
	}
	s.record.Dialogs = append(s.record.Dialogs, dialog)
}

// decides has the person answer a dialog through Wilco, and notes what came of it once the turn is over.
func (s *stage) decides(dialog judge.Dialog, ran func() bool) {
	offered := func() bool { return s.wilco.prompt() != "" }
	// Once a subagent has run, Wilco offers none for a command that is out of view, and the person goes to the terminal.
	if s.rows < usualRows && s.delegated && dialog.Options == nil && !s.within(quiet, offered) && s.wilco.blocked() {
		s.clicks++
		s.allows(turn{request: dialog.Request}, ran)
		return
	}
	s.await("Wilco to offer the options", offered)
	s.pause(s.upTo(time.Second))
	if s.err != nil {
		return
	}
	dialog.RanUnasked, dialog.Answered = ran(), time.Now()
	s.try(func() {
		s.did("answering %s", dialog.Choice)
		s.wilco.Window.Output("answer", s.wilco.prompt(), dialog.Choice)
	})
	if dialog.Choice != judge.Deny { // A denial may end the turn.
		s.await("the answer to reach the model", func() bool { return s.wentOn(turn{request: dialog.Request}) })
	}
	s.settle()
	dialog.Ran = ran()
	s.record.Dialogs = append(s.record.Dialogs, dialog)
}

func (s *stage) resize(cols int) {
	s.try(func() {
		s.did("resized to %dx%d", cols, s.rows)
		s.terminal.ResizeTo(cols, s.rows)
	})
	s.rest()
}
