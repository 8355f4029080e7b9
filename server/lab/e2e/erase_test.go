package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestWhatIsErasedLeavesTheDisk(t *testing.T) {
	w := open(t)
	a := w.Spawn("claude", "a")
	secret := a.Finishes(a.Send("The password is ЖУК.", "--key", "once"))
	kept := a.Finishes(a.Send("The weather is fine."))
	a.Drafts("an unsent thought")
	lab.Ask[any](w, "close", "a")
	waiting := w.Send("a", "Still wanted.")
	const indexed = "жук" // Only the index has it in lower case.
	onDisk := func() (which string) {
		var disk strings.Builder
		files, _ := filepath.Glob(filepath.Join(w.State(), "*.*"))
		for _, file := range files {
			disk.WriteString(lab.ReadFile(t, file))
		}
		for i, text := range []string{secret.Body, secret.Turn.Reply, kept.Body, "an unsent thought", waiting.Body, indexed} {
			if strings.Contains(disk.String(), text) {
				which += fmt.Sprint(i)
			}
		}
		return which
	}

	w.Refused(protocol.CodeWrongState, "erase", secret.ID, waiting.ID)
	lab.Equal(t, "the texts on the disk", onDisk(), "012345")
	lab.Equal(t, "found", len(lab.Ask[[]protocol.Message](w, "messages", "--search", indexed)), 1)
	lab.Equal(t, "erased", lab.Ask[protocol.EraseResult](w, "erase", strings.ToUpper(secret.ID)), protocol.EraseResult{Messages: 1})
	lab.Equal(t, "the texts on the disk", onDisk(), "234")
	again := w.Send("a", secret.Body, "--key", "once")
	lab.Equal(t, "a retry finds the erased message", again.ID == secret.ID && again.Erased && again.Body == "", true)

	lab.Equal(t, "erased", lab.Ask[protocol.EraseResult](w, "erase", "--before", "30d"), protocol.EraseResult{})
	lab.Equal(t, "erased", lab.Ask[protocol.EraseResult](w, "erase", "--before", "0"), protocol.EraseResult{Messages: 1, Drafts: 1})
	lab.Equal(t, "the texts on the disk", onDisk(), "4")
	lab.Equal(t, "listed", len(lab.Ask[[]protocol.Message](w, "messages")), 1)

	w.Do("withdraw", waiting)
	w.Configure(lab.Settings{"history.keep": "1s"})
	lab.Eventually(t, "the last to be erased by age", func() bool { return w.Current(waiting).Erased })
	lab.Equal(t, "the texts on the disk", onDisk(), "")
}
