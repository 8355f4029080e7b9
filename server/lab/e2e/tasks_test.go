package e2e

import (
	"testing"

	"wilco/protocol"
	"wilco/server/lab/stub"
)

func TestTaskOutlivesItsTurnAndTheServer(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.spawn(profile, "a")
		a.model.Gate("Mend the fence").Open(stub.Reply{Text: "All done, the task is complete."})
		task := ask[protocol.Task](w, "task", "create", "Mend the fence", "--assign", "a")
		a.finishes(*task.Message)

		check := func() {
			task = ask[protocol.Task](w, "task", "show", task.ID)
			equal(t, "the state", task.State, protocol.TaskPending)
			equal(t, "the warning", task.Warning, protocol.WarningStillOpen)
			equal(t, "its message", stateOf(*task.Message), string(protocol.ReceivedAndStarted))
		}
		check()
		w.kill()
		w.start()
		check()

		task = ask[protocol.Task](w, "task", "update", task.ID, "--state", "done", "--note", "Checked.")
		equal(t, "the warning once it is done", task.Warning, "")
		equal(t, "the last note", task.History[len(task.History)-1].Note, "Checked.")
	})
}

func TestTaskNeverStartedBlockedAndFailed(t *testing.T) {
	w := open(t, settings{"injection.evidence_timeout": "300ms"})
	lead, worker := w.spawn("demo", "lead", "--turn", "10ms"), w.spawn("demo", "worker", "--lose-prompts", "1")
	task := askWith[protocol.Task](w, lead.inside(), "task", "create", "Paint the fence", "--assign", "worker")
	await(w, *task.Message, protocol.Idle)
	equal(t, "the warning", ask[protocol.Task](w, "task", "show", task.ID).Warning, protocol.WarningNeverStarted)

	askWith[any](w, worker.inside(), "task", "update", task.ID, "--state", "in_progress")
	askWith[any](w, worker.inside(), "task", "update", task.ID, "--state", "blocked", "--note", "No paint.")
	contains(t, "the creator's notice", lead.promptWith("No paint."), task.ID, "blocked")
	askWith[any](w, worker.inside(), "task", "update", task.ID, "--state", "failed", "--note", "No fence.")
	contains(t, "the creator's notice", lead.promptWith("No fence."), task.ID, "failed")
	equal(t, "notices", len(w.messages(from(protocol.Wilco))), 2)
}
