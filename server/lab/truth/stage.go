package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"wilco/server/lab"
	"wilco/server/lab/judge"
	"wilco/server/lab/stub"
)

const (
	// patience bounds every wait.
	patience = 2 * time.Minute
	// quiet is how long the screen and the model may both be still before an awaited thing is given up.
	quiet = 12 * time.Second
	// glance is how often the person looks.
	glance = 40 * time.Millisecond

	clock = "15:04:05.000"

	projectFolder        = "project"
	usualCols, usualRows = 100, 40
)

// A stage is one booted agent with its model, its courier and the person at its terminal.
// Once a step has failed, err is set and the later steps do nothing.
type stage struct {
	lab.Habits
	agent string
	// setup is the sum of the person's changes.
	setup   change
	trial   *lab.Trial
	project string
	model   *stub.Model
	courier courier
	// wilco is the courier, unless that is the baseline.
	wilco    *wilco
	terminal *lab.Terminal
	rows     int

	record judge.Record
	clicks int
	err    error

	// delegated reports that the agent has started a subagent.
	delegated bool

	// These are of the scene that is being played.
	dice      *rand.Rand
	take      int
	began     time.Time
	steps     []string
	draftLeft bool
	// cleared reports that the next message is for a new conversation.
	cleared bool
	// held is the latest turn that the scenario kept open.
	held turn
}

// boot starts an agent on a new machine, and has the person exchange a first word with it.
func (r run) boot() *stage {
	changes := arrange(r.agent.Name, r.setups)
	s := &stage{
		Habits: lab.HabitsOf[r.agent.Name], agent: r.agent.Name, setup: changes.sum(), rows: usualRows,
		trial: lab.NewTrial(context.Background()), model: &stub.Model{}, began: time.Now(),
	}
	s.try(func() {
		m := lab.NewMachine(s.trial)
		s.project = filepath.Join(m.Scratch, projectFolder)
		if r.courier == viaTmux {
			s.courier, s.model = startTmux(m, r.agent)
			return
		}
		s.wilco = startWilco(m, r.agent, changes)
		s.courier, s.model = s.wilco, s.wilco.Model
	})
	s.sitDown()
	s.greet()
	s.confirm(changes)
	if s.rows != s.setup.rows { // Not sooner, since the signs of the other set-ups need room.
		s.rows = s.setup.rows
		s.resize(usualCols)
	}
	return s
}

// strike ends the agent. The machine's audit finds nothing that the scenes have not been judged for.
func (s *stage) strike() { _ = s.trial.Close() }

// prod pastes a line, and returns it if it shows. The agent has then read all that came
// before, so a message that is still unheard is lost, and not merely slow.
func (s *stage) prod() (line string) {
	if s.terminal == nil || s.dice == nil || s.promised() {
		return ""
	}
	defer func(err error) { s.err = err }(s.err)
	s.err = nil
	line = "Are you there, " + s.word()
	s.insert()
	s.press(lab.Paste(line))
	if !s.within(quiet, func() bool { return s.terminal.Shows(line) }) {
		return ""
	}
	s.rest()
	return line
}

// tidy begins a new record, and reports whether the agent is fit for more.
// The prod's line takes along whatever was left in the composer.
func (s *stage) tidy(line string) bool {
	s.record, s.clicks, s.err = judge.Record{}, 0, nil
	if s.held.Gate != nil {
		s.held.end()
		s.held = turn{}
	}
	s.press(s.setup.submit)
	if !s.within(quiet, func() bool { return s.heard(line) }) {
		return false
	}
	s.settle()
	s.resize(usualCols)
	return s.err == nil
}

func (s *stage) play(scene scene) {
	if s.err != nil {
		return
	}
	s.dice, s.take = rand.New(rand.NewPCG(scene.seed, 0)), scene.take
	s.began, s.steps, s.draftLeft = time.Now(), nil, false
	scene.play(s)
	s.settle()
}

func (s *stage) try(step func()) {
	if s.err == nil {
		s.err = s.trial.Try(step)
	}
}

func (s *stage) did(format string, args ...any) {
	s.steps = append(s.steps, time.Now().Format(clock)+" "+fmt.Sprintf(format, args...))
}

// soFar is the record, brought up to date.
func (s *stage) soFar() judge.Record {
	s.record.Log = s.model.Requests()
	for i, m := range s.record.Messages {
		s.record.Messages[i].Claimed = s.courier.claimed(m.Mark)
	}
	return s.record
}

// faults are those worth a look: tmux reports no start, ever.
func (s *stage) faults() []judge.Fault {
	return slices.DeleteFunc(s.soFar().Faults(), func(f judge.Fault) bool { return s.wilco == nil && f.Kind == judge.Unreported })
}

func (s *stage) heard(text string) bool { return judge.Record{Log: s.model.Requests()}.Heard(text) }

// promised reports that the courier has more to say about some message.
func (s *stage) promised() bool {
	return slices.ContainsFunc(s.record.Messages, func(m judge.Message) bool { return s.courier.promises(m.Mark) })
}

// await waits for something while the person presses any button that the courier shows.
// It gives up once nothing has moved for a while and the courier promises nothing.
func (s *stage) await(what string, happened func() bool) {
	var last string
	for began, moved := time.Now(), time.Now(); s.err == nil && !happened(); time.Sleep(glance) {
		if button := s.courier.click(s.draftLeft); button != "" {
			s.clicks++
			s.did("clicked %s", button)
		}
		if s.wilco != nil && s.wilco.heldByVim() {
			s.clicks++
			s.press(vimAppend)
			s.within(ignored, func() bool { return !s.wilco.heldByVim() })
		}
		if impatient := func() bool { return s.Impatient != "" && s.terminal.Shows(s.Impatient) }; impatient() {
			s.press(lab.Enter)
			s.within(ignored, func() bool { return !impatient() })
		}
		if now := fmt.Sprint(len(s.model.Requests()), s.terminal.Text()); now != last {
			last, moved = now, time.Now()
		}
		if time.Since(began) > patience || time.Since(moved) > quiet && len(s.record.Messages) > 0 && !s.promised() {
			s.err = errors.New("gave up waiting for " + what)
		}
	}
}

// within waits a limited time for something that need not happen.
func (s *stage) within(limit time.Duration, happened func() bool) bool {
	for end := time.Now().Add(limit); s.err == nil && time.Now().Before(end); time.Sleep(glance) {
		if happened() {
			return true
		}
	}
	return false
}

// pause lets time pass, as part of a scenario.
func (s *stage) pause(span time.Duration) {
	if s.err == nil {
		time.Sleep(span)
	}
}

func (s *stage) upTo(limit time.Duration) time.Duration {
	return time.Duration(s.dice.Int64N(int64(limit)))
}

// arrived waits until the model has heard every message.
func (s *stage) arrived() {
	for _, m := range s.record.Messages {
		s.await("the model to hear "+m.Mark, func() bool { return s.heard(m.Mark) })
	}
}

// settle ends a scene: all is heard, reported and answered, and the agent is at rest.
func (s *stage) settle() {
	s.arrived()
	s.await("the turn to end", func() bool {
		return !slices.ContainsFunc(s.model.Requests(), func(r stub.Request) bool { return r.Ending == "" })
	})
	s.within(quiet, func() bool { return !s.promised() })
	s.rest()
}

// rest waits for the screen to be still, but not for long: some agents never stop drawing.
func (s *stage) rest() {
	const still, limit = 400 * time.Millisecond, 5 * time.Second
	last, moved := "", time.Now()
	s.within(limit, func() bool {
		if now := s.terminal.Text(); now != last {
			last, moved = now, time.Now()
		}
		return time.Since(moved) > still
	})
}

// word is a word that no other text has.
func (s *stage) word() string {
	const letters = "bcdfghjkmpqstvwxz"
	word := []byte("zq")
	for range 6 {
		word = append(word, letters[s.dice.IntN(len(letters))])
	}
	return string(word)
}

// compose makes a message from a body, and counts it as sent.
func (s *stage) compose(b body) judge.Message {
	mark := s.word()
	m := judge.Message{Mark: mark, Body: b.with(mark), Opens: s.cleared}
	s.cleared = false
	if s.err == nil {
		s.record.Messages = append(s.record.Messages, m)
	}
	return m
}

func (s *stage) dispatch(m judge.Message, how manner) {
	s.try(func() {
		s.did("sending %.60q %s", m.Body, how)
		if !s.courier.send(m.Mark, m.Body, how) {
			s.record.Messages = slices.DeleteFunc(s.record.Messages, func(other judge.Message) bool { return other.Mark == m.Mark })
			s.record.Foreign = append(s.record.Foreign, m.Mark)
		}
	})
}

func (s *stage) send(b body) { s.dispatch(s.compose(b), patiently) }

// sendAround sends a message, and has something else happen a little before or after.
// That runs beside the stage, so it may touch only the model, the terminal and processes.
func (s *stage) sendAround(how manner, event func()) {
	const spread = 400 * time.Millisecond
	m, offset := s.compose(plainBody), s.upTo(2*spread)-spread
	if s.err != nil {
		return
	}
	s.did("the event comes %v after the send", offset)
	done := make(chan struct{})
	time.AfterFunc(offset, func() {
		event()
		close(done)
	})
	s.pause(-offset)
	s.dispatch(m, how)
	<-done
}

// A turn is one in which the scenario plays the model.
type turn struct {
	*stub.Gate
	// request is the number of the one that the agent waits on.
	request int
}

// work sends a message whose turn lasts until the scenario ends it.
func (s *stage) work(streaming bool) turn {
	m := s.compose(plainBody)
	gate := s.model.Gate(m.Mark)
	s.dispatch(m, patiently)
	s.arrived()
	t := s.hold(gate, "the turn")
	if streaming {
		t.Say("Thinking it over.\n\nAnd\n")
	}
	s.pause(300 * time.Millisecond)
	return t
}

// hold waits for the request that a gate keeps open.
func (s *stage) hold(gate *stub.Gate, what string) turn {
	s.held = turn{Gate: gate}
	s.await(what+" to begin", gate.Came)
	s.try(func() {
		request, err := gate.Reached(s.trial.Context())
		lab.Must(s.trial, err)
		s.held.request = request.N
	})
	return s.held
}

func (t turn) end() { t.Open(stub.Reply{}) }
