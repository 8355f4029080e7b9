package e2e

import (
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
	"wilco/server/lab/stub"
)

func TestTheCreatorHearsOnceOfEachStall(t *testing.T) {
	each(t, allReal, func(t *testing.T, profile string) {
		w := open(t, lab.Settings{"guards.still_idle": "300ms", "guards.still_blocked": "300ms"})
		lead, worker := w.Spawn("demo", "lead", "--turn", "10ms"), w.Spawn(profile, "worker")
		notices := 0
		told := func(words string) {
			t.Helper()
			lab.Contains(t, "the notice", lead.PromptWith(words), "task stalled", "t1 (Mend the fence)", "assign the work to another agent")
			notices++
			lab.Equal(t, "notices", len(w.Messages(from(protocol.Wilco))), notices)
		}

		turn := worker.Expect("Mend the fence")
		lab.Ask[any](lead.AsPane(), "task", "create", "Mend the fence", "--assign", "worker")
		turn.Begun().Guarded()
		told("at a prompt")
		w.Answers(worker.Asked("touch"), "allow")
		told("went idle")
		lab.Equal(t, "the exit code of a wait", w.Run("wait", "worker").Code, 0)

		worker.Model.Gate("Go on.").Open(stub.Reply{Status: 400})
		lead.SendTo("worker", "Go on.")
		told("had its turn end in an error")
		lab.Equal(t, "the exit code of a wait", w.Run("wait", "worker").Code, 4)

		w.Kill()
		w.Start()
		lab.Equal(t, "the warning", lab.Ask[protocol.Task](w, "task", "show", "t1").Warning, protocol.WarningTurnFailed)
		lab.Ask[any](w, "close", "worker")
		told("was closed")
		lab.Equal(t, "the state", lab.Ask[protocol.Task](w, "task", "show", "t1").State, protocol.TaskPending)
	})
}
