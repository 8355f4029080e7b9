package e2e

import (
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestTaskOutlivesItsTurnAndTheServer(t *testing.T) {
	eachReal(t, func(t *testing.T, profile string) {
		w := open(t)
		a := w.Spawn(profile, "a")
		a.Model.Gate("Mend the fence").Open(stub.Reply{Text: "All done, the task is complete."})
		task := lab.Ask[protocol.Task](w, "task", "create", "Mend the fence", "--assign", "a")
		a.Finishes(*task.Message)

		check := func() {
			task = lab.Ask[protocol.Task](w, "task", "show", task.ID)
			lab.Equal(t, "the state", task.State, protocol.TaskPending)
			lab.Equal(t, "the warning", task.Warning, protocol.WarningStillOpen)
			lab.Equal(t, "its message", lab.StateOf(*task.Message), string(protocol.ReceivedAndStarted))
		}
		check()
		w.Kill()
		w.Start()
		check()

		task = lab.Ask[protocol.Task](w, "task", "update", task.ID, "--state", "done", "--note", "Checked.")
		lab.Equal(t, "the warning once it is done", task.Warning, "")
		lab.Equal(t, "the last note", task.History[len(task.History)-1].Note, "Checked.")
	})
}

func TestTaskNeverStartedBlockedAndFailed(t *testing.T) {
	w := open(t, lab.Settings{"injection.evidence_timeout": "300ms"})
	lead, worker := w.Spawn("demo", "lead", "--turn", "10ms"), w.Spawn("demo", "worker", "--lose-prompts", "1")
	task := lab.Ask[protocol.Task](lead.AsPane(), "task", "create", "Paint the fence", "--assign", "worker")
	lab.Await(w, *task.Message, protocol.Idle)
	lab.Equal(t, "the warning", lab.Ask[protocol.Task](w, "task", "show", task.ID).Warning, protocol.WarningNeverStarted)

	lab.Ask[any](worker.AsPane(), "task", "update", task.ID, "--state", "in_progress")
	lab.Ask[any](worker.AsPane(), "task", "update", task.ID, "--state", "blocked", "--note", "No paint.")
	lab.Contains(t, "the creator's notice", lead.PromptWith("No paint."), task.ID, "blocked")
	lab.Ask[any](worker.AsPane(), "task", "update", task.ID, "--state", "failed", "--note", "No fence.")
	lab.Contains(t, "the creator's notice", lead.PromptWith("No fence."), task.ID, "failed")
	lab.Equal(t, "notices", len(w.Messages(from(protocol.Wilco))), 2)
}
