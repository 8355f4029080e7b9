package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wilco/server/lab"
	"wilco/server/lab/sandbox"
	"wilco/server/lab/stub"
)

// measureSend runs this program again in the sandbox, which is where real agents may run.
func measureSend(t lab.T) (taken []row) {
	check(lab.Install(sandbox.All...))
	results := scratch(t)
	lab.Equal(t, "the exit status of the run in the sandbox", must(lab.Rerun(nil, results)), 0)
	check(json.Unmarshal(must(os.ReadFile(results)), &taken))
	return taken
}

func sendInSandbox(ctx context.Context, results string) error {
	var all []row
	for _, agent := range sandbox.All {
		taken, err := attempt(ctx, func(t lab.T) []row { return sendTo(t, agent) })
		if err != nil {
			return err
		}
		all = append(all, taken...)
	}
	text, err := json.Marshal(all)
	return errors.Join(err, os.WriteFile(results, text, 0o600))
}

// sendTo runs the agent twice: under Wilco with all its wiring, and as it comes on a PTY of its own.
func sendTo(t lab.T, agent sandbox.Agent) []row {
	const warmUp, rounds, quiet = 2, 21, 500 * time.Millisecond

	// The pause after a turn is shortened only so that the agent counts as idle sooner.
	w := newWindow(t, lab.Settings{"holds.settling": "100ms"})
	ours := w.NewAccount(w.Root, agent)
	w.spawn(agent.Name, "agent", ours.Env)

	project := filepath.Dir(scratch(t))
	theirs := w.NewAccount(project, agent)
	cmd := exec.Command("env", agent.Name) // It finds the pinned copy on the account's PATH.
	cmd.Dir, cmd.Env = project, w.With(theirs.Env...).Env()
	bare := lab.StartTerminal(t, cmd, cols, rows).Host()

	habits, sent := lab.HabitsOf[agent.Name], 0
	lab.Eventually(t, "the bare agent's prompt", func() bool { return bare.Shows(habits.Ready) })
	contender := func(model *stub.Model, send func(body string)) func() time.Duration {
		return func() time.Duration {
			w.awaitIdle()
			for shown := ""; shown != bare.Text(); rest(t, quiet) {
				shown = bare.Text()
			}
			sent++
			body := fmt.Sprintf("Please look at change number %d.", sent)
			began := time.Now()
			send(body)
			heard := must(model.Await(t.Context(), func(q stub.Request) bool { return q.Turn && strings.Contains(q.Text(), body) }))
			rest(t, quiet) // for the agent to say that it is working, and to finish
			return heard.At.Sub(began)
		}
	}
	taken := inTurns(warmUp+rounds,
		contender(ours.Model, func(body string) { w.Output("send", "agent", body) }),
		contender(theirs.Model, func(body string) {
			bare.Press(lab.Paste(body))
			time.Sleep(habits.PasteWait)
			bare.Press(lab.Enter)
		}))
	rest(t, settle)
	measure := fmt.Sprintf("`wilco send` to the model's request, `%s` %s, median", agent.Name, agent.Version)
	send := atMost(1.5, measure, taken[0][warmUp:].median(), "paste and Enter on its PTY", taken[1][warmUp:].median())
	if !slices.Contains(sandbox.Agents, agent) {
		send.Target, send.Met = "", false
		return []row{send}
	}
	return []row{send, holderRow("Its holder once it is idle again, private memory", w)}
}
