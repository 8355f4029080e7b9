package main

import (
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"wilco/server/lab"
	"wilco/server/lab/judge"
	"wilco/server/lab/sandbox"
)

func offline(a sandbox.Agent) (sandbox.Agent, error) { return a, errors.New("npm was asked") }

func mustParse(t *testing.T, args ...string) job {
	t.Helper()
	j, err := parse(args, io.Discard, offline)
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func TestVersionsArePinnedUnlessTheNewestAreAskedFor(t *testing.T) {
	pinned := slices.Clone(sandbox.All)
	if got := mustParse(t).Agents; !slices.Equal(got, pinned) {
		t.Errorf("by default: got %v", got)
	}
	newest := func(a sandbox.Agent) (sandbox.Agent, error) {
		a.Version = "9.9.9"
		return a, nil
	}
	j, err := parse([]string{"-newest"}, io.Discard, newest)
	if err != nil || len(j.runs()) != j.Rounds*len(pinned) {
		t.Fatalf("got %d runs, %v", len(j.runs()), err)
	}
	for _, r := range j.runs() {
		if r.agent.Version != "9.9.9" {
			t.Errorf("with -newest, a run has %v", r.agent)
		}
	}
	if !slices.Equal(sandbox.All, pinned) {
		t.Errorf("the pins became %v", sandbox.All)
	}
}

func TestBadCommandLines(t *testing.T) {
	for args, want := range map[string]string{
		"-newest":          "npm was asked",
		"-agents clod":     "choose from claude, codex",
		"-scenarios lunch": "choose from idle",
		"-couriers screen": "choose from wilco, tmux",
		"-setups emacs":    "choose from keys, vim",
		"-rounds 0":        "at least 1",
		"claude":           "not a flag",
	} {
		if _, err := parse(strings.Fields(args), io.Discard, offline); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func seeds(scenes []scene, name string) (seeds []uint64) {
	for _, s := range scenes {
		if name == "" || s.name == name {
			seeds = append(seeds, s.seed)
		}
	}
	return seeds
}

func TestTheSeedFixesTheScenes(t *testing.T) {
	whole := mustParse(t).scenes(1)
	for _, r := range mustParse(t, "-couriers", "wilco,tmux").runs() {
		if r.round == 1 && !slices.Equal(seeds(r.scenes, "permission"), seeds(whole, "permission")) {
			t.Errorf("%s plays other scenes", r)
		}
	}
	if part := mustParse(t, "-scenarios", " Burst, ").scenes(1); !slices.Equal(seeds(part, ""), seeds(whole, "burst")) {
		t.Error("a scenario played alone has other dice than in the whole run")
	}
	if slices.Equal(seeds(mustParse(t, "-seed", "2").scenes(1), ""), seeds(whole, "")) {
		t.Error("another seed gives the same scenes")
	}
}

func ids(j job) (ids []string) {
	for _, r := range j.runs() {
		ids = append(ids, r.id())
	}
	return ids
}

func TestTheWholeRunHasEverySetupOnAndOffForEachAgent(t *testing.T) {
	runs := mustParse(t).runs()
	for _, s := range setups {
		for agent := range s.changes {
			drawn := map[bool]bool{}
			for _, r := range runs {
				if r.agent.Name == agent {
					drawn[slices.Contains(setupNames(r.setups), s.name)] = true
				}
			}
			if len(drawn) != 2 {
				t.Errorf("%s on %s: drawn %v", s.name, agent, drawn)
			}
		}
	}
}

func TestSetupsCanBeForced(t *testing.T) {
	for args, want := range map[string]string{
		"-agents claude -setups vim,keys":           "wilco-claude-round1-keys+vim",
		"-agents qwen -setups vim,keys":             "wilco-qwen-round1-vim",
		"-agents claude -setups none":               "wilco-claude-round1-none",
		"-agents claude -setups vim -couriers tmux": "tmux-claude-round1-none",
	} {
		if got := mustParse(t, strings.Fields(args)...).runs()[0].String(); got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestAResultStandsOnlyForTheSameRun(t *testing.T) {
	file, first := filepath.Join(t.TempDir(), "results"), ids(mustParse(t, "-agents", "codex", "-rounds", "1"))[0]
	kept := tally{Run: first, Agent: sandbox.Codex, Sent: 3, Faults: map[judge.Kind]int{judge.Lost: 1}}
	lab.Must(t, appendResults(file, kept))
	lab.Must(t, appendResults(file, tally{Run: "another"}))
	if known, err := readResults(file); err != nil || len(known) != 2 || !reflect.DeepEqual(known[first], kept) {
		t.Errorf("got %v, %v", known, err)
	}
	for args, want := range map[string]bool{"": true, "-seed 2": false, "-scenarios idle": false, "-couriers tmux": false} {
		lab.Equal(t, "it stands with "+args, slices.Contains(ids(mustParse(t, strings.Fields(args)...)), first), want)
	}
}

func TestTheShortPassHasEveryAgent(t *testing.T) {
	var agents []sandbox.Agent
	for _, r := range mustParse(t, "-short").runs() {
		agents = append(agents, r.agent)
		if _, known := lab.HabitsOf[r.agent.Name]; !known || r.courier != viaWilco {
			t.Errorf("%s through %s, with habits: %t", r.agent.Name, r.courier, known)
		}
	}
	if !slices.Equal(agents, sandbox.All) {
		t.Errorf("got %v", agents)
	}
}

func TestEveryBodyHasOneMark(t *testing.T) {
	for _, b := range slices.Concat(longBodies, manyLinedBodies, nonLatinBodies, awkwardBodies, []body{plainBody}) {
		if n := strings.Count(string(b), "§"); n != 1 {
			t.Errorf("%.40q has %d", b, n)
		}
	}
}

func TestTargets(t *testing.T) {
	type faults = map[judge.Kind]int
	check := func(want bool, tallies ...tally) {
		t.Helper()
		var out strings.Builder
		if got := report(&out, tallies); got != want {
			t.Errorf("met: %t, for %s", got, &out)
		}
	}
	clean := tally{Courier: viaWilco, Sent: 100}
	check(true, clean, tally{Courier: viaTmux, Sent: 100, Faults: faults{judge.Lost: 9}, Broken: 1})
	check(true, clean, tally{Courier: viaWilco, Sent: 900, Faults: faults{judge.Unreported: 1}})
	check(false, clean, tally{Courier: viaWilco, Sent: 899, Faults: faults{judge.Unreported: 1}})
	check(false, tally{Courier: viaWilco, Sent: 100, Broken: 1})
	check(false, tally{Courier: viaWilco})
	check(false)
	for _, kind := range []judge.Kind{
		judge.FalseStart, judge.Lost, judge.Repeated, judge.Altered, judge.Misplaced, judge.DraftDamaged, judge.OptionPicked, judge.WrongAnswer,
	} {
		check(false, clean, tally{Courier: viaWilco, Sent: 1000, Faults: faults{kind: 1}})
	}
}
