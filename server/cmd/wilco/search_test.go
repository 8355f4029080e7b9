package main

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestAnAgentFindsMessages(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	person.Output("spawn", "demo", "--name", "worker")
	person.Output("pause")
	tools := connectTools(person)
	find := func(arguments args) result { return tools.call("messages", arguments) }
	hay := strings.Repeat("hay ", 200)
	long := tools.call("send", args{"to": "worker", "body": hay + "Needle " + hay + "end"})
	for n := range 20 {
		tools.call("send", args{"to": "worker", "body": fmt.Sprint("needle ", n)})
	}

	newest := find(args{"search": "NEEDLE", "from": "user", "to": "worker", "since": "1h"})
	lab.Equal(t, "the first page", len(newest.Messages), 20)
	older := find(args{"search": "NEEDLE", "before": newest.Before}).Messages
	if len(older) != 1 || older[0].ID != long.ID || !strings.Contains(older[0].Body, "hay Needle hay") || len(older[0].Body) > 400 {
		t.Errorf("the second page is %+v", older)
	}
	lab.Equal(t, "the whole text", find(args{"id": long.ID}).Messages[0].Body, hay+"Needle "+hay+"end")
	lab.Equal(t, "an empty result", find(args{"search": "19", "thread": long.ID}).Next, "No message fits.")
	tools.refuses("messages", args{"search": "?"}, "needs a letter")
	tools.refuses("messages", args{"since": "lately"}, "like 30m")
}

func TestAFollowerFindsWhatCameToFitInAGap(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	page := func(messages ...protocol.Message) protocol.MessagePage {
		return protocol.MessagePage{Messages: messages}
	}
	asked, listed := protocol.Message{ID: "a", Seq: 1, Rev: 1, Summary: "<asked>"}, protocol.Message{ID: "b", Seq: 2, Body: "needle", Summary: "<listed>"}
	answered := protocol.Message{ID: "a", Seq: 1, Rev: 2, Turn: &protocol.Turn{Reply: "needle"}, Summary: "<answered>"}
	other, last := protocol.Message{ID: "c", Seq: 3, Summary: "<other>"}, protocol.Message{ID: "d", Seq: 4, Body: "needle", Summary: "<last>"}
	var subscriptions atomic.Int32
	impersonateServer(person, map[string]any{
		protocol.Initialize.Name:    protocol.InitializeResult{},
		protocol.MessageSearch.Name: page(listed),
		protocol.Subscribe.Name: func(conn *jsonrpc2.Conn, _ *jsonrpc2.Request) any {
			if subscriptions.Add(1) > 1 {
				return protocol.Snapshot{Seq: 9, Messages: page(last, other, listed, answered)}
			}
			_ = conn.Notify(t.Context(), protocol.StateEvent.Name, protocol.Event{Seq: 9})
			return protocol.Snapshot{Seq: 1, Messages: page(listed, asked)}
		},
	})
	follow := person.OnTerminal("messages", "--follow", "--search", "needle")
	follow.Prints("<last>")
	follow.Press("\x03")
	lab.Equal(t, "the lines", strings.Join(regexp.MustCompile("<.*>").FindAllString(follow.Exits(0), -1), ""), "<listed><answered><last>")
}
