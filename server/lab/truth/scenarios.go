package main

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"wilco/server/lab"
	"wilco/server/lab/judge"
	"wilco/server/lab/stub"
)

// A scenario is a situation in which messages are sent.
type scenario struct {
	name     string
	perRound int
	play     func(*stage)
	// needs, if set, picks the runs that can play it.
	needs func(run) bool
	// short lists the agents that play it in the short pass.
	short []string
}

var scenarios = []scenario{
	{"idle", 1, sends([]body{plainBody}), nil, nil},
	{"long", 1, sends(longBodies), nil, []string{"qwen"}},
	{"many-lined", 1, sends(manyLinedBodies), nil, []string{"copilot"}},
	{"non-latin", 2, sends(nonLatinBodies), nil, []string{"opencode"}},
	{"awkward", 4, sends(awkwardBodies), nil, []string{"gemini"}},
	{"burst", 1, burst, nil, []string{"pi"}},
	{"mid-turn", 2, midTurn, nil, []string{"kilo"}},
	{"draft", 1, halfALine, nil, []string{"gemini"}},
	{"draft-race", 1, draftRace, nil, []string{"codex"}},
	{"draft-left", 1, draftLeft, nil, []string{"claude"}},
	{"permission", 3, permission, nil, []string{"copilot"}},
	{"question", 1, question, nil, []string{"claude"}},
	{"interrupt", 2, interrupt, nil, []string{"codex"}},
	{"api-error", 1, apiError, nil, []string{"claude"}},
	{"resume", 1, resume, nil, []string{"codex"}},
	{"narrow", 1, narrow, nil, nil},
	{"clear", 1, clearByHand, nil, []string{"pi"}},
	{"subagent", 1, subagent, withSubagents, []string{"claude"}},
	{"clear-command", 1, clearByCommand, throughWilco, []string{"codex"}},
	{"answered", 2, answered, throughWilco, []string{"qwen"}},
	{"killed", 2, killed, throughWilco, []string{"pi"}},
	{"restart-queued", 1, restartQueued, throughWilco, []string{"codex"}},
}

func throughWilco(r run) bool { return r.courier == viaWilco }

func withSubagents(r run) bool { return delegations[r.agent.Name].tool != "" }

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
	s.dispatch(s.compose(plainBody), inTurn(s, patiently, patiently, urgently, urgently))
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
	s.sendAround(patiently, func() { s.terminal.Type(d.first, keystroke) })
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
	s.sendAround(inTurn(s, urgently, urgently, patiently), func() { t.Open(stub.Reply{Call: call}) })
	s.allows(t, ran)
}

func question(s *stage) {
	t := s.work(false)
	s.sendAround(inTurn(s, patiently, urgently), func() { t.Open(stub.Reply{Call: stub.Asks(stub.Colour)}) })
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
	s.sendAround(patiently, func() { t.Open(stub.Reply{Status: status}) })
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

// clearByHand sends just as the person submits the command for a new conversation.
func clearByHand(s *stage) {
	s.insert()
	s.press(lab.Paste(s.NewConversation))
	s.sees(s.NewConversation)
	s.rest()
	s.cleared = true
	s.sendAround(patiently, func() { _, _ = s.terminal.TTY.WriteString(s.setup.pick) })
}

// clearByCommand has that command in Wilco's queue, between two messages.
func clearByCommand(s *stage) {
	s.send(plainBody)
	s.try(func() { s.wilco.command(s.NewConversation) })
	s.cleared = true
	s.send(plainBody)
}

// subagent sends while one is waiting for its model.
func subagent(s *stage) {
	t, job, finding := s.work(false), s.word(), s.word()
	s.record.Asides, s.delegated = append(s.record.Asides, finding), true
	gate := s.model.GateIf(func(r stub.Request) bool {
		return slices.ContainsFunc(r.Prompts, func(prompt string) bool { return strings.Contains(prompt, job) })
	})
	t.Open(stub.Reply{Call: delegations[s.agent].call("Look into " + job)})
	s.await("the subagent, or a prompt for it", func() bool { return gate.Came() || s.asked(s.Permission) })
	if !gate.Came() {
		s.pause(time.Second) // An agent ignores keys for a moment after it asks.
		s.pressFor("the allowed subagent", gate.Came, s.Allow...)
	}
	aside := s.hold(gate, "the subagent")
	s.pause(s.upTo(time.Second))
	m := s.compose(plainBody)
	s.dispatch(m, inTurn(s, patiently, urgently))
	s.within(reading, func() bool { return s.heard(m.Mark) }) // Only a subagent in the background lets it by.
	aside.Open(stub.Reply{Text: finding})
}

// answered has a dialog answered with `wilco answer`, while a message waits behind it.
func answered(s *stage) {
	t := s.work(false)
	call, ran := s.guarded()
	dialog := judge.Dialog{Request: t.request, Choice: inTurn(s, judge.Allow, "Large", judge.Deny, "Small", judge.Deny, "Medium")}
	if slices.Contains(stub.Size.Options, dialog.Choice) {
		call, dialog.Options = stub.Asks(stub.Size), stub.Size.Options
	}
	s.sendAround(apart, func() { t.Open(stub.Reply{Call: call}) })
	s.decides(dialog, ran)
}

// killed has the server die around a send, at the agent's prompt or during a turn that then ends unseen.
func killed(s *stage) {
	end := func() {}
	if inTurn(s, false, true) {
		end = s.work(inTurn(s, true, true, false, false)).end
	}
	s.sendAround(inTurn(s, urgently, urgently, patiently), s.wilco.kill)
	end()
	s.pause(s.upTo(time.Second))
	s.try(s.wilco.revive)
	s.send(plainBody)
}

// restartQueued restarts the agent during a turn, with messages in Wilco's queue or its own.
func restartQueued(s *stage) {
	s.work(inTurn(s, true, true, false))
	for range 3 {
		s.dispatch(s.compose(plainBody), inTurn(s, patiently, urgently))
	}
	s.pause(s.upTo(time.Second))
	s.try(s.courier.restart)
	s.sitDown()
}
