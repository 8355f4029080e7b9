package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"wilco/pty"
)

// The programs that stand in front of a script. A shell's script is a wrapper, and never the agent itself.
var (
	shells       = []string{"sh", "bash", "dash", "zsh"}
	interpreters = append([]string{"node", "nodejs", "bun", "python", "python3"}, shells...)
)

// Recognise finds the profile of a running process from its command line.
func (s *Set) Recognise(argv []string) (*Profile, bool) {
	if runs(argv, interpreters) {
		script := argv[1:]
		for len(script) > 0 && strings.HasPrefix(script[0], "--") {
			script = script[1:]
		}
		if p, ok := s.running(script); ok {
			return p, true
		}
	}
	return s.running(argv)
}

func runs(argv, programs []string) bool {
	return len(argv) > 0 && slices.Contains(programs, filepath.Base(argv[0]))
}

func (s *Set) running(argv []string) (*Profile, bool) {
	if len(argv) == 0 {
		return nil, false
	}
	command := strings.Join(append([]string{filepath.Base(argv[0])}, argv[1:]...), " ")
	return s.find(func(p *Profile) bool { return p.spec.Recognise.matches(command) })
}

// IsAgent reports the process of a known agent.
func (s *Set) IsAgent(process pty.Process) bool {
	p, known := s.Recognise(process.Argv)
	return known && !p.spec.Traits.Shell && !runs(process.Argv, shells)
}

// Find returns the first agent among the processes of a job, behind whatever started it.
// A script that is named after an agent counts only if it has started none that is known.
func (s *Set) Find(job []pty.Process) (*Profile, Subject, bool) {
	if len(job) == 0 {
		return nil, Subject{}, false
	}
	at := max(slices.IndexFunc(job, s.IsAgent), 0)
	profile, known := s.Recognise(job[at].Argv)
	process, err := pty.Describe(job[at].PID)
	if err != nil || !known || profile.spec.Traits.Shell {
		return nil, Subject{}, false
	}
	subject := Subject{PID: process.PID, Argv: process.Argv, Env: process.Env, Dir: process.Dir}
	for _, child := range job[at+1:] {
		subject.Children = append(subject.Children, child.PID)
	}
	return profile, subject, true
}

// Nested reports that a line of processes, which runs down from a pane's program,
// passes through an agent that the pane's own has started, as with its shell tool.
func (s *Set) Nested(line []pty.Process) bool {
	own := slices.IndexFunc(line, s.IsAgent)
	if own < 0 {
		return false
	}
	// An agent may be a launcher in front of the real program.
	rest := line[own:]
	for len(rest) > 0 && s.IsAgent(rest[0]) && rest[0].Group == line[own].Group {
		rest = rest[1:]
	}
	return slices.ContainsFunc(rest, s.IsAgent)
}
