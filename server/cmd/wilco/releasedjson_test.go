package main

import (
	"fmt"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

// shape adds the fields of a value, down to a depth. Below that are the protocol's own types.
func (p *promises) shape(name string, value any, depth int) {
	switch value := value.(type) {
	case map[string]any:
		p.add("%s: object", name)
		for field, inner := range value {
			if depth > 0 {
				p.shape(name+"."+field, inner, depth-1)
			}
		}
	case []any:
		p.add("%s: array", name)
		for _, item := range value {
			p.shape(name+"[]", item, depth)
		}
	default:
		p.add("%s: %s", name, strings.Replace(fmt.Sprintf("%T", value), "float64", "number", 1))
	}
}

func TestReleasedJSON(t *testing.T) {
	t.Parallel()
	person := withPrograms(newPerson(t), map[string]string{"claude": "echo 1.0.0"})
	var p promises
	// prints runs a verb, which may be two words, and returns the id in its value.
	prints := func(c lab.Caller, depth int, verb string, args ...string) string {
		t.Helper()
		output, _ := c.Command(append(append(strings.Fields(verb), "--json"), args...)...).Output()
		var value any
		decode(t, output, &value)
		p.shape(verb+" ", value, depth)
		object, _ := value.(map[string]any)
		id, _ := object["id"].(string)
		return id
	}
	idle := func() {
		lab.Eventually(t, "an idle agent", func() bool { return lab.Ask[[]protocol.Pane](person, "panes")[0].Activity == protocol.ActivityIdle })
	}

	prints(person, 1, "--version")
	prints(person, 1, "server start")
	prints(person, 1, "spawn", "demo", "--", "--turn", "10ms")
	prints(person, 1, "rename", "demo-1", "worker")
	ended := prints(person, 2, "send", "worker", "first", "--wait", "ended")
	prints(person, 1, "status", ended)
	prints(person, 2, "explain", ended)
	idle()
	prints(person, 2, "panes")
	prints(person, 1, "read", "worker")
	prints(person, 1, "record", "worker", "idle.cast", "--for", "0.1")
	prints(person, 1, "explain --cast=idle.cast", "--agent=demo")
	prints(person, 2, "doctor")
	prints(person, 1, "setup", "demo")

	for _, verb := range []string{"submit", "discard"} {
		staged := lab.Ask[protocol.Message](person, "send", "worker", verb, "--no-submit").ID
		lab.Eventually(t, "a staged message", func() bool { return lab.Ask[[]protocol.Pane](person, "panes")[0].Stuck == staged })
		prints(person, 1, verb, staged)
		idle()
	}

	prints(person, 1, "pause")
	held := prints(person, 1, "send", "worker", "held")
	prints(person, 1, "send all", "to everyone")
	prints(person, 1, "withdraw", held)
	prints(person, 1, "resend", held)
	prints(person, 1, "messages", "--limit", "1")
	task := prints(person, 2, "task create", "Fix it", "--assign", "worker")
	prints(person, 1, "task update", task, "--state", "done")
	prints(person, 1, "task show", task)
	prints(person, 1, "task list")
	prints(person, 1, "clear")

	// The tool list cannot give the schema of send, which has two results.
	for to, depth := range map[string]int{"worker": 1, "all": 2} {
		text, _ := connectTools(person).try("send", args{"to": to, "body": "from a tool to " + to})
		var value any
		decode(t, []byte(text), &value)
		p.shape("mcp send to "+to+" ", value, depth)
	}

	prints(person, 2, "status nothing")
	prints(person, 1, "restart", "worker")
	prints(person, 1, "server status")
	person.Output("server", "stop")
	prints(person, 1, "server restart")
	prints(person, 1, "close", "worker")
	prints(person, 1, "resume")
	prints(person, 1, "server stop")
	p.keep(t, "json")
}
