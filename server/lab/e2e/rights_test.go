package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

func TestAPaneIsItselfWhateverItsEnvironmentSays(t *testing.T) {
	each(t, "shell "+allReal, func(t *testing.T, profile string) {
		w := open(t)
		habits := lab.HabitsOf[profile]
		a, other := w.Prepare(profile, "a").Launch(slices.Concat(habits.Unasked, habits.Unconfined)...), w.Spawn("demo", "other", "--turn", "10ms")
		environments := map[string]string{"none": "-i " + strings.Join(w.Env(), " "), "empty": "WILCO_TOKEN=", "wrong": "WILCO_TOKEN=made-up"}
		for _, variable := range other.Environ() {
			if strings.HasPrefix(variable, protocol.EnvToken+"=") {
				environments["another's"] = variable
			}
		}
		var script strings.Builder
		for name, env := range environments {
			fmt.Fprintf(&script, "/usr/bin/env %s %s send other \"Token: %s\"\n/usr/bin/env %[1]s %[2]s pause\n", env, lab.Binary, name)
		}
		file := filepath.Join(w.Root, "try.sh")
		lab.WriteFile(t, file, script.String()+": >"+file+".done")
		if profile == "shell" {
			a.Press("/bin/sh try.sh" + lab.Enter)
		} else {
			a.Is(protocol.ActivityIdle).Work().Permitted("/bin/sh try.sh")
		}
		lab.Eventually(t, "the commands to end", func() bool { return lab.Exists(file + ".done") })

		lab.Equal(t, "paused", lab.Call(w, protocol.WindowGet, protocol.Empty{}).Paused, false)
		for name := range environments {
			lab.Contains(t, "the prompt", other.PromptWith("Token: "+name), "from: a id:")
		}
	})
}

func TestAnEditorThatIsOpenedFromAShellPaneIsThePerson(t *testing.T) {
	w := open(t)
	desk := w.Prepare("shell", "desk").Launch()
	// As the extension does, it drops the pane's token. Its terminals have sessions of their own.
	lab.WriteFile(t, filepath.Join(w.Root, "editor.js"), fmt.Sprintf(`
		delete process.env.WILCO_TOKEN;
		const server = require("net").connect(process.env.WILCO_SOCKET);
		const requests = [{ method: "initialize", params: { protocolVersion: 1, client: "vscode 1" } }, { method: "window/pause" }];
		for (const [id, request] of requests.entries()) {
			const text = JSON.stringify({ jsonrpc: "2.0", id, ...request });
			server.write("Content-Length: " + text.length + "\r\n\r\n" + text);
		}
		require("child_process").spawn(%q, ["task", "create", "From its terminal"], { detached: true });`, lab.Binary))
	desk.Press("node editor.js" + lab.Enter)
	lab.Eventually(t, "the editor to pause delivery", func() bool { return lab.Call(w, protocol.WindowGet, protocol.Empty{}).Paused })
	lab.Eventually(t, "a task", func() bool { return len(lab.Ask[[]protocol.Task](w, "task", "list")) > 0 })
	lab.Equal(t, "its creator", lab.Ask[protocol.Task](w, "task", "show", "t1").Creator, protocol.Person)
}

func TestAPaneIsNoPersonToAnotherWindow(t *testing.T) {
	api, web := twoWindows(t)
	a := api.Spawn("claude", "a")
	web.Sees("api/a")
	outside := a.Work().ByShellTool().With(protocol.EnvToken+"=", protocol.EnvSocket+"=", protocol.EnvWorkspace+"=")
	lab.Contains(t, "the refusal", outside.Refused(protocol.CodeForbidden, "--workspace", web.Root, "pause"), "inside a")
}

func TestAPaneCannotTakeAnothersPlace(t *testing.T) {
	w := open(t)
	a, b := w.Spawn("demo", "a"), w.Spawn("demo", "b")
	a.AsPane().Refused(protocol.CodeForbidden, "close", "b")
	a.AsPane().Refused(protocol.CodeForbidden, "rename", "b", "c")

	lab.Ask[any](w, "pause")
	m := b.Send("For b alone.")
	lab.Ask[any](w, "close", "b")
	a.AsPane().Refused(protocol.CodeForbidden, "rename", "a", "b")
	a.AsPane().Refused(protocol.CodeForbidden, "spawn", "demo", "--name", "B")
	lab.Ask[any](w, "resume")
	lab.Stays(w, m, protocol.HoldGone)
	a.UntouchedBy(m)

	w.Spawn("demo", "b").Starts(m)
}

func TestAPaneStartsAnAgentOnlyAsThePersonWould(t *testing.T) {
	w := open(t)
	a, ran := w.Spawn("claude", "a"), filepath.Join(w.Root, "ran")
	a.AsPane().Refused(protocol.CodeForbidden, "spawn", "generic", "--", "/bin/sh", "-c", ": >"+ran)
	a.AsPane().Refused(protocol.CodeForbidden, "spawn", "shell")
	a.AsPane().Refused(protocol.CodeForbidden, "spawn", "claude", "--", "--dangerously-skip-permissions")

	// A PATH of its own would have the server run a program of its choosing.
	lab.WriteScript(t, filepath.Join(w.Root, "claude"), ": >"+ran)
	child := lab.Ask[protocol.Pane](a.AsPane().With("PATH="+w.Root), "spawn", "claude")
	lab.Eventually(t, "the real agent to start", func() bool { return w.Journal.Pane(child.ID).Activity == protocol.ActivityIdle })
	lab.Equal(t, "the pane's program ran", lab.Exists(ran), false)
	lab.Ask[any](a.AsPane(), "close", child.Name)
}

func TestUpdatesToATaskCannotFloodItsCreator(t *testing.T) {
	const budget = 3
	w := open(t, lab.Settings{"guards.rate_messages": budget, "guards.rate_window": "1h"})
	lead, worker := w.Spawn("claude", "lead"), w.Spawn("demo", "worker", "--turn", "10ms")
	lab.Ask[any](lead.AsPane(), "task", "create", "Build", "--assign", "worker")
	for i := range 99 {
		lab.Ask[any](worker.AsPane(), "task", "update", "t1", "--state", "in_progress")
		lab.Ask[any](worker.AsPane(), "task", "update", "t1", "--state", "blocked", "--note", fmt.Sprintf("Note %d.", i))
	}
	notices := w.Messages(func(m protocol.Message) bool { return m.Notice == protocol.NoticeTask })
	lab.Equal(t, "notices", len(notices), budget+1)
	lab.Contains(t, "the one that waits", lab.Await(w, notices[budget], protocol.HoldRate).Body, "Note 98.")
	lead.Starts(notices[budget-1])
	lab.Equal(t, "prompts about the task", lead.Heard("Task t1 (Build)"), budget)
	worker.AsPane().Refused(protocol.CodeRateLimited, "send", "lead", "And this.")
}
