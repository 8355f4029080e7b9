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

func TestAWaitForAMessageOutlastsACrashAndEndsAtAStop(t *testing.T) {
	t.Parallel()
	w := lab.NewMachine(t).Window("project")
	a := w.Spawn("demo", "a", "--turn", "10ms")
	w.Output("pause")
	follow := w.OnTerminal("messages", "--follow")
	send := w.OnTerminal("send", "a", "Across a crash.", "--wait", "ended", "--timeout", "0")
	send.Prints("queued: paused")
	follow.Prints("queued: paused")

	tool, waited := connectTools(w.Caller), make(chan string, 1)
	id := w.Messages(func(protocol.Message) bool { return true })[0].ID
	go func() {
		text, _ := tool.try("wait", args{"id": id})
		waited <- text
	}()
	tool.call("status", args{"id": id}) // By its end the wait has most likely reached the server.

	w.Kill()
	w.Start()
	w.Output("resume")
	lab.Contains(t, "the tool's receipt", <-waited, `"started":true`)
	lab.Contains(t, "the receipt", send.Exits(0), "turn ended")
	lab.Equal(t, "copies", a.Heard("Across a crash."), 1)
	follow.Prints("turn ended")

	w.Output("pause")
	send = w.OnTerminal("send", "a", "Up to a stop.", "--wait", "ended", "--timeout", "0")
	send.Prints("queued: paused")
	w.Stop()
	lab.Contains(t, "the wait", send.Exits(3), "The server", "no reason to resend")
	lab.Contains(t, "the list", follow.Exits(1), "The server has stopped")
}
