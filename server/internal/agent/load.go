package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wilco/protocol"
	"wilco/server/internal/lazy"
)

// profileName admits what can begin the name of a pane.
// It is too large to compile at every start of the command.
var profileName = lazy.Regexp(`^[\pL\pN][\pL\pN\pM_-]{0,31}$`)

// Load returns the built-in profiles together with the person's TOML files in dir, which need not exist.
// There is a problem for each file that was left out.
func Load(dir string) (*Set, []protocol.Problem) { return Builtin().Reload(dir) }

// Reload is like [Load], but a file that has gone bad keeps the profile that it has in s.
func (s *Set) Reload(dir string) (*Set, []protocol.Problem) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, []protocol.Problem{{Message: err.Error()}}
	}
	next := &Set{Builtin().All()}
	var problems []protocol.Problem
	for _, entry := range entries {
		// Editors keep their locks and backups under a leading dot.
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".toml") || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		p, err := loadFile(file)
		if err != nil {
			at, _ := errors.AsType[mistake](err)
			problems = append(problems, protocol.Problem{Message: err.Error(), File: file, Line: at.line})
			p, _ = s.Lookup(nameOfFile(file))
		}
		if p != nil {
			next.put(p)
		}
	}
	return next, problems
}

func (s *Set) put(p *Profile) {
	at, found := slices.BinarySearchFunc(s.profiles, p, func(a, b *Profile) int { return strings.Compare(a.Name, b.Name) })
	if found {
		s.profiles[at] = p
	} else {
		s.profiles = slices.Insert(s.profiles, at, p)
	}
}

func loadFile(file string) (*Profile, error) {
	if !profileName().MatchString(nameOfFile(file)) {
		return nil, mistake{1, "the file's name is the agent's, so it takes up to 32 letters, digits, - and _"}
	}
	source, err := readSmall(file)
	if err != nil {
		return nil, err
	}
	p, err := parse(file, source, Builtin())
	if err != nil {
		return nil, err
	}
	p.File = file
	return p, nil
}

// over lays s, which was decoded from source, over a built-in profile. A key replaces the base's.
// Wiring is added to the base's, and rules go before its rules, or in place of one with the same name.
func (s *spec) over(base *Profile, source []byte, renamed bool) spec {
	// Decoding afresh keeps the base's maps and lists from being written to.
	var merged spec
	shipped, _ := embedded.ReadFile("profiles/" + base.Name + ".toml")
	_ = merged.decode(shipped)
	_ = merged.decode(source)

	b := &base.spec
	merged.Launch.Add = slices.Concat(b.Launch.Add, s.Launch.Add)
	merged.Launch.Merge = slices.Concat(b.Launch.Merge, s.Launch.Merge)
	merged.Launch.Files = slices.Concat(b.Launch.Files, s.Launch.Files)
	merged.Setup.Files = slices.Concat(b.Setup.Files, s.Setup.Files)
	merged.Mentions = slices.Concat(b.Mentions, s.Mentions)
	merged.Alterations = slices.Concat(b.Alterations, s.Alterations)
	merged.Routes = overlay(s.Routes, b.Routes, func(r Route) string { return string(r.Name) })
	merged.Transcript.Calls = slices.Concat(b.Transcript.Calls, s.Transcript.Calls)
	merged.Hook.Calls = slices.Concat(b.Hook.Calls, s.Hook.Calls)
	merged.Prompts = slices.Concat(s.Prompts, b.Prompts)
	merged.Dialogs = slices.Concat(s.Dialogs, b.Dialogs)
	merged.Replies = slices.Concat(b.Replies, s.Replies)
	merged.Bindings.Sources = slices.Concat(b.Bindings.Sources, s.Bindings.Sources)
	merged.Composer.Forms = slices.Concat(s.Composer.Forms, b.Composer.Forms)
	merged.States = overlay(s.States, b.States, func(r stateRule) string { return r.Name })
	merged.Transcript.Facts = overlay(s.Transcript.Facts, b.Transcript.Facts, func(r factRule) string { return r.Name })
	merged.Hook.Facts = overlay(s.Hook.Facts, b.Hook.Facts, func(r factRule) string { return r.Name })
	if renamed {
		// A running process of the base's program is still the base's.
		merged.Recognise = s.Recognise
	}
	return merged
}

func overlay[T any](own, base []T, name func(T) string) []T {
	var added []T
	rules := slices.Clone(base)
	for _, rule := range own {
		if at := slices.IndexFunc(rules, func(r T) bool { return name(r) == name(rule) }); at >= 0 {
			rules[at] = rule
		} else {
			added = append(added, rule)
		}
	}
	return append(added, rules...)
}
