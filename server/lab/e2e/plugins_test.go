package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"wilco/protocol"
	"wilco/server/lab"
)

// withSlowPlugin starts an agent with a plugin that keeps "Slow until NAME" until that file is in its home.
func withSlowPlugin(w *lab.Window, profile string) *lab.Agent {
	a := w.Prepare(profile, "a")
	keep := fmt.Sprintf(`import { existsSync } from "node:fs"
const keep = async (text) => {
  const gate = text.match(/Slow until (\w+)/)?.[1]
  while (gate && !existsSync(%q + gate)) await new Promise((done) => setTimeout(done, 50))
  if (text.includes("Refused")) throw new Error("refused")
}
`, a.Home+"/")
	if profile == "pi" {
		lab.WriteFile(w.T, filepath.Join(a.Home, ".pi/agent/extensions/slow.js"),
			keep+`export default (pi) => pi.on("before_agent_start", ({ prompt }) => keep(prompt))`)
	} else {
		lab.WriteFile(w.T, filepath.Join(a.Home, ".config", profile, "plugins/slow.js"),
			keep+`export const Slow = async () => ({ "chat.message": (_, { parts }) => keep(parts[0].text) })`)
	}
	return a.Launch().Is(protocol.ActivityIdle)
}

// These agents show no sign of work while a plugin has a prompt.
func TestAMessageWaitsForOneThatAPluginKeeps(t *testing.T) {
	hasty := lab.Settings{"injection.evidence_timeout": "300ms"}
	check := func(w *lab.Window, profile string) {
		a := withSlowPlugin(w, profile)
		a.Finishes(a.Send("Hello."))
		slow := lab.Await(w, a.Send("Slow until first."), protocol.ReceivedNotStarted)
		next := a.Send("After it.", "--now")
		lab.Throughout(w.T, 2*lab.AWhile, "both wait", func() bool {
			return lab.StateOf(w.Current(slow)) == string(protocol.ReceivedNotStarted) && a.Heard(next.ID) == 0
		})
		lab.WriteFile(w.T, filepath.Join(a.Home, "first"), "")
		a.Starts(slow)
		a.Finishes(next)

		a.Enters("Slow until mine")
		next = a.Send("After the person's.", "--now")
		lab.Throughout(w.T, 2*lab.AWhile, "it waits", func() bool { return a.Heard(next.ID) == 0 })
		lab.WriteFile(w.T, filepath.Join(a.Home, "mine"), "")
		a.Finishes(next)
		lab.Equal(w.T, "copies of the person's prompt", a.Heard("Slow until mine"), 1)

		a.Send("Refused.")
		a.Finishes(a.Send("After one that the plugin has failed on."))

		kept := a.Send("Slow until second.")
		lab.Eventually(w.T, "the plugin to have it", func() bool { return lab.RestsOn(w.Current(kept), protocol.SourceHook) })
		a.Restart()
		lab.WriteFile(w.T, filepath.Join(a.Home, "second"), "")
		a.Finishes(kept)
	}
	each(t, "opencode pi kilo", func(t *testing.T, profile string) {
		t.Parallel()
		t.Run("native", func(t *testing.T) { check(open(t, hasty), profile) })
		t.Run("typed", func(t *testing.T) { check(openTyping(t, profile, "", hasty), profile) })
	})
}

// OpenCode dates a prompt before its plugins run, which puts it in front of what the model has said since.
func TestAMessageThatAPluginKeepsDuringATurnComesLast(t *testing.T) {
	w := open(t)
	a := withSlowPlugin(w, "opencode")
	turn := a.Work()
	m := a.Send("Slow until later.", "--now")
	lab.Eventually(t, "the plugin to have it", func() bool { return lab.RestsOn(w.Current(m), protocol.SourceHook) })
	turn.Tool("panes", nil)
	lab.WriteFile(t, filepath.Join(a.Home, "later"), "")
	lab.Await(w, m, protocol.QueuedBehind)
	turn.End()
	a.Finishes(m)
}

// A plugin's own process gets the same hang-up as the agent.
func TestAMessageWhosePluginFailsAtARestartGoesInOnce(t *testing.T) {
	w := open(t)
	a := w.Prepare("opencode", "a")
	lab.WriteFile(t, filepath.Join(a.Home, ".config/opencode/plugins/slow.js"), `export const Slow = async ({ $ }) => ({
  "chat.message": async (_, { parts }) => { if (parts[0].text.includes("Slow")) await $`+"`sh -c '[ -e slept ] || { touch slept; sleep 600; }'`"+` } })`)
	a.Launch().Is(protocol.ActivityIdle).Work()
	m := a.Send("Slow.", "--now")
	lab.Eventually(t, "the plugin to have it", func() bool { return lab.Exists(filepath.Join(w.Root, "slept")) })
	a.Restart().Finishes(m)
}

// Claude lists a prompt as queued at once, but queues it only when its hooks are done.
func TestATypedMessageWaitsForOneInClaudesHook(t *testing.T) {
	w := openTyping(t, "claude", "")
	const script = "if grep -q Slow; then until [ -e proceed ]; do sleep 0.05; done; fi"
	a := ownHook(w.Prepare("claude", "a"), "UserPromptSubmit", script).Launch().Is(protocol.ActivityIdle)
	turn := a.Work()
	slow := lab.Await(w, a.Send("Slow."), protocol.QueuedBehind)
	turn.End()
	w.Ended(turn.Message)
	next := a.Send("After it.")
	lab.Throughout(t, 2*lab.AWhile, "the second is unheard", func() bool { return a.Heard(next.ID) == 0 })
	lab.WriteFile(t, filepath.Join(a.Home, "proceed"), "")
	a.Starts(slow)
	a.Finishes(next)
}
