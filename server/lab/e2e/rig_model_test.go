package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

// A turn is a real agent's turn, in which the test plays the model.
type turn struct {
	a *agent
	*stub.Gate
	// request is the one that the agent is waiting on.
	request stub.Request
	// message began the turn, if one did.
	message protocol.Message
}

// expect prepares to hold the turn in which the model hears text.
func (a *agent) expect(text string) *turn { return &turn{a: a, Gate: a.model.Gate(text)} }

// begun waits until the model is asked.
func (u *turn) begun() *turn {
	u.a.t.Helper()
	ctx, cancel := context.WithTimeout(u.a.t.Context(), patience)
	defer cancel()
	var err error
	if u.request, err = u.Reached(ctx); err != nil {
		u.a.t.Fatalf("the model of %s was not asked: %v", u.a.name, err)
	}
	return u
}

// work gives the agent a turn that lasts until the test ends it.
func (a *agent) work() *turn {
	a.t.Helper()
	body := fmt.Sprintf("Job %d.", len(a.model.Requests()))
	u := a.expect(body)
	u.message = a.starts(a.send(body))
	a.is(protocol.ActivityWorking)
	return u.begun()
}

// streams has the model speak without ending its answer.
func (u *turn) streams() *turn {
	u.a.t.Helper()
	words := fmt.Sprintf("Thinking about %d.", u.request.N)
	u.Say(words + "\n\nAnd\n")
	u.a.shows(words)
	return u
}

func (u *turn) end() { u.Open(stub.Reply{}) }

// undisturbed checks that the agent is still waiting for the same answer.
func (u *turn) undisturbed() {
	u.a.t.Helper()
	equal(u.a.t, "the ending of the running request", u.a.model.Requests()[u.request.N-1].Ending, "")
}

// calls has the model use a tool, and holds the request that brings the result.
func (u *turn) calls(call stub.Call) {
	held := u.Gate
	u.Gate = u.a.model.GateIf(func(r stub.Request) bool { return r.Turn && len(r.Results) > 0 })
	held.Open(stub.Reply{Call: &call})
}

func (u *turn) result() string {
	u.a.t.Helper()
	return strings.Join(u.begun().request.Results, "\n")
}

type arguments = map[string]any

// tool calls one of Wilco's MCP tools, and returns what the model is told.
func (u *turn) tool(name string, args arguments) string {
	u.a.t.Helper()
	u.calls(stub.Call{Server: "wilco", Tool: name, Arguments: args})
	return u.result()
}

// guarded has the model ask to run a command that needs permission, and ends the turn after it.
func (u *turn) guarded() (ran func() bool) {
	file := fmt.Sprintf("approved-%d", u.request.N)
	u.Open(stub.Reply{Call: &stub.Call{Command: "touch " + file, Escalate: true}})
	return func() bool { return exists(filepath.Join(u.a.w.Root, file)) }
}

// approve answers a permission prompt as the person. An agent ignores keys for a moment after it asks.
func (a *agent) approve(ran func() bool) {
	a.t.Helper()
	throughout(a.t, aWhile, "the guarded command waits", func() bool { return !ran() })
	a.press("1")
	eventually(a.t, "the approved command to run", ran)
}
