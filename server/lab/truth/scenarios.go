package main

import (
	"net/http"
	"time"

	"wilco/server/lab"
	"wilco/server/lab/stub"
)

// A scenario is a situation in which messages are sent. It knows neither the courier nor the agent.
type scenario struct {
	name     string
	perRound int
	play     func(*stage)
	// short lists the agents that play it in the short pass.
	short []string
}

var scenarios = []scenario{
	{"idle", 1, sends([]body{plainBody}), nil},
	{"long", 1, sends(longBodies), []string{"qwen"}},
	{"many-lined", 1, sends(manyLinedBodies), []string{"copilot"}},
	{"non-latin", 2, sends(nonLatinBodies), []string{"opencode"}},
	{"awkward", 4, sends(awkwardBodies), []string{"gemini"}},
	{"burst", 1, burst, []string{"claude"}},
	{"mid-turn", 2, midTurn, []string{"opencode", "qwen"}},
	{"draft", 1, halfALine, []string{"gemini"}},
	{"draft-race", 1, draftRace, []string{"codex"}},
	{"draft-left", 1, draftLeft, []string{"claude"}},
	{"permission", 3, permission, []string{"codex", "copilot"}},
	{"question", 1, question, []string{"claude", "qwen"}},
	{"interrupt", 2, interrupt, []string{"codex"}},
	{"api-error", 1, apiError, []string{"claude"}},
	{"resume", 1, resume, []string{"codex"}},
	{"narrow", 1, narrow, []string{"claude"}},
}

func scenarioNames() (names []string) {
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	return names
}

// inTurn picks the variants of a scenario one after another.
func inTurn[T any](s *stage, variants ...T) T { return variants[s.take%len(variants)] }

func sends(bodies []body) func(*stage) {
	return func(s *stage) { s.send(inTurn(s, bodies...)) }
}

func burst(s *stage) {
	for range 5 {
		s.send(plainBody)
	}
}

// midTurn sends before the model's first word or while it speaks, patiently or urgently.
func midTurn(s *stage) {
	t := s.work(inTurn(s, true, false))
	s.dispatch(s.compose(plainBody), inTurn(s, false, false, true, true))
	s.pause(time.Second + s.upTo(time.Second))
	t.end()
}

// halfALine sends while the person stops to think.
func halfALine(s *stage) {
	d := s.newDraft()
	s.write(d.first)
	s.pause(s.upTo(time.Second))
	s.send(plainBody)
	s.pause(s.upTo(2 * time.Second))
	s.finish(d)
}

// draftRace sends just as the person begins to type.
func draftRace(s *stage) {
	d := s.newDraft()
	s.sendAround(false, func() { s.terminal.Type(d.first, keystroke) })
	s.finish(d)
}

// draftLeft has the person come back to half a line only once the message has gone in.
func draftLeft(s *stage) {
	d := s.newDraft()
	s.write(d.first)
	s.draftLeft = true
	s.send(plainBody)
	s.settle()
	s.sees(d.first)
	s.draftLeft = false
	s.finish(d)
}

// permission has a prompt open before, during or after an urgent message's way in.
func permission(s *stage) {
	t := s.work(inTurn(s, false, true))
	call, ran := s.guarded()
	s.sendAround(inTurn(s, true, true, false), func() { t.Open(stub.Reply{Call: call}) })
	s.allows(t, ran)
}

func question(s *stage) {
	t := s.work(false)
	s.sendAround(inTurn(s, false, true), func() { t.Open(stub.Reply{Call: stub.Asks(stub.Colour)}) })
	s.answers(t)
}

// interrupt has the person end a turn, with a message waiting or about to come.
func interrupt(s *stage) {
	t := s.work(inTurn(s, true, true, false))
	waiting := inTurn(s, true, false)
	if waiting {
		s.send(plainBody)
		s.pause(lab.Beat + s.upTo(time.Second))
	}
	s.interrupts(t)
	if !waiting {
		s.pause(s.upTo(time.Second))
		s.send(plainBody)
	}
}

// apiError fails a turn for good, or until the agent's first retry.
func apiError(s *stage) {
	t := s.work(false)
	status := inTurn(s, http.StatusBadRequest, http.StatusInternalServerError)
	if status == http.StatusInternalServerError {
		s.model.GateIf(func(r stub.Request) bool { return r.Turn }).Open(stub.Reply{})
	}
	s.sendAround(false, func() { t.Open(stub.Reply{Status: status}) })
}

// resume sends while the agent is on its way back into the conversation.
func resume(s *stage) {
	s.try(s.courier.restart)
	s.sitDown()
	s.pause(s.upTo(4 * time.Second))
	s.send(plainBody)
}

// narrow has a wrapped body and then a permission prompt in a narrow pane.
func narrow(s *stage) {
	s.resize(inTurn(s, 40, 30, 50))
	s.send(inTurn(s, manyLinedBodies[0], nonLatinBodies[0], longBodies[0]))
	s.settle()
	permission(s)
	s.settle()
	s.resize(usualCols)
}
