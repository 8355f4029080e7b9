package main

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wilco/server/lab/judge"
	"wilco/server/lab/sandbox"
)

// A scene is one playing of a scenario.
type scene struct {
	scenario
	// take counts the earlier scenes of the same scenario, and seed fixes its dice.
	take int
	seed uint64
}

// scenes is the same for every agent and courier, and a scene's dice do not depend on which others were chosen.
func (j job) scenes(round int) (scenes []scene) {
	dice := rand.New(rand.NewPCG(j.Seed, uint64(round)))
	for _, s := range scenarios {
		for i := range s.perRound {
			scenes = append(scenes, scene{s, round*s.perRound + i, dice.Uint64()})
		}
	}
	dice.Shuffle(len(scenes), func(a, b int) { scenes[a], scenes[b] = scenes[b], scenes[a] })
	return slices.DeleteFunc(scenes, func(s scene) bool { return !slices.Contains(j.Scenarios, s.name) })
}

// A run is one round of one agent, through one courier.
type run struct {
	job     job
	agent   sandbox.Agent
	courier string
	round   int
	setups  []setup
	scenes  []scene
}

// runs go round by round, so that a job which is cut short has had every agent.
func (j job) runs() (runs []run) {
	for round := range j.Rounds {
		for _, courier := range j.Couriers {
			for _, agent := range j.Agents {
				r := run{job: j, agent: agent, courier: courier, round: round}
				if courier == viaWilco {
					r.setups = j.setupsFor(agent.Name, round)
				}
				if r.scenes = slices.DeleteFunc(j.scenes(round), r.omits); len(r.scenes) > 0 {
					runs = append(runs, r)
				}
			}
		}
	}
	return runs
}

func (r run) omits(s scene) bool {
	return s.needs != nil && !s.needs(r) || r.job.Short && (s.take > 0 || !slices.Contains(s.short, r.agent.Name))
}

func (r run) String() string {
	return fmt.Sprintf("%s-%s-round%d-%s", r.courier, r.agent.Name, r.round+1, cmp.Or(strings.Join(setupNames(r.setups), "+"), noSetup))
}

// id tells a run from any that plays something else.
func (r run) id() string {
	scenes := fnv.New32()
	for _, s := range r.scenes {
		fmt.Fprint(scenes, s.name, s.seed)
	}
	return fmt.Sprintf("%s %s %x", r, r.agent.Version, scenes.Sum32())
}

// play keeps one agent for as long as it can. After a fault it closes the
// record and tidies up, so that one stuck text does not count against later scenes.
func (r run) play(progress func(string, ...any)) tally {
	total := tally{Run: r.id(), Agent: r.agent, Courier: r.courier, Setups: setupNames(r.setups), Faults: map[judge.Kind]int{}}
	var s *stage
	for i, scene := range r.scenes {
		if s == nil {
			s = r.boot()
		}
		booted, known := s.err == nil, s.faults()
		s.play(scene)
		last := i == len(r.scenes)-1
		if !last && s.err == nil && len(s.faults()) == len(known) {
			continue
		}
		evidence, line := s.evidence(), ""
		if s.err != nil || !last {
			line = s.prod()
		}
		fresh := slices.DeleteFunc(s.faults(), func(f judge.Fault) bool { return slices.Contains(known, f) })
		if summary := summarise(fresh, s.err); summary != "" {
			file := filepath.Join(r.job.Evidence, fmt.Sprintf("%s-%d-%s.txt", r, i+1, scene.name))
			if err := os.WriteFile(file, []byte(summary+"\n"+evidence), 0o600); err != nil {
				file = err.Error()
			}
			progress("%s, %s: %s (%s)", r, scene.name, summary, file)
		}
		total.add(s)
		if last || line == "" || !s.tidy(line) {
			s.strike()
			s = nil
		}
		if !booted && total.Sent == 0 {
			break
		}
	}
	return total
}

func summarise(faults []judge.Fault, err error) string {
	var lines []string
	for _, f := range faults {
		lines = append(lines, fmt.Sprintf("%s: %s", f.Kind, f.Detail))
	}
	if err != nil {
		lines = append(lines, "broke off: "+err.Error())
	}
	return strings.Join(lines, "; ")
}

// evidence is what is known of the latest scene.
func (s *stage) evidence() string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n--- What was done\n%s\n\n--- The model's requests\n", strings.Join(s.steps, "\n"))
	for _, r := range s.model.Requests() {
		if text := r.Text(); r.At.After(s.began.Add(-time.Second)) {
			fmt.Fprintf(&out, "%s %d, turn %t, %s at %s: %q\n",
				r.At.Format(clock), r.N, r.Turn, r.Ending, r.EndedAt.Format(clock), text[max(len(text)-600, 0):])
		}
	}
	if s.terminal != nil {
		fmt.Fprintf(&out, "\n--- The screen\n%s\n\n%s", s.terminal.Text(), s.courier.account(s.began))
	}
	return out.String()
}
