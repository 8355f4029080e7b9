// Package agent turns profiles, which are data, into the means to start a
// coding agent, read its screen and follow what it writes down.
//
// It reports what it observes and decides nothing. It must not know any agent
// by name, nor panes, queues or what becomes of a message.
package agent

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// Those in forks extend the others.
//
//go:embed profiles
var embedded embed.FS

// Set is a collection of profiles. It never changes, and is safe for concurrent use.
type Set struct {
	profiles []*Profile
}

var builtin = sync.OnceValue(func() *Set {
	var set Set
	files, _ := fs.Glob(embedded, "profiles/*.toml")
	forks, _ := fs.Glob(embedded, "profiles/forks/*.toml")
	for _, file := range append(files, forks...) {
		source, _ := embedded.ReadFile(file)
		profile, err := parse(file, source, &set)
		if err != nil {
			panic(fmt.Sprintf("%s: %#v", file, err))
		}
		set.put(profile)
	}
	return &set
})

// Builtin returns the profiles that ship with Wilco.
func Builtin() *Set { return builtin() }

// All returns the profiles in order of name.
func (s *Set) All() []*Profile { return slices.Clone(s.profiles) }

// Lookup finds a profile by name, without regard to case.
func (s *Set) Lookup(name string) (*Profile, bool) {
	return s.find(func(p *Profile) bool { return strings.EqualFold(p.Name, strings.TrimSpace(name)) })
}

func (s *Set) find(wanted func(*Profile) bool) (*Profile, bool) {
	i := slices.IndexFunc(s.profiles, wanted)
	if i < 0 {
		return nil, false
	}
	return s.profiles[i], true
}
