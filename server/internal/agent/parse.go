package agent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// parse reads the profile that is named after file, over the one among bases that it
// extends or has the name of. Its error is a [mistake].
func parse(file string, source []byte, bases *Set) (*Profile, error) {
	source = decodeText(source)
	var own spec
	if err := own.decode(source); err != nil {
		line, problem := explain(err, source)
		return nil, mistake{line, problem}
	}
	p := &Profile{Name: nameOfFile(file), spec: own, layers: layers{source}}
	if base, ok := bases.Lookup(cmp.Or(own.Extends, p.Name)); ok {
		if err := p.extend(base); err != nil {
			return nil, mistake{lineOfKey("renames", source), fmt.Sprintf("renames spoils the profile of %s: %v", base.Title, err)}
		}
	} else if own.Extends != "" {
		return nil, mistake{lineOfKey("extends", source), fmt.Sprintf("there is no built-in profile %q to extend", own.Extends)}
	} else if own.Renames != nil {
		return nil, mistake{lineOfKey("renames", source), "renames needs a profile to rename: give extends"}
	}
	for _, table := range slices.Concat(p.spec.sections(), own.entries()) {
		if err := table.check(); err != nil {
			return nil, mistake{table.line(source), fmt.Sprintf("%s %v", table.name, err)}
		}
	}
	p.Title, p.Tested = cmp.Or(p.spec.Title, p.Name), p.spec.Tested
	return p, nil
}

// A mistake is what is wrong on a line of a profile.
type mistake struct {
	line int
	text string
}

func (m mistake) Error() string { return m.text }

func nameOfFile(file string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(file)), ".toml")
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

// entries are the tables of which there may be many.
func (s *spec) entries() []table {
	return slices.Concat(
		each("launch.add", s.Launch.Add),
		each("launch.merge", s.Launch.Merge),
		each("launch.file", s.Launch.Files),
		each("mention", s.Mentions),
		each("alters", s.Alterations),
		each("route", s.Routes),
		each("bindings.source", s.Bindings.Sources),
		each("state", s.States),
		each("error", s.Errors),
		each("composer.form", s.Composer.Forms),
		each("transcript.fact", s.Transcript.Facts),
		each("transcript.call", s.Transcript.Calls),
		each("hook.call", s.Hook.Calls),
		each("prompt", s.Prompts),
		each("dialog", s.Dialogs),
		each("reply", s.Replies),
		each("hook.fact", s.Hook.Facts),
		each("setup.file", s.Setup.Files),
	)
}

// sections are the tables that a file may give only a part of.
func (s *spec) sections() []table {
	return []table{
		{name: "traits", check: s.Traits.check},
		{name: "launch", check: s.Launch.check},
		{name: "bindings", check: s.Bindings.check},
		{name: "editor", check: s.Editor.check},
		{name: "transcript", check: s.Transcript.check},
	}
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
	return lineOf(`(?m)^[ \t]*\[+[ \t]*`+regexp.QuoteMeta(t.name)+`[ \t]*\]`, t.nth, source)
}

func lineOfKey(key string, source []byte) int { return lineOf(`(?m)^[ \t\[]*`+key+`\b`, 0, source) }

func lineOf(pattern string, nth int, source []byte) int {
	found := regexp.MustCompile(pattern).FindAllIndex(source, nth+1)
	if len(found) <= nth {
		return 1
	}
	return 1 + bytes.Count(source[:found[nth][0]], []byte("\n"))
}

func oneOf[T ~string](key string, value T, valid ...T) error {
	if slices.Contains(valid, value) {
		return nil
	}
	return fmt.Errorf("has %s %q, which is none of %q", key, value, valid)
}
