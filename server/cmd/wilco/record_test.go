package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/pty/cast"
	"wilco/server/lab"
)

func TestARecordingIsReadAsThePaneWas(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	person.Output("spawn", "demo")
	recorded := func(text string) func() bool {
		return func() bool {
			file, _ := os.ReadFile(filepath.Join(person.Dir, "draft.cast"))
			return strings.Contains(string(file), text)
		}
	}
	record := person.OnTerminal("record", "DEMO-1", "draft.cast")
	lab.Eventually(t, "the first screen", recorded("Ask for anything"))

	attach := person.OnTerminal("attach", "demo-1")
	attach.Prints("Ask for anything")
	attach.Press("下書き")
	lab.Eventually(t, "the draft", recorded("き"))
	record.Press("\x03")
	if output := record.Exits(0); !strings.Contains(output, "wilco explain --cast draft.cast --agent demo") {
		t.Errorf("got %q", output)
	}

	recording, err := cast.Open(filepath.Join(person.Dir, "draft.cast"))
	lab.Must(t, err)
	if !slices.ContainsFunc(recording.Events, func(e cast.Event) bool { return e.Cols == 120 && e.Rows == 30 }) {
		t.Errorf("the viewer's size is not among %+v", recording.Events)
	}
	read := lab.Ask[protocol.Pane](person, "explain", "--cast", "draft.cast", "--agent", "demo")
	if read.Activity != protocol.ActivityIdle || !read.Draft || read.Delivery.State != protocol.NeedsEnter {
		t.Errorf("got %+v", read)
	}
}
