package engine_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestTheSimulationCatchesPlantedFaults compiles the core with one fault at a time. The files stay as they are.
func TestTheSimulationCatchesPlantedFaults(t *testing.T) {
	for _, fault := range []struct{ name, file, right, wrong, caught string }{
		{
			"an attempt is not recorded before its paste", "../mailbox/change.go",
			"Wait{}, route\n\tm.Revise(now)", "Wait{}, route", "with no attempt on the disk",
		},
		{
			"a message that was being typed in a crash is queued again", "takeup.go",
			"m.Pending() && !written:", "m.Pending() || written && false:", "is queued, and went in",
		},
		{
			"Enter is pressed on an old look at the screen", "../typist/deliver.go",
			" || !j.intact() || !j.sure():", " || !j.intact():", "Enter cut into a turn",
		},
		{
			"a prompt in the agent's queue counts as started", "../evidence/judge.go",
			"return queueRecorded, recorded", "return takenOnRecord, recorded", "the model never heard it",
		},
		{
			"an offer overtakes one that was lost", "../remote/sender.go",
			"offering = true", "", "was typed after",
		},
		{
			"the receiver types a message whose sender has given up", "../mailbox/mailbox.go",
			"m.Inbound() && !clock.Before(m.Link.Expires)", "false", "after its sender was told",
		},
	} {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(fault.file)
			if err != nil || strings.Count(string(source), fault.right) != 1 {
				t.Fatalf("%s does not have %q once: %v", fault.file, fault.right, err)
			}
			dir := t.TempDir()
			planted, overlay := filepath.Join(dir, "planted.go"), filepath.Join(dir, "overlay.json")
			replace, _ := json.Marshal(map[string]any{"Replace": map[string]string{fault.file: planted}})
			for path, content := range map[string]string{planted: strings.Replace(string(source), fault.right, fault.wrong, 1), overlay: string(replace)} {
				if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			out, _ := exec.Command("go", "test", "-vet=off", "-overlay", overlay, "-run", "^TestSimulation$", ".").CombinedOutput()
			_, broken, found := strings.Cut(string(out), "a promise is broken at ")
			if broken, _, _ = strings.Cut(broken, "\n"); !found || !strings.Contains(broken, fault.caught) {
				t.Fatalf("want a broken promise with %q, got %.1000s", fault.caught, out)
			}
			t.Log(broken)
		})
	}
}
