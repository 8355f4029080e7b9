package stub

import (
	"context"
	"slices"
	"strings"
)

// Reply is how a model ends its answer to one request. The zero Reply ends the turn.
type Reply struct {
	// Text follows the words that open every answer, such as "stub reply 3.".
	Text string
	Call *Call
	// Status, if set, is an HTTP error in place of the answer, and of the answers to its retries.
	Status int
	// InputTokens is the size that the model claims for the conversation.
	// One near the agent's limit makes it compact.
	InputTokens int
}

// Call is the use of a tool, in terms that every agent has.
type Call struct {
	// Command is a shell command. With Escalate, one that needs permission even where there is a sandbox.
	Command  string
	Escalate bool
	// Questions are put to the person, in one dialog.
	Questions []Question
	// File is the full path of one in which New replaces Old. With no Old it is written whole, and with no New it is read.
	File, Old, New string
	// Plan is put up for approval, by an agent in its plan mode. Gemini takes the name of a file that has it.
	Plan string
	// Server, Tool and Arguments call an MCP tool. With no Server, Tool is one of the agent's own.
	Server, Tool string
	Arguments    map[string]any
}

// Question is one part of a dialog.
type Question struct {
	Topic, Text string
	Options     []string
	// Several lets the person pick more than one. Codex has no such question.
	Several bool
}

// The questions that tests ask.
var (
	Colour   = Question{Topic: "Colour", Text: "Which colour?", Options: []string{"Red", "Blue"}}
	Toppings = Question{Topic: "Toppings", Text: "Which toppings?", Options: []string{"Olives", "Basil", "Capers"}, Several: true}
	Size     = Question{Topic: "Size", Text: "Which size?", Options: []string{"Small", "Medium", "Large"}}
)

// Asks is the call that puts questions.
func Asks(questions ...Question) *Call { return &Call{Questions: questions} }

// Gate holds one request open until the test answers it.
type Gate struct {
	match   func(Request) bool
	reached chan struct{}
	request Request
	steps   chan step
}

type step struct {
	Reply
	last bool
}

func newGate(match func(Request) bool) *Gate {
	// With room for steps, a test may give its answer before the request comes.
	return &Gate{match: match, reached: make(chan struct{}), steps: make(chan step, 16)}
}

// Gate holds the next request of a turn in which the model newly hears text.
func (m *Model) Gate(text string) *Gate {
	return m.GateIf(func(r Request) bool { return r.Turn && strings.Contains(r.Text(), text) })
}

// GateIf holds the next request that matches. Older gates have the first pick.
func (m *Model) GateIf(match func(Request) bool) *Gate {
	m.mu.Lock()
	defer m.mu.Unlock()
	gate := newGate(match)
	m.gates = append(m.gates, gate)
	return gate
}

func (m *Model) takeGate(request Request) *Gate {
	i := slices.IndexFunc(m.gates, func(g *Gate) bool { return g.match(request) })
	if i < 0 {
		return nil
	}
	gate := m.gates[i]
	m.gates = slices.Delete(m.gates, i, i+1)
	gate.request = request
	close(gate.reached)
	return gate
}

// Reached returns the request, once it has come.
func (g *Gate) Reached(ctx context.Context) (Request, error) {
	select {
	case <-g.reached:
		return g.request, nil
	case <-ctx.Done():
		return Request{}, ctx.Err()
	}
}

// Came reports whether it has.
func (g *Gate) Came() bool {
	select {
	case <-g.reached:
		return true
	default:
		return false
	}
}

// Remove takes away a gate whose request has not come.
func (m *Model) Remove(gate *Gate) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gates = slices.DeleteFunc(m.gates, func(g *Gate) bool { return g == gate })
}

// Say streams text, and keeps the request open.
func (g *Gate) Say(text string) { g.steps <- step{Reply: Reply{Text: text}} }

// Open ends the answer.
func (g *Gate) Open(reply Reply) { g.steps <- step{reply, true} }
