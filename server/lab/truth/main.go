// Truth plays seeded scenarios on real agent CLIs, through Wilco and through
// tmux send-keys, and counts what the stub model's log shows to have gone wrong.
// docs/truth.md has the method.
//
// It must not know how Wilco reads an agent: nothing here uses a profile.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"wilco/server/lab"
	"wilco/server/lab/sandbox"
)

// envJob hands the job to the copy of this program that runs in the sandbox.
const envJob = "WILCO_TRUTH_JOB"

// A job is all that the command line asked for.
type job struct {
	Agents    []sandbox.Agent
	Couriers  []string
	Scenarios []string
	// Setups, if any, are used in place of those that the seed draws.
	Setups   []string
	Seed     uint64
	Rounds   int
	Parallel int
	Short    bool
	// Evidence is the folder that gets a file for each miss.
	Evidence string
	// Results, if set, is the file that keeps the tallies of finished runs.
	Results string
}

// noSetup is the name for an agent as it is installed.
const noSetup = "none"

func main() {
	sandbox.Init()
	run := prepare
	if os.Getenv(envJob) != "" {
		run = perform
	}
	status, err := run()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "truth:", err)
		status = 2
	}
	os.Exit(status)
}

// parse reads the command line. It asks newest for an agent's version only if told to.
func parse(args []string, help io.Writer, newest func(sandbox.Agent) (sandbox.Agent, error)) (j job, err error) {
	flags := flag.NewFlagSet("truth", flag.ContinueOnError)
	flags.SetOutput(help)
	agents := flags.String("agents", "all", "the `agents` to run, with commas between them")
	via := flags.String("couriers", viaWilco, "the `couriers`: wilco, tmux, or both with a comma between them")
	forced := flags.String("setups", "", "the `set-ups` for every agent that has them, with commas between them, or none (default drawn by the seed)")
	only := flags.String("scenarios", "", "the `scenarios` to play, with commas between them (default all)")
	useNewest := flags.Bool("newest", false, "run the newest version of each agent on npm, in place of the pinned one")
	flags.BoolVar(&j.Short, "short", false, "the short pass: one round shared out among the agents")
	flags.StringVar(&j.Results, "results", "", "add each finished run to this `file`, and play none that it has already")
	flags.Uint64Var(&j.Seed, "seed", 1, "fixes the set-ups, the order of the scenarios, the bodies and the delays")
	flags.IntVar(&j.Rounds, "rounds", 12, "how often each agent is started to play every scenario")
	flags.IntVar(&j.Parallel, "parallel", 10, "how many agents run at once")
	if err := flags.Parse(args); err != nil {
		return j, err
	}
	switch {
	case flags.NArg() > 0:
		return j, fmt.Errorf("%q is not a flag; -help lists them", flags.Arg(0))
	case j.Rounds < 1 || j.Parallel < 1:
		return j, errors.New("-rounds and -parallel must be at least 1")
	}
	if j.Short {
		j.Rounds = 1
	}
	if *forced != "" {
		if j.Setups, err = choose("set-up", *forced, append(setupNames(setups), noSetup)); err != nil {
			return j, err
		}
	}
	if j.Couriers, err = choose("courier", *via, couriers); err != nil {
		return j, err
	}
	if j.Scenarios, err = choose("scenario", *only, scenarioNames()); err != nil {
		return j, err
	}
	if j.Agents, err = sandbox.Lookup(list(*agents)...); err != nil {
		return j, err
	}
	for i := 0; *useNewest && i < len(j.Agents) && err == nil; i++ {
		j.Agents[i], err = newest(j.Agents[i])
	}
	return j, err
}

func list(text string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " ")))
}

// choose returns the names in a list, or all the known ones for an empty list.
func choose(what, text string, known []string) ([]string, error) {
	names := list(text)
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no %s %q; choose from %s", what, name, strings.Join(known, ", "))
		}
	}
	if len(names) == 0 {
		return known, nil
	}
	return names, nil
}

// prepare does what needs the network or the Go toolchain, then has the job performed in the sandbox.
func prepare() (status int, err error) {
	j, err := parse(os.Args[1:], os.Stderr, sandbox.Agent.Newest)
	if err != nil {
		return 0, err
	}
	if _, err := exec.LookPath("tmux"); err != nil && slices.Contains(j.Couriers, viaTmux) {
		return 0, errors.New("the baseline needs tmux; install it")
	}
	if err := lab.Install(j.Agents...); err != nil {
		return 0, err
	}
	if j.Results != "" {
		// The sandbox sees a file in /tmp only if it is there already.
		if err := appendResults(j.Results); err != nil {
			return 0, err
		}
	}
	if j.Evidence, err = os.MkdirTemp("", "truth-evidence"); err != nil {
		return 0, err
	}
	defer os.Remove(j.Evidence) // It stays unless it is empty.
	encoded, err := json.Marshal(j)
	if err != nil {
		return 0, err
	}
	err = lab.WithBinary(func() (err error) {
		status, err = lab.Rerun([]string{envJob + "=" + string(encoded)})
		return err
	})
	return status, err
}

// perform plays every run of the job that has no result yet, and prints the tables.
func perform() (status int, err error) {
	var j job
	if err := json.Unmarshal([]byte(os.Getenv(envJob)), &j); err != nil {
		return 0, err
	}
	var printing sync.Mutex
	progress := func(format string, args ...any) {
		printing.Lock()
		defer printing.Unlock()
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
	var known map[string]tally
	if j.Results != "" {
		if known, err = readResults(j.Results); err != nil {
			return 0, err
		}
	}
	runs := j.runs()
	tallies := make([]tally, len(runs))
	var group errgroup.Group
	group.SetLimit(j.Parallel)
	for i, r := range runs {
		if t, played := known[r.id()]; played {
			tallies[i] = t
			continue
		}
		group.Go(func() error {
			began, t := time.Now(), r.play(progress)
			tallies[i] = t
			progress("%d of %d, %s: %d sent in %v, %d faults", i+1, len(runs), r, t.Sent, time.Since(began).Round(time.Second), t.harms())
			if j.Results == "" {
				return nil
			}
			return appendResults(j.Results, t)
		})
	}
	err = group.Wait()
	if !report(os.Stdout, tallies) {
		status = 1
	}
	return status, err
}
