package main

import (
	"errors"
	"io"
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
	if err != nil || len(j.runs()) != 2*len(pinned)+2 { // Two agents have a native route to switch off.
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
		"-newest":               "npm was asked",
		"-agents clod":          "choose from claude, codex",
		"-scenarios lunch":      "choose from idle",
		"-couriers screen":      "choose from wilco, typed, tmux",
		"-short -couriers tmux": "choose from wilco",
		"-rounds 0":             "at least 1",
		"claude":                "not a flag",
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
	whole := mustParse(t).scenes()
	for _, r := range mustParse(t).runs() {
		if !slices.Equal(seeds(r.scenes, ""), seeds(whole, "")) {
			t.Errorf("%s through %s plays other scenes", r.agent.Name, r.courier)
		}
	}
	if part := mustParse(t, "-scenarios", " Burst, ").scenes(); !slices.Equal(seeds(part, ""), seeds(whole, "burst")) {
		t.Error("a scenario played alone has other dice than in the whole run")
	}
	if slices.Equal(seeds(mustParse(t, "-seed", "2").scenes(), ""), seeds(whole, "")) {
		t.Error("another seed gives the same scenes")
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
	clean := tally{courier: viaWilco, sent: 100}
	check(true, clean, tally{courier: viaTmux, sent: 100, faults: faults{judge.Lost: 9}, broken: 1})
	check(true, tally{courier: viaWilco, sent: 100, faults: faults{judge.Unreported: 1}})
	check(false, tally{courier: viaWilco, sent: 99, faults: faults{judge.Unreported: 1}})
	check(false, tally{courier: viaWilco, sent: 100, broken: 1})
	check(false, tally{courier: viaWilco})
	check(false)
	for _, kind := range []judge.Kind{
		judge.FalseStart, judge.Lost, judge.Repeated, judge.Altered, judge.Misplaced, judge.DraftDamaged, judge.OptionPicked,
	} {
		check(false, clean, tally{courier: viaWilco, sent: 1000, faults: faults{kind: 1}})
	}
}
