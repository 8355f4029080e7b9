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
