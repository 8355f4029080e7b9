package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wilco/server/lab"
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
func (j job) scenes() (scenes []scene) {
	dice := rand.New(rand.NewPCG(j.Seed, 0))
	for round := range j.Rounds {
		from := len(scenes)
		for _, s := range scenarios {
			for i := range s.perRound {
				scenes = append(scenes, scene{s, round*s.perRound + i, dice.Uint64()})
			}
		}
		added := scenes[from:]
		dice.Shuffle(len(added), func(a, b int) { added[a], added[b] = added[b], added[a] })
	}
	return slices.DeleteFunc(scenes, func(s scene) bool { return !slices.Contains(j.Scenarios, s.name) })
}

// A run is one agent's scenes through one courier.
type run struct {
	job     job
	agent   sandbox.Agent
	courier string
	scenes  []scene
}

func (j job) runs() (runs []run) {
	for _, courier := range j.Couriers {
		for _, agent := range j.Agents {
			scenes := j.scenes()
			if j.Short {
				scenes = slices.DeleteFunc(scenes, func(s scene) bool { return s.take > 0 || !slices.Contains(s.short, agent.Name) })
			}
			if len(scenes) > 0 && (courier != viaTyped || lab.HabitsOf[agent.Name].Native) {
				runs = append(runs, run{j, agent, courier, scenes})
			}
		}
	}
	return runs
}

// play keeps one agent for as long as it can. After a fault it closes the
// record and tidies up, so that one stuck text does not count against later scenes.
func (r run) play(progress func(string, ...any)) tally {
	total := tally{agent: r.agent, courier: r.courier, faults: map[judge.Kind]int{}}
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
			file := filepath.Join(r.job.Evidence, fmt.Sprintf("%s-%s-%d-%s.txt", r.courier, r.agent.Name, i+1, scene.name))
			if err := os.WriteFile(file, []byte(summary+"\n"+evidence), 0o600); err != nil {
				file = err.Error()
			}
			progress("%s through %s, %s: %s (%s)", r.agent.Name, r.courier, scene.name, summary, file)
		}
		total.add(s)
		if last || line == "" || !s.tidy(line) {
			s.strike()
			s = nil
		}
		if !booted && total.sent == 0 {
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
