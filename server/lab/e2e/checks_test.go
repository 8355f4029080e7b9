package e2e

import (
	"fmt"
	"testing"

	"wilco/server/lab"
)

// The rig's own checks have such a test beside them.
func TestEachCheckOfThisSuiteCanFail(t *testing.T) {
	t.Parallel()
	for saying, scene := range map[string]func(*lab.Agent){
		"out of order": func(a *lab.Agent) {
			first, second := a.Finishes(a.Send("First.")), a.Finishes(a.Send("Second."))
			heardInOrder(a, second, first)
		},
		"the person's prompt": func(a *lab.Agent) {
			a.Drafts("a draft and more")
			submitsOnly(a, "a draft")
		},
		"a refusal of one line": func(a *lab.Agent) { oneLine(a.T, a.Window.Run("panes")) },
	} {
		err := lab.Attempt(t.Context(), func(t lab.T) { scene(lab.NewMachine(t, quick).Window("project").Spawn("demo", "a", "--turn", "10ms")) })
		lab.Contains(t, "the failure", fmt.Sprint(err), saying)
	}
}
