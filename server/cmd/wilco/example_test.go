package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestTheManualsExampleClient(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../docs/protocol.md")
	example := regexp.MustCompile("(?s)```js\n(.*?)```").FindSubmatch(page)
	if example == nil {
		t.Fatalf("the page has no example: %v", err)
	}
	person := newPerson(t)
	person.Output("spawn", "demo", "--name", "prüfer", "--", "--turn", "10ms")

	node := person.Command(write(person, "client.mjs", string(example[1])), "prüfer", "Review 日本語")
	if node.Path, err = exec.LookPath("node"); err != nil {
		t.Fatal(err)
	}
	output, err := node.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	sent := lab.Ask[[]protocol.Message](person, "messages")[0]
	if sent.Body != "Review 日本語" || sent.Turn == nil || sent.Turn.Reply == "" || strings.TrimSpace(string(output)) != sent.Turn.Reply {
		t.Errorf("it printed %q for %+v", output, sent)
	}
}
