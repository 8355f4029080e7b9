package agent

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// Request says how to start an agent.
type Request struct {
	// Args are the person's own arguments, and Env the whole environment.
	Args, Env []string
	Dir       string
	// Wilco is the path of the wilco binary.
	Wilco string
	// Files is a private folder for wiring that an agent takes only from a file.
	Files string
	// Private is a folder for this run's own files, which the caller removes when the run is over.
	Private string
	// Resume is the id of a conversation to reopen, if any.
	Resume string
}

// Launch is a command that starts an agent, wired to Wilco for this run alone.
type Launch struct {
	Argv, Env []string
	// Conversation is empty where only the running agent can tell.
	Conversation string
	// Reader reads the screen of this run.
	Reader Reader
}

type launchSpec struct {
	Program []template `toml:"program"`
	// AnyProgram says that the person's arguments are the whole command.
	AnyProgram bool `toml:"any_program"`
	// Start names a new conversation, and Resume reopens one.
	Start  []template `toml:"start"`
	Resume []template `toml:"resume"`
	// ResumeShows matches the rows above the composer once a reopened conversation has loaded.
	ResumeShows pattern             `toml:"resume_shows"`
	Add         []addition          `toml:"add"`
	Merge       []merger            `toml:"merge"`
	Env         map[string]template `toml:"env"`
	Files       []fileSpec          `toml:"file"`
}

// addition is wiring that can stand beside the person's arguments.
type addition struct {
	Args []template `toml:"args"`
	// Flag is given JSON as its value.
	Flag string   `toml:"flag"`
	JSON document `toml:"json"`
	// File names a private file that takes the JSON, in place of the command line.
	File string `toml:"file"`
	// Unless lists the person's flags that rule it out.
	Unless []string `toml:"unless"`
}

func (a addition) check() error {
	if (a.Flag == "") != (a.JSON.root.Value == nil) {
		return errors.New("needs json if, and only if, it has a flag")
	}
	return checkPrivateName(a.File)
}

func checkPrivateName(name string) error {
	if name != "" && !safeWord.MatchString(name) {
		return fmt.Errorf("has the file %q, which is not a plain name", name)
	}
	return nil
}

func (s scope) privateFile(name string) string { return filepath.Join(s.private, name) }

func (l launchSpec) check() error {
	if len(l.Program) == 0 && !l.AnyProgram {
		return errors.New("needs a program")
	}
	if l.ResumeShows.given() && len(l.Resume) == 0 {
		return errors.New("has resume_shows, but no resume")
	}
	return nil
}

// isConversationID admits only what is safe as an argument and in a file's name.
func isConversationID(id string) bool { return len(id) <= 128 && safeWord.MatchString(id) }

var safeWord = regexp.MustCompile(`^\w[\w.-]*$`)

// Launch builds the command line. It writes only in r.Files. A conversation that
// has no transcript cannot be resumed, so the agent then starts afresh.
func (p *Profile) Launch(r Request) (Launch, error) {
	if r.Resume != "" && !isConversationID(r.Resume) {
		return Launch{}, fmt.Errorf("%q is not the id of a conversation", r.Resume)
	}
	spec := p.spec.Launch
	if len(spec.Program) == 0 && len(r.Args) == 0 {
		return Launch{}, fmt.Errorf("name the program to run, as in: wilco spawn %s -- PROGRAM", p.Name)
	}
	in := scope{wilco: r.Wilco, files: filepath.Join(r.Files, p.Name), private: r.Private, dir: realDir(r.Dir), env: r.Env}
	if err := writeFiles(in.render(spec.Files, in.files)); err != nil {
		return Launch{}, err
	}
	args := p.spec.Arguments.split(r.Args)

	resuming := r.Resume != "" && len(spec.Resume) > 0
	if resuming {
		args = p.spec.Arguments.forResume(args)
	}
	var opening []template
	switch {
	case resuming && p.resumable(in.about(r.Resume)):
		in.conversation, opening = r.Resume, spec.Resume
	case len(spec.Start) > 0 && !args.has(p.spec.Arguments.Conversation...):
		in.conversation, opening = uuid.NewString(), spec.Start
	}

	reader := Reader{resuming: spec.ResumeShows.given() && (resuming && in.conversation == r.Resume || args.has(spec.Resume[0].text))}

	argv := in.expandAll(slices.Concat(spec.Program, opening))
	for _, add := range spec.Add {
		if args.has(add.Unless...) {
			continue
		}
		words, err := add.words(in)
		if err != nil {
			return Launch{}, err
		}
		argv = append(argv, words...)
	}
	env := slices.Clone(r.Env)
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		env = withVariable(env, name, in.expand(spec.Env[name]))
	}
	for _, m := range spec.Merge {
		var err error
		if m.Flag != "" {
			args, err = args.rewrite(m.Flag, func(theirs string) (string, error) { return m.merge(theirs, in) })
		} else {
			var value string
			value, err = m.merge(in.value(m.Variable), in)
			env = withVariable(env, m.Variable, value)
		}
		if err != nil {
			return Launch{}, fmt.Errorf("%s%s: %w", m.Flag, m.Variable, err)
		}
	}
	return Launch{Argv: append(argv, args.words()...), Env: env, Conversation: in.conversation, Reader: reader}, nil
}

func withVariable(env []string, name, value string) []string {
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	return append(env, name+"="+value)
}

func (a addition) words(in scope) ([]string, error) {
	words := in.expandAll(a.Args)
	if a.Flag == "" {
		return words, nil
	}
	value, err := in.pass(a.JSON.expand(in), a.File)
	// With "=", a flag that takes a list cannot swallow the prompt after it.
	return append(words, a.Flag+"="+value), err
}
