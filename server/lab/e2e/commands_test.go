package e2e

import (
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestAWaitTellsOfATurnThatWentWrong(t *testing.T) {
	w := open(t)
	a := w.Spawn("codex", "a")

	a.Model.Gate("Doomed.").Open(stub.Reply{Status: 400})
	out := w.Run("send", "all", "Doomed.", "--wait", "ended")
	lab.Equal(t, "the exit code after an error", out.Code, 4)
	failed := a.Finishes(w.First("the message", from(protocol.Person)))
	lab.Equal(t, "the outcome", failed.Turn.Outcome, protocol.OutcomeError)
	lab.Equal(t, "the exit code of a wait for the start", w.Run("status", failed.ID, "--wait", "started").Code, 0)

	turn := a.Work().Streams()
	a.Presses(a.Interrupt)
	lab.Equal(t, "the exit code after an interrupt", w.Run("status", turn.Message.ID, "--wait", "ended").Code, 4)
	lab.Equal(t, "the exit code after a good turn", w.Run("send", "a", "Fine.", "--wait", "ended").Code, 0)
}

func TestNothingThatWasHeldBackReachesTheModel(t *testing.T) {
	w := open(t)
	a, b := w.Spawn("codex", "a"), w.Spawn("demo", "b", "--turn", "10ms")
	turn := a.Work()
	assign := func(title string) protocol.Task {
		return lab.Ask[protocol.Task](w, "task", "create", title, "--assign", "a")
	}
	cancelled, done, moved := assign("Cancelled job"), assign("Finished job"), assign("Moved job")
	lab.Ask[any](w, "task", "update", cancelled.ID, "--state", "cancelled")
	lab.Ask[any](w, "task", "update", done.ID, "--state", "done")
	b.Finishes(*lab.Ask[protocol.Task](w, "task", "update", moved.ID, "--assign", "b").Message)

	lab.Ask[any](w, "rename", "a", "renamed")
	for _, task := range []protocol.Task{cancelled, done, moved} {
		lab.Equal(t, "the message of "+task.Title, w.Current(*task.Message).Status, protocol.StatusWithdrawn)
		lab.Contains(t, "the refusal of a resend", w.Refused(protocol.CodeWrongState, "resend", task.Message.ID), task.ID)
		before := lab.Ask[protocol.Task](w, "task", "show", task.ID)
		lab.Contains(t, "the refusal", turn.Tool("task_update", arguments{"id": task.ID, "state": "in_progress"}), "Stop work on it")
		a.AsPane().Refused(protocol.CodeForbidden, "task", "update", task.ID, "--assign", "renamed")
		lab.Equal(t, "updates", len(lab.Ask[protocol.Task](w, "task", "show", task.ID).History), len(before.History))
	}
	lab.Ask[any](w, "rename", "renamed", "a")
	turn.End()
	a.Finishes(a.Send("The next in line."))
	for _, task := range []protocol.Task{cancelled, done, moved} {
		lab.Equal(t, "copies of "+task.Title, a.Heard(task.Title), 0)
	}

	t.Log("A task that is given back is the agent's again.")
	for _, task := range []protocol.Task{cancelled, moved} {
		a.Finishes(*lab.Ask[protocol.Task](w, "task", "update", task.ID, "--assign", "a").Message)
		lab.Ask[any](a.AsPane(), "task", "update", task.ID, "--state", "done")
	}

	t.Log("The copy of a staged message is staged.")
	staged := lab.Await(w, a.Send("Staged.", "--no-submit"), protocol.NeedsEnter)
	w.Do("discard", staged)
	again := w.Do("resend", lab.Await(w, staged, protocol.StatusFailed))
	lab.Stays(w, again, protocol.NeedsEnter)
	lab.Equal(t, "copies of the staged text", a.Heard(staged.Body), 0)
}

func TestAnotherWindowsMissingPaneStaysMissing(t *testing.T) {
	api, web := twoWindows(t)
	web.Spawn("demo", "reviewer")
	api.Sees("web/reviewer")
	for _, body := range []string{"First.", "Second."} {
		api.Run("send", "web/typo", body)
		m := api.First(body, func(m protocol.Message) bool { return m.Body == body })
		lab.Eventually(t, "the other window's answer", func() bool { m = api.Current(m); return m.Finished || m.HoldDetail != "it has not reported yet" })
		lab.Equal(t, "the reason", m.Reason, protocol.ReasonRefused)
		lab.Contains(t, "the refusal", m.Summary, "reviewer")
	}
	web.Refused(protocol.CodeNotFound, "send", "typo", "From its own window.")
}

func TestAKeyKnowsAnotherWindowsPane(t *testing.T) {
	api, web := twoWindows(t)
	reviewer := web.Spawn("demo", "reviewer", "--turn", "10ms")
	api.Sees("web/reviewer")
	m := api.Send("web/reviewer", "Once.", "--key", "k")
	crosses(reviewer, api, m)

	lab.Ask[any](web, "rename", "reviewer", "retired")
	reviewer.Name = "retired"
	api.Sees("web/retired")
	for _, to := range []string{"web/reviewer", "web/retired", web.Root + "/Retired"} {
		lab.Equal(t, "a retry to "+to, api.Send(to, "Once.", "--key", "k").ID, m.ID)
	}
	lab.Ask[any](web, "spawn", "demo", "--name", "reviewer")
	api.Sees("web/reviewer")
	out := api.Run("send", "web/reviewer", "Once.", "--key", "k")
	lab.Equal(t, "the exit code for a new pane", out.Code, 1)
	lab.Contains(t, "the refusal", out.Stderr, m.ID)

	web.Stop()
	lab.Equal(t, "a retry while the window is down", api.Send("web/reviewer", "Once.", "--key", "k").ID, m.ID)
	web.Start()
}
