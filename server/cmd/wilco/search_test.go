package main

import (
	"fmt"
	"strings"
	"testing"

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
