package main

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"wilco/protocol"
)

func measureHook(r *rig) []row {
	const payload = `{"hook_event_name": "UserPromptSubmit", "session_id": "bench", "prompt": "a prompt"}`
	empty := filepath.Join(r.dir, "empty")
	check(build(r.ctx, empty, "wilco/server/lab/bench/testdata/empty"))
	w := r.window("", nil)
	w.start("agent", `printf '%s ready' "$`+protocol.EnvToken+`"; exec cat`)
	r.awaitText(w, "agent", "ready")
	token, input := strings.Fields(w.text("agent"))[0], r.file("payload", payload)

	process := func(program, socket string) func() time.Duration {
		return func() time.Duration {
			stdin := must(os.Open(input))
			defer stdin.Close()
			cmd := r.command(append(r.env(), protocol.EnvToken+"="+token, protocol.EnvSocket+"="+socket), program, "hook")
			cmd.Stdin = stdin
			return timed(func() { check(cmd.Run()) })
		}
	}
	taken := inTurns(300, process(empty, ""), process(*binary, w.Socket), process(*binary, w.Socket+".gone"))
	return []row{
		atMost(4, "`wilco hook`, whole process, median", taken[1].median(), "an empty Go program", taken[0].median()),
		atMost(4, "`wilco hook` with the server down", taken[2].median(), "an empty Go program", taken[0].median()),
	}
}
