package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/pty/cast"
)

func TestARecordingIsReadAsThePaneWas(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	person.run("spawn", "demo")
	recorded := func(text string) func() bool {
		return func() bool {
			file, _ := os.ReadFile(filepath.Join(person.dir, "draft.cast"))
			return strings.Contains(string(file), text)
		}
	}
	record := person.onTerminal("record", "DEMO-1", "draft.cast")
	eventually(t, "the first screen", recorded("Ask for anything"))

	attach := person.onTerminal("attach", "demo-1")
	attach.await("Ask for anything")
	attach.press("下書き")
	eventually(t, "the draft", recorded("き"))
	record.press("\x03")
	if output := record.exits(0); !strings.Contains(output, "wilco explain --cast draft.cast --agent demo") {
		t.Errorf("got %q", output)
	}

	recording, err := cast.Open(filepath.Join(person.dir, "draft.cast"))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(recording.Events, func(e cast.Event) bool { return e.Cols == 120 && e.Rows == 30 }) {
		t.Errorf("the viewer's size is not among %+v", recording.Events)
	}
	read := ask[protocol.Pane](person, "explain", "--cast", "draft.cast", "--agent", "demo")
	if read.Activity != protocol.ActivityIdle || !read.Draft || read.Delivery.State != protocol.NeedsEnter {
		t.Errorf("got %+v", read)
	}
}
