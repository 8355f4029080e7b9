package lab

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

// A Turn is a real agent's turn, in which the test plays the model.
type Turn struct {
	Agent *Agent
	*stub.Gate
	// Request is the one that the agent is waiting on.
	Request stub.Request
	// Message began the turn, if one did.
	Message protocol.Message
}

// Expect prepares to hold the turn in which the model hears text.
func (a *Agent) Expect(text string) *Turn { return &Turn{Agent: a, Gate: a.Model.Gate(text)} }

// Begun waits until the model is asked.
func (u *Turn) Begun() *Turn {
	u.Agent.T.Helper()
	ctx, cancel := context.WithTimeout(u.Agent.T.Context(), Patience)
	defer cancel()
	var err error
	if u.Request, err = u.Reached(ctx); err != nil {
		u.Agent.T.Fatalf("the model of %s was not asked: %v", u.Agent.Name, err)
	}
	return u
}

// Work gives the agent a turn that lasts until the test ends it.
func (a *Agent) Work() *Turn {
	a.T.Helper()
	body := fmt.Sprintf("Job %d.", len(a.Model.Requests()))
	u := a.Expect(body)
	u.Message = a.Starts(a.Send(body))
	a.Is(protocol.ActivityWorking)
	return u.Begun()
}

// Streams has the model speak without ending its answer.
func (u *Turn) Streams() *Turn {
	u.Agent.T.Helper()
	words := fmt.Sprintf("Thinking about %d.", u.Request.N)
	u.Say(words + "\n\nAnd\n")
	u.Agent.Shows(words)
	return u
}

// End ends the answer, and with it the turn.
func (u *Turn) End() { u.Open(stub.Reply{}) }

// Interrupted has the person interrupt the turn. OpenCode forgets a first Esc 5 s after any earlier one, so they may have to try again.
func (u *Turn) Interrupted() {
	a := u.Agent
	a.T.Helper()
	Eventually(a.T, "the agent to hang up", func() bool {
		a.Presses(a.Interrupt)
		return before(time.Now().Add(5*AWhile), func() bool { return a.Model.Requests()[u.Request.N-1].Ending != "" })
	})
}

// Undisturbed checks that the agent is still waiting for the same answer.
func (u *Turn) Undisturbed() {
	u.Agent.T.Helper()
	Equal(u.Agent.T, "the ending of the running request", u.Agent.Model.Requests()[u.Request.N-1].Ending, "")
}

// Calls has the model use a tool, and holds the request that brings the result.
func (u *Turn) Calls(call stub.Call) {
	held := u.Gate
	u.Gate = u.Agent.Model.GateIf(func(r stub.Request) bool { return r.Turn && len(r.Results) > 0 })
	held.Open(stub.Reply{Call: &call})
}

// Result waits for what the model is told after a call.
func (u *Turn) Result() string {
	u.Agent.T.Helper()
	return strings.Join(u.Begun().Request.Results, "\n")
}

// Tool calls one of Wilco's MCP tools, and returns what the model is told.
func (u *Turn) Tool(name string, args map[string]any) string {
	u.Agent.T.Helper()
	u.Calls(stub.Call{Server: "wilco", Tool: name, Arguments: args})
	return u.Result()
}

// Guarded has the model ask to run a command that needs permission, and ends the turn after it.
func (u *Turn) Guarded() (ran func() bool) {
	file := fmt.Sprintf("approved-%d", u.Request.N)
	u.Open(stub.Reply{Call: &stub.Call{Command: "touch " + file, Escalate: true}})
	return func() bool { return Exists(filepath.Join(u.Agent.Window.Root, file)) }
}

// Permitted has the model run a command, lets it as the person if the agent asks, and waits for its end.
// Output that a test needs has to go to a file: a Qwen that stalls as the command ends tells its model of none.
func (u *Turn) Permitted(command string) {
	a := u.Agent
	a.T.Helper()
	asked := len(a.Model.Requests())
	u.Calls(stub.Call{Command: command})
	answered := func() bool {
		return slices.ContainsFunc(a.Model.Requests()[asked:], func(r stub.Request) bool { return r.Turn && len(r.Results) > 0 })
	}
	Eventually(a.T, "a result or a prompt", func() bool { return answered() || a.Pane().Activity == protocol.ActivityBlocked })
	if !answered() {
		Throughout(a.T, AWhile, "the command waits", func() bool { return !answered() })
		a.Presses(a.Allow)
	}
	u.Result()
}
