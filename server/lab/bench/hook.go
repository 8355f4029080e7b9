package main

import (
	"os"
	"os/exec"
	"strings"
	"time"

	"wilco/protocol"
	"wilco/server/lab"
)

func measureHook(t lab.T) []row {
	const payload = `{"hook_event_name": "UserPromptSubmit", "session_id": "bench", "prompt": "a prompt"}`
	empty := scratch(t)
	check(lab.Compile(empty, "wilco/server/lab/bench/testdata/empty"))
	w := newWindow(t)
	w.start("agent", `printf '%s ready' "$`+protocol.EnvToken+`"; exec cat`)
	awaitText(t, w, "agent", "ready")
	token, input := strings.Fields(w.text("agent"))[0], file(t, payload)

	process := func(program, socket string) func() time.Duration {
		return func() time.Duration {
			stdin := must(os.Open(input))
			defer stdin.Close()
			cmd := exec.CommandContext(t.Context(), program, "hook")
			cmd.Env, cmd.Stdin = append(w.Env(), protocol.EnvToken+"="+token, protocol.EnvSocket+"="+socket), stdin
			return timed(func() { check(cmd.Run()) })
		}
	}
	taken := inTurns(300, process(empty, ""), process(lab.Binary, w.Socket), process(lab.Binary, "/gone"+w.Socket))
	return []row{
		atMost(4, "`wilco hook`, whole process, median", taken[1].median(), "an empty Go program", taken[0].median()),
		atMost(4, "`wilco hook` with no holder to reach", taken[2].median(), "an empty Go program", taken[0].median()),
	}
}
