package main

import (
	"bufio"
	"encoding/json"
	"syscall"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestWaitsOutlastACrash(t *testing.T) {
	w := lab.NewMachine(t).Window("project")
	a := w.Spawn("demo", "a", "--turn", "1h")
	task := lab.Ask[protocol.Task](w, "task", "create", "Work")

	follow := w.Command("panes", "--follow", "--json")
	output, err := follow.StdoutPipe()
	lab.Must(t, err)
	lab.Must(t, follow.Start())
	lines := bufio.NewScanner(output)
	prints := func(activity protocol.Activity) {
		t.Helper()
		for pane := (protocol.Pane{}); pane.Activity != activity; lab.Must(t, json.Unmarshal(lines.Bytes(), &pane)) {
			lab.Equal(t, "there is a line with "+string(activity), lines.Scan(), true)
		}
	}
	prints(protocol.ActivityIdle)
	waited := make(chan lab.Outcome)
	go func() { waited <- w.Run("task", "wait", task.ID) }()
	a.Starts(a.Send("Begin."))
	prints(protocol.ActivityWorking)

	// Nobody else is there to start the next server.
	agent := a.Pane().PID
	w.Kill()
	lab.Must(t, syscall.Kill(agent, syscall.SIGKILL))
	prints(protocol.ActivityExited)
	w.Start()
	w.Output("task", "update", task.ID, "--state", "done")
	lab.Equal(t, "the wait's exit code", (<-waited).Code, 0)
	lab.Must(t, follow.Process.Signal(syscall.SIGINT))
	lab.Must(t, follow.Wait())
}
