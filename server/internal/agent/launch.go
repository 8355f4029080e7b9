package agent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"wilco/server/internal/lazy"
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
	// Restart marks a pane that has run before: in the conversation Resume, if that is known, and at Place.
	Restart bool
	Resume  string
	Place   Place
}

// Launch is a command that starts an agent, wired to Wilco for this run alone.
type Launch struct {
	Argv, Env []string
	Dir       string
	// Conversation is empty where only the running agent can tell.
	Conversation string
	Place        Place
	// Reader reads the screen of this run.
	Reader Reader
	// Files are the files and folders that it has written outside the run's own folder.
	Files []string
}

type launchSpec struct {
	Program []template `toml:"program"`
	// AnyProgram says that the person's arguments are the whole command.
	AnyProgram bool `toml:"any_program"`
	// Start names a new conversation, and Resume reopens one.
	Start  []template `toml:"start"`
	Resume []template `toml:"resume"`
	// ResumesInFolder says that the agent finds a conversation only from the folder that it worked in.
	ResumesInFolder bool `toml:"resumes_in_folder"`
	// Locates lists the variables that say where its files are, beside those in the transcript's paths.
	Locates []string `toml:"locates"`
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
	// RuledOutBy lists the settings under which the agent would refuse it. Gives says what is then missing.
	RuledOutBy settings `toml:"ruled_out_by"`
	Gives      string   `toml:"gives"`
}

func (a addition) check() error {
	if (a.Flag == "") != (a.JSON.root.Value == nil) {
		return errors.New("needs json if, and only if, it has a flag")
	}
	return checkPrivateName(a.File)
}

func checkPrivateName(name string) error {
	if name != "" && !safeWord().MatchString(name) {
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
func isConversationID(id string) bool { return len(id) <= 128 && safeWord().MatchString(id) }

var safeWord = lazy.Regexp(`^\w[\w.-]*$`)

// Launch builds the command line. It writes only in r.Files and r.Private. A conversation that
// has no transcript cannot be resumed, so the agent then starts afresh; see [Profile.CheckResume].
func (p *Profile) Launch(r Request) (Launch, error) {
	if r.Resume != "" && !isConversationID(r.Resume) {
		return Launch{}, fmt.Errorf("%q is not the id of a conversation", r.Resume)
	}
	spec := &p.spec.Launch
	if len(spec.Program) == 0 && len(r.Args) == 0 {
		return Launch{}, fmt.Errorf("name the program to run, as in: wilco spawn %s -- PROGRAM", p.Name)
	}
	in := scope{wilco: r.Wilco, files: filepath.Join(r.Files, p.Name), private: r.Private, dir: realDir(r.Dir), env: r.Place.restore(r.Env)}
	files := in.render(spec.Files, in.files)
	if err := writeFiles(files); err != nil {
		return Launch{}, err
	}
	grammar := p.spec.Arguments
	args := grammar.split(r.Args)
	if r.Restart && len(spec.Resume) > 0 {
		if args = grammar.again(args); r.Resume != "" {
			args = args.without(grammar.Conversation)
		}
	}
	in.env = grammar.setFolders(args, in)

	launch := Launch{Dir: r.Dir, Files: append(slices.Sorted(maps.Keys(files)), filepath.Join(in.files, scriptFolder))}
	var opening []template
	resuming := r.Resume != "" && len(spec.Resume) > 0 && p.resumable(r.Place, r.Place.scope(r.Resume, r.Env, r.Dir))
	switch {
	case resuming:
		in.conversation, opening, launch.Place.Transcript = r.Resume, spec.Resume, r.Place.Transcript
	case len(spec.Start) > 0 && !args.has(grammar.Conversation...):
		in.conversation, opening = uuid.NewString(), spec.Start
	}
	// The flag that made a worktree is not repeated, and some agents do not find their own way back.
	returns := resuming && spec.ResumesInFolder || !resuming && grammar.split(r.Args).has(grammar.Once...)
	if returns && !grammar.KeepsOperands && r.Place.Folder != "" && r.Place.Folder != in.dir {
		launch.Dir, in.dir = r.Place.Folder, r.Place.Folder
	}
	launch.Conversation, launch.Place.Folder = in.conversation, r.Place.Folder
	launch.Reader.resuming = spec.ResumeShows.given() && (resuming || args.has(spec.Resume[0].text))

	var err error
	if launch.Env, err = p.environment(r.Place, in); err != nil {
		return Launch{}, err
	}
	launch.Place.Variables = p.variables(launch.Env)
	wired, err := spec.wire(args, in)
	launch.Argv = append(in.expandAll(slices.Concat(spec.Program, opening)), wired...)
	return launch, err
}

// environment adds the wiring to the person's variables.
func (p *Profile) environment(place Place, in scope) ([]string, error) {
	spec, env := &p.spec.Launch, slices.Clone(in.env)
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		env = withVariable(env, name, in.expand(spec.Env[name]))
	}
	env = place.restore(env)
	for _, m := range spec.Merge {
		if m.Variable == "" || spec.rulesOut(m, in) {
			continue
		}
		value, err := m.merge(scope{env: env}.value(m.Variable), in)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Variable, err)
		}
		env = withVariable(env, m.Variable, value)
	}
	return p.spec.Editor.wire(env, in)
}

// wire adds the wiring to the person's arguments.
func (l *launchSpec) wire(args arguments, in scope) (words []string, err error) {
	for _, add := range l.Add {
		if args.has(add.Unless...) || add.RuledOutBy.find(in) != "" {
			continue
		}
		added, err := add.words(in)
		if err != nil {
			return nil, err
		}
		words = append(words, added...)
	}
	for _, m := range l.Merge {
		if m.Flag == "" || l.rulesOut(m, in) {
			continue
		}
		if args, err = args.rewrite(m.Flag, func(theirs string) (string, error) { return m.merge(theirs, in) }); err != nil {
			return nil, fmt.Errorf("%s: %w", m.Flag, err)
		}
	}
	return append(words, args.words()...), nil
}

func (l *launchSpec) rulesOut(m merger, in scope) bool {
	return m.RuledOutBy.find(in) != "" || m.UnlessScript && len(l.Program) > 0 && startsScript(in.expand(l.Program[0]), in)
}

// Unwired says, a sentence each, what the agent starts without because of a setting of its own.
func (p *Profile) Unwired(env []string) (notes []string) {
	for _, add := range p.spec.Launch.Add {
		if file := add.RuledOutBy.find(scope{env: env}); file != "" {
			notes = append(notes, fmt.Sprintf("%s starts without %s, which %s rules out.", p.Title, cmp.Or(add.Gives, "a part of its wiring"), file))
		}
	}
	return notes
}

func withVariable(env []string, name, value string) []string {
	return append(withoutVariable(env, name), name+"="+value)
}

func withoutVariable(env []string, name string) []string {
	return slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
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
