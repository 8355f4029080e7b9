package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.uber.org/zap"

	"wilco/pty/screen"
	"wilco/server/internal/classify"
	"wilco/server/internal/pane"
	"wilco/server/lab/sandbox"
	"wilco/server/lab/stub"
)

// measureSend runs this program again in the sandbox, which is where real agents may run.
func measureSend(r *rig) (taken []row) {
	check(sandbox.Possible())
	check(sandbox.Install())
	results := filepath.Join(r.dir, "rows.json")
	if must(sandbox.Run([]string{"TMPDIR=" + r.dir}, []string{must(os.Executable()), "--wilco", *binary, results})) != 0 {
		check(errors.New("the run in the sandbox failed"))
	}
	check(json.Unmarshal(must(os.ReadFile(results)), &taken))
	return taken
}

func sendInSandbox(ctx context.Context, results string) error {
	var all []row
	for _, agent := range sandbox.Agents {
		taken, err := attempt(ctx, func(r *rig) []row { return []row{sendTo(r, agent)} })
		if err != nil {
			return err
		}
		all = append(all, taken...)
	}
	text, err := json.Marshal(all)
	return errors.Join(err, os.WriteFile(results, text, 0o600))
}

// sendTo runs the agent twice: under Wilco with all its wiring, and as it comes on a PTY of its own.
func sendTo(r *rig, agent sandbox.Agent) row {
	const warmUp, rounds, quiet = 2, 21, 500 * time.Millisecond
	var models stub.Server
	server := httptest.NewServer(&models)
	r.cleanup(server.Close)
	prepare := func(model, project string) []string {
		home := r.folder()
		check(sandbox.Seed(home, project, server.URL, agent))
		return must(sandbox.Env(home, server.URL, model, agent))
	}

	// The pause after a turn is shortened only so that the agent counts as idle sooner.
	w := r.window(`holds.settling = "100ms"`, nil)
	w.spawn(agent.Name, "agent", prepare("wilco", w.Root))
	project := r.folder()
	bare := must(pane.Start(pane.Spec{Argv: []string{agent.Name}, Env: prepare("bare", project), Dir: project, Cols: cols, Rows: rows}, zap.NewNop()))
	r.cleanup(bare.Close)
	bareIsIdle := func() (idle bool) {
		bare.Inspect(func(s *screen.Screen, _ classify.Input) {
			idle = s.Status().State == "idle" || s.Status().State == "done"
		})
		return idle
	}

	sent := 0
	contender := func(model string, send func(body string)) func() time.Duration {
		return func() time.Duration {
			w.awaitIdle()
			r.until(bareIsIdle)
			r.rest(quiet)
			sent++
			body := fmt.Sprintf("Please look at change number %d.", sent)
			began := time.Now()
			send(body)
			heard := must(models.Model(model).Await(r.ctx, func(q stub.Request) bool { return q.Turn && strings.Contains(q.Text(), body) }))
			r.rest(quiet / 5) // for the agent to say that it is working
			return heard.At.Sub(began)
		}
	}
	taken := inTurns(warmUp+rounds,
		contender("wilco", func(body string) { w.wilco("send", "agent", body) }),
		contender("bare", func(body string) {
			check(bare.Paste(body))
			check(bare.Press("enter"))
		}))
	return atMost(2, fmt.Sprintf("`wilco send` to the model's request, `%s` %s, median", agent.Name, agent.Version),
		taken[0][warmUp:].median(), "paste and Enter on its PTY", taken[1][warmUp:].median())
}
