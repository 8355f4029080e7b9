package e2e

import (
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

func TestAWaitTellsOfATurnThatWentWrong(t *testing.T) {
	w := open(t)
	a := w.spawn("codex", "a")

	a.model.Gate("Doomed.").Open(stub.Reply{Status: 400})
	out := w.run(nil, "send", "all", "Doomed.", "--wait", "ended")
	equal(t, "the exit code after an error", out.code, 4)
	failed := a.finishes(w.first("the message", from(protocol.Person)))
	equal(t, "the outcome", failed.Turn.Outcome, protocol.OutcomeError)
	equal(t, "the exit code of a wait for the start", w.run(nil, "status", failed.ID, "--wait", "started").code, 0)

	turn := a.work().streams()
	a.press(esc)
	equal(t, "the exit code after an interrupt", w.run(nil, "status", turn.message.ID, "--wait", "ended").code, 4)
	equal(t, "the exit code after a good turn", w.run(nil, "send", "a", "Fine.", "--wait", "ended").code, 0)
}

func TestNothingThatWasHeldBackReachesTheModel(t *testing.T) {
	w := open(t)
	a, b := w.spawn("codex", "a"), w.spawn("demo", "b", "--turn", "10ms")
	turn := a.work()
	assign := func(title string) protocol.Task {
		return ask[protocol.Task](w, "task", "create", title, "--assign", "a")
	}
	cancelled, done, moved := assign("Cancelled job"), assign("Finished job"), assign("Moved job")
	ask[any](w, "task", "update", cancelled.ID, "--state", "cancelled")
	ask[any](w, "task", "update", done.ID, "--state", "done")
	b.finishes(*ask[protocol.Task](w, "task", "update", moved.ID, "--assign", "b").Message)

	ask[any](w, "rename", "a", "renamed")
	for _, task := range []protocol.Task{cancelled, done, moved} {
		equal(t, "the message of "+task.Title, w.current(*task.Message).Status, protocol.StatusWithdrawn)
		contains(t, "the refusal of a resend", w.refused(protocol.CodeWrongState, "resend", task.Message.ID), task.ID)
		before := ask[protocol.Task](w, "task", "show", task.ID)
		contains(t, "the refusal", turn.tool("task_update", arguments{"id": task.ID, "state": "in_progress"}), "Stop work on it")
		w.refusedWith(a.inside(), protocol.CodeForbidden, "task", "update", task.ID, "--assign", "renamed")
		equal(t, "updates", len(ask[protocol.Task](w, "task", "show", task.ID).History), len(before.History))
	}
	ask[any](w, "rename", "renamed", "a")
	turn.end()
	a.finishes(a.send("The next in line."))
	for _, task := range []protocol.Task{cancelled, done, moved} {
		equal(t, "copies of "+task.Title, a.heard(task.Title), 0)
	}

	t.Log("A task that is given back is the agent's again.")
	for _, task := range []protocol.Task{cancelled, moved} {
		a.finishes(*ask[protocol.Task](w, "task", "update", task.ID, "--assign", "a").Message)
		askWith[any](w, a.inside(), "task", "update", task.ID, "--state", "done")
	}

	t.Log("The copy of a staged message is staged.")
	staged := await(w, a.send("Staged.", "--no-submit"), protocol.NeedsEnter)
	w.do("discard", staged)
	again := w.do("resend", await(w, staged, protocol.StatusFailed))
	stays(w, again, protocol.NeedsEnter)
	equal(t, "copies of the staged text", a.heard(staged.Body), 0)
}

func TestAnotherWindowsMissingPaneStaysMissing(t *testing.T) {
	api, web := twoWindows(t)
	web.spawn("demo", "reviewer")
	api.sees("web/reviewer")
	for _, body := range []string{"First.", "Second."} {
		api.run(nil, "send", "web/typo", body)
		m := api.first(body, func(m protocol.Message) bool { return m.Body == body })
		eventually(t, "the other window's answer", func() bool { m = api.current(m); return m.Finished || m.HoldDetail != "it has not reported yet" })
		equal(t, "the reason", m.Reason, protocol.ReasonRefused)
		contains(t, "the refusal", m.Summary, "reviewer")
	}
	web.refused(protocol.CodeNotFound, "send", "typo", "From its own window.")
}

func TestAKeyKnowsAnotherWindowsPane(t *testing.T) {
	api, web := twoWindows(t)
	reviewer := web.spawn("demo", "reviewer", "--turn", "10ms")
	api.sees("web/reviewer")
	m := api.send("web/reviewer", "Once.", "--key", "k")
	reviewer.crosses(api, m)

	ask[any](web, "rename", "reviewer", "retired")
	reviewer.name = "retired"
	api.sees("web/retired")
	for _, to := range []string{"web/reviewer", "web/retired", web.Root + "/Retired"} {
		equal(t, "a retry to "+to, api.send(to, "Once.", "--key", "k").ID, m.ID)
	}
	ask[any](web, "spawn", "demo", "--name", "reviewer")
	api.sees("web/reviewer")
	out := api.run(nil, "send", "web/reviewer", "Once.", "--key", "k")
	equal(t, "the exit code for a new pane", out.code, 1)
	contains(t, "the refusal", out.stderr, m.ID)

	web.stop()
	equal(t, "a retry while the window is down", api.send("web/reviewer", "Once.", "--key", "k").ID, m.ID)
	web.start()
}
