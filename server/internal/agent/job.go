package agent

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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
	// Unseen is the path that is true while no terminal shows the job, and Name that of the title of one that does.
	Unseen string `toml:"unseen"`
	Name   string `toml:"name"`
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
	name    string
	// others are the names of the other jobs, which the same terminal can show.
	others []string
}

// hiddenBy reports a terminal title that is another job's. Unseen alone does not
// tell: it is set late, and not at all while another terminal shows the job.
func (j job) hiddenBy(title string) bool {
	own := 0
	if strings.HasSuffix(title, j.name) {
		own = len(j.name)
	}
	return slices.ContainsFunc(j.others, func(name string) bool { return len(name) > own && strings.HasSuffix(title, name) })
}

func (p *Profile) job(in scope) (found job, moved bool) {
	if p.spec.Job.ID == "" {
		return job{}, false
	}
	return p.jobNamedBy(p.spec.Transcript.Pointer.read(in), in)
}

// jobNamedBy takes a pointer that has been read. A second read could find it deleted, and so with no job.
func (p *Profile) jobNamedBy(own record, in scope) (found job, moved bool) {
	spec := p.spec.Job
	found = job{id: own.get(spec.ID), pointer: newRecord(nil), unseen: true}
	if !isConversationID(found.id) {
		return job{}, false
	}
	for _, each := range p.runningJobs(in) {
		if pointer := each.pointer; each.id == found.id {
			found.pid = each.process.PID
			found.pointer, found.unseen, found.name = pointer, pointer.get(spec.Unseen) == "true", pointer.get(spec.Name)
		} else {
			found.others = append(found.others, pointer.get(spec.Name))
		}
	}
	return found, true
}

// JobProcess returns the process of the job that an agent's conversation has moved to; 0 if that has not said yet.
func (p *Profile) JobProcess(subject Subject) (pid int, moved bool) {
	job, moved := p.job(subject.scope())
	return job.pid, moved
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
	var running []pty.Process
	for _, each := range p.runningJobs(in) {
		if each.id == place.Job {
			running = append(running, each.process)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTime)
	defer cancel()
	stop := exec.CommandContext(ctx, program, argv[1:]...)
	stop.Env, stop.Dir = in.env, dir
	if err := stop.Run(); err != nil {
		return fmt.Errorf("stop the background job %s: %w", place.Job, err)
	}
	pty.Await(running...) // The command only asks, and the conversation cannot be resumed until the process has gone.
	return nil
}

// Jobs returns the processes of all the jobs that an agent of this kind has in the background, whoever started them.
func (p *Profile) Jobs(subject Subject) (pids []int) {
	for _, each := range p.runningJobs(subject.scope()) {
		pids = append(pids, each.process.PID)
	}
	return pids
}

// runningJob is a job whose pointer names a process that is there.
type runningJob struct {
	id      string
	pointer record
	process pty.Process
}

func (p *Profile) runningJobs(in scope) (jobs []runningJob) {
	spec := &p.spec.Job
	if spec.ID == "" {
		return nil
	}
	paths, _ := filepath.Glob(in.glob(spec.Pointers))
	for _, path := range paths {
		text, _ := readSmall(path)
		pointer := newRecord(text)
		pid, _ := strconv.Atoi(pointer.get(spec.PID))
		id := pointer.get(spec.Own)
		if process, err := pty.Describe(pid); err == nil && id != "" {
			jobs = append(jobs, runningJob{id: id, pointer: pointer, process: process})
		}
	}
	return jobs
}
