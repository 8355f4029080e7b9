package agent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"wilco/server/internal/classify"
)

// Profile is all that Wilco knows of one agent. It never changes, and is safe for concurrent use.
type Profile struct {
	// Name is what a person types, such as "claude".
	Name string
	// Title names the agent in sentences.
	Title string

	spec spec
}

// spec is the file format, which docs/agents.md describes.
type spec struct {
	Title     string      `toml:"title"`
	Recognise pattern     `toml:"recognise"`
	Traits    traitsSpec  `toml:"traits"`
	Launch    launchSpec  `toml:"launch"`
	Arguments grammar     `toml:"arguments"`
	StatusApp string      `toml:"status_app"`
	States    []stateRule `toml:"state"`
	Composer  inputSpec   `toml:"composer"`
	History   historySpec `toml:"history"`

	Transcript transcriptSpec `toml:"transcript"`
	Hook       hookSpec       `toml:"hook"`
}

type traitsSpec struct {
	Shell            bool     `toml:"shell"`
	EnterPause       duration `toml:"enter_pause"`
	QueuesInput      bool     `toml:"queues_input"`
	NowKey           string   `toml:"now_key"`
	RecordsQueue     bool     `toml:"records_queue"`
	AnswersQuestions bool     `toml:"answers_questions"`
	AnswerPause      duration `toml:"answer_pause"`
	StashKey         string   `toml:"stash_key"`
	ClearKeys        []string `toml:"clear_keys"`
}

// Traits returns the agent's measured habits.
func (p *Profile) Traits() classify.Traits {
	t := p.spec.Traits
	return classify.Traits{
		Title:            p.Title,
		Shell:            t.Shell,
		EnterPause:       t.EnterPause.Duration,
		QueuesInput:      t.QueuesInput,
		NowKey:           t.NowKey,
		RecordsQueue:     t.RecordsQueue,
		AnswersQuestions: t.AnswersQuestions,
		AnswerPause:      t.AnswerPause.Duration,
		StashKey:         t.StashKey,
		ClearKeys:        slices.Clone(t.ClearKeys),
	}
}

// parse reads the profile that is named after file. Its errors begin "file:line:".
func parse(file string, source []byte) (*Profile, error) {
	source = bytes.TrimPrefix(source, []byte("\ufeff"))
	p := &Profile{Name: strings.TrimSuffix(path.Base(file), ".toml")}
	if err := p.spec.decode(source); err != nil {
		line, problem := explain(err, source)
		return nil, fmt.Errorf("%s:%d: %s", file, line, problem)
	}
	for _, table := range p.spec.tables() {
		if err := table.check(); err != nil {
			return nil, fmt.Errorf("%s:%d: %s %w", file, table.line(source), table.name, err)
		}
	}
	p.Title = cmp.Or(p.spec.Title, p.Name)
	return p, nil
}

func (s *spec) decode(source []byte) error {
	return toml.NewDecoder(bytes.NewReader(source)).DisallowUnknownFields().Decode(s)
}

func explain(err error, source []byte) (line int, problem string) {
	problem = strings.TrimPrefix(err.Error(), "toml: ")
	at, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return firstLineWith(err, source), problem
	}
	if _, unknown := errors.AsType[*toml.StrictMissingError](err); unknown {
		problem = "unknown key " + strings.Join(at.Key(), ".")
	}
	line, _ = at.Position()
	return line, problem
}

// firstLineWith places an error that the decoder did not, such as a number where a duration belongs.
func firstLineWith(err error, source []byte) int {
	line, end := 1, 0
	for text := range bytes.Lines(source) {
		end += len(text)
		if again := new(spec).decode(source[:end]); again != nil && again.Error() == err.Error() {
			break
		}
		line++
	}
	return line
}

// table is a part of a profile whose keys have to agree with each other.
type table struct {
	name  string
	nth   int
	check func() error
}

func (s *spec) tables() []table {
	return slices.Concat(
		[]table{{name: "launch", check: s.Launch.check}, {name: "transcript", check: s.Transcript.check}},
		each("launch.merge", s.Launch.Merge),
		each("state", s.States),
		each("composer.form", s.Composer.Forms),
		each("transcript.fact", s.Transcript.Facts),
		each("hook.fact", s.Hook.Facts),
	)
}

func each[T interface{ check() error }](name string, entries []T) []table {
	tables := make([]table, len(entries))
	for i, entry := range entries {
		tables[i] = table{name, i, entry.check}
	}
	return tables
}

// line finds the table's heading, which the decoder does not keep. A table without one is put at line 1.
func (t table) line(source []byte) int {
	heading := regexp.MustCompile(`(?m)^[ \t]*\[+[ \t]*` + regexp.QuoteMeta(t.name) + `[ \t]*\]`)
	found := heading.FindAllIndex(source, t.nth+1)
	if len(found) <= t.nth {
		return 1
	}
	return 1 + bytes.Count(source[:found[t.nth][0]], []byte("\n"))
}

func oneOf[T ~string](key string, value T, valid ...T) error {
	if slices.Contains(valid, value) {
		return nil
	}
	return fmt.Errorf("has %s %q, which is none of %q", key, value, valid)
}
