package main

import (
	"encoding/json"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"wilco/protocol"
	"wilco/server/lab"
)

type args = map[string]any

// tools is an agent's connection to `wilco mcp`.
type tools struct {
	t       lab.T
	session *sdk.ClientSession
}

func connectTools(c lab.Caller) tools {
	c.T.Helper()
	return toolsOf(c.T, c.Command("mcp"))
}

func toolsOf(t lab.T, server *exec.Cmd) tools {
	t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
	lab.Must(t, err)
	t.Cleanup(func() { session.Close() })
	return tools{t, session}
}

// result has the fields of all the tools' results that the tests look at.
type result struct {
	ID, Name, From, To, Body, Details string
	Status, Hold, State, Reply, Next  string
	Started, TimedOut, You            bool
	Message                           *result
	Messages, Panes, Tasks            []result
	Profiles                          []string
	Before                            int64
}

// try returns the text that the model would read, and whether it is an error.
func (m tools) try(name string, arguments args) (text string, failed bool) {
	m.t.Helper()
	answer, err := m.session.CallTool(m.t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return err.Error(), true
	}
	if !answer.IsError && answer.StructuredContent == nil {
		m.t.Errorf("%s has no structured result", name)
	}
	return answer.Content[0].(*sdk.TextContent).Text, answer.IsError
}

func (m tools) call(name string, arguments args) (r result) {
	m.t.Helper()
	text, failed := m.try(name, arguments)
	if err := json.Unmarshal([]byte(text), &r); failed || err != nil || r.Next == "" {
		m.t.Fatalf("%s %v: want a result that says what to do next, got %s", name, arguments, text)
	}
	return r
}

func (m tools) refuses(name string, arguments args, saying string) {
	m.t.Helper()
	if text, failed := m.try(name, arguments); !failed || !strings.Contains(text, saying) {
		m.t.Errorf("%s %v: want a refusal with %q, got %s", name, arguments, saying, text)
	}
}

func TestToolList(t *testing.T) {
	t.Parallel()
	list, err := connectTools(newPerson(t)).session.ListTools(t.Context(), nil)
	lab.Must(t, err)
	readOnly := map[string]bool{}
	for _, tool := range list.Tools {
		readOnly[tool.Name] = tool.Annotations.ReadOnlyHint
		if hints := tool.Annotations; tool.Name == "spawn" && (!*hints.DestructiveHint || !*hints.OpenWorldHint) {
			t.Errorf("a client could skip its prompt for spawn: %+v", hints)
		}
	}
	if want := map[string]bool{
		"status": true, "messages": true, "wait": true, "panes": true, "task_list": true, "task_wait": true, "pane_wait": true,
		"send": false, "withdraw": false, "inbox": false, "task_create": false, "task_update": false, "spawn": false,
	}; !maps.Equal(readOnly, want) {
		t.Errorf("read-only hints are %v", readOnly)
	}
}

func TestAnAgentKnowsItselfAfterARename(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	first := connectTools(asPane(person, "lead"))
	person.Output("rename", "lead", "retired")
	person.Output("spawn", "demo", "--name", "lead")
	if panes := first.call("panes", nil).Panes; !panes[0].You || panes[1].You {
		t.Errorf("got %+v", panes)
	}
}

func TestGlobalWiringHasToolsOnlyInAPane(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	outside := toolsOf(t, person.Command("mcp", "--pane-only"))
	if list, err := outside.session.ListTools(t.Context(), nil); err != nil || len(list.Tools) > 0 {
		t.Errorf("got %+v, %v", list, err)
	}
	toolsOf(t, asPane(person, "lead").Command("mcp", "--pane-only")).call("panes", nil)
}

func TestAgentHandsOverWork(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	lead := connectTools(asPane(person, "lead"))

	lead.refuses("spawn", args{"agent": "demo", "args": []string{"--turn", "1s"}}, "args")
	lead.refuses("spawn", args{"agent": "/bin/sh"}, "demo")
	if spawned := lead.call("spawn", args{"agent": "demo", "name": "worker"}); spawned.Name != "worker" {
		t.Fatalf("got %+v", spawned)
	}
	if list := lead.call("panes", nil); len(list.Panes) != 2 || !list.Panes[0].You || list.Panes[1].You || !slices.Contains(list.Profiles, "demo") {
		t.Errorf("got %+v", list)
	}

	sent := lead.call("send", args{"to": "worker", "body": "take 1s over this"})
	if ended := lead.call("wait", args{"id": sent.ID, "until": "ended"}); !ended.Started || !strings.Contains(ended.Reply, "pretended") {
		t.Errorf("got %+v", ended)
	}
	if from := lab.Ask[protocol.Message](person, "status", sent.ID).From; from != "lead" {
		t.Errorf("sent as %q", from)
	}
	lead.refuses("send", args{"to": "worker", "body": "x", "from": "user"}, "from")
	lead.refuses("send", args{"to": "wroker", "body": "x"}, "worker")

	details := strings.Repeat("Detail. ", 100) + "End."
	task := lead.call("task_create", args{"title": "Fix it", "details": details, "assign": "worker"})
	if task.State != "pending" || task.Message == nil || task.Message.To != "worker" {
		t.Fatalf("got %+v", task)
	}
	if listed := lead.call("task_list", nil).Tasks; len(listed) != 1 || len(listed[0].Details) >= len(details) {
		t.Errorf("got %+v", listed)
	}
	if whole := lead.call("task_list", args{"id": task.ID}).Tasks[0]; whole.Details != details {
		t.Errorf("got %+v", whole)
	}
	lead.refuses("task_update", args{"id": task.ID, "state": "finished"}, "in_progress")
	lead.call("task_update", args{"id": task.ID, "state": "done"})
	if open := lead.call("task_list", args{"open": true}).Tasks; len(open) != 0 {
		t.Errorf("got %+v", open)
	}
}

func TestHeldMessageIsTakenFromTheInbox(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	lead, worker := connectTools(asPane(person, "lead")), connectTools(asPane(person, "worker"))

	held := lead.call("send", args{"to": "worker", "body": "a question"})
	if held.Status != "queued" || held.Hold == "" || held.Started || !strings.Contains(strings.ToLower(held.Next), "do not resend") {
		t.Fatalf("got %+v", held)
	}
	if waited := lead.call("wait", args{"id": held.ID, "timeout_seconds": 0.01}); !waited.TimedOut || waited.Started {
		t.Errorf("got %+v", waited)
	}
	worker.refuses("withdraw", args{"id": held.ID}, "own")

	if previews := worker.call("inbox", nil).Messages; len(previews) != 1 || lead.call("status", args{"id": held.ID}).Status != "queued" {
		t.Errorf("a look at the inbox gave %+v, or took the message", previews)
	}
	if taken := worker.call("inbox", args{"take": true}).Messages; len(taken) != 1 || taken[0].From != "lead" || taken[0].Body != "a question" {
		t.Errorf("got %+v", taken)
	}
	if receipt := lead.call("wait", args{"id": held.ID}); !receipt.Started {
		t.Errorf("got %+v", receipt)
	}

	long := lead.call("send", args{"to": "worker", "body": strings.Repeat("long ", 4000)})
	if left := worker.call("inbox", args{"take": true}); len(left.Messages) != 0 || !strings.Contains(left.Next, "as a prompt") {
		t.Errorf("a body that the agent would cut was taken: %.200v", left)
	}
	lead.call("withdraw", args{"id": long.ID})

	reply := worker.call("send", args{"reply_to": held.ID, "body": "an answer"})
	if withdrawn := worker.call("withdraw", args{"id": reply.ID}); withdrawn.To != "lead" || withdrawn.Status != "withdrawn" {
		t.Errorf("got %+v", withdrawn)
	}
}

func TestToolsOutliveTheServer(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	pane := connectTools(asPane(person, "lead"))
	outside := connectTools(person)
	held := outside.call("send", args{"to": "lead", "body": "never typed at a shell"})

	person.Output("server", "stop")
	pane.refuses("panes", nil, "changed nothing")
	if after := outside.call("status", args{"id": held.ID}); after.Status != "queued" {
		t.Errorf("got %+v", after)
	}
}
