package agent

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"wilco/pty"
)

// jobSpec is for an agent that can move its conversation to a background process, and from then on only shows it.
type jobSpec struct {
	// ID is the path, in the agent's pointer, of the job that the conversation has moved to.
	ID string `toml:"id"`
	// Pointers is a glob for the pointers of all processes. The job's has its id at Own and its process at PID.
	Pointers template `toml:"pointers"`
	Own      string   `toml:"own"`
	PID      string   `toml:"pid"`
	// Unseen is the path that is true while no terminal shows the job.
	Unseen string `toml:"unseen"`
	// Stop are the arguments with which the agent's program ends the job ${VALUE}.
	Stop []template `toml:"stop"`
}

// job is where an agent's conversation has moved to.
type job struct {
	id string
	// pointer is empty, and unseen true, while the job has no process.
	pointer record
	pid     int
	unseen  bool
}

func (p *Profile) job(in scope) (found job, moved bool) {
	spec := p.spec.Job
	if spec.ID == "" {
		return job{}, false
	}
	found = job{id: p.spec.Transcript.Pointer.read(in).get(spec.ID), pointer: newRecord(nil), unseen: true}
	if !isConversationID(found.id) {
		return job{}, false
	}
	paths, _ := filepath.Glob(in.glob(spec.Pointers))
	for _, path := range paths {
		text, _ := readSmall(path)
		pointer := newRecord(text)
		if pointer.get(spec.Own) != found.id {
			continue
		}
		pid, _ := strconv.Atoi(pointer.get(spec.PID))
		if _, err := pty.Describe(pid); err == nil {
			return job{found.id, pointer, pid, pointer.get(spec.Unseen) == "true"}, true
		}
	}
	return found, true
}

// stopTime bounds the command that ends a job.
const stopTime = 15 * time.Second

// StopJob ends the background job that a conversation has moved to, if it has. Env finds the agent's program.
func (p *Profile) StopJob(place Place, env []string, dir string) error {
	if place.Job == "" || len(p.spec.Job.Stop) == 0 || len(p.spec.Launch.Program) == 0 {
		return nil
	}
	in := scope{env: place.restore(env), dir: dir}
	argv := append(in.expandAll(p.spec.Launch.Program), in.with(place.Job).expandAll(p.spec.Job.Stop)...)
	program, err := pty.LookPath(argv[0], in.env, dir)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTime)
	defer cancel()
	stop := exec.CommandContext(ctx, program, argv[1:]...)
	stop.Env, stop.Dir = in.env, dir
	if err := stop.Run(); err != nil {
		return fmt.Errorf("stop the background job %s: %w", place.Job, err)
	}
	return nil
}
