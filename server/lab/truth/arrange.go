package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"wilco/server/lab"
)

// An arrangement is all the changes that one agent is started with.
type arrangement []change

func arrange(agent string, setups []setup) (all arrangement) {
	for _, s := range setups {
		all = append(all, s.changes[agent])
	}
	return all
}

// sum has each field that only one set-up sets, or else its usual value.
func (all arrangement) sum() change {
	sum := change{submit: lab.Enter, pick: lab.Enter, rows: usualRows}
	for _, c := range all {
		sum.submit, sum.inserting, sum.rows = cmp.Or(c.submit, sum.submit), cmp.Or(c.inserting, sum.inserting), cmp.Or(c.rows, sum.rows)
		sum.pick = cmp.Or(c.pick, c.submit, sum.pick)
		sum.moved, sum.wrapped, sum.typed = sum.moved || c.moved, sum.wrapped || c.wrapped, sum.typed || c.typed
		sum.args, sum.env = append(sum.args, c.args...), append(sum.env, c.env...)
	}
	return sum
}

// launch makes the changes, and starts the agent.
func (all arrangement) launch(a *lab.Agent) {
	sum, home, plain := all.sum(), a.Home, a.Env
	if sum.moved {
		home = otherHome(a)
		lab.Must(a.T, os.CopyFS(home, os.DirFS(a.Home)))
		if state := filepath.Join(home, a.AccountFolder+".json"); a.AccountFolder != "" && lab.Exists(state) {
			// What lies beside the usual folder is inside any other.
			lab.Must(a.T, os.Rename(state, filepath.Join(home, a.AccountFolder, filepath.Base(state))))
		}
		sum.env = append(sum.env, a.AccountVariable+"="+filepath.Join(home, a.AccountFolder))
	}
	for _, c := range all {
		for path, text := range c.files {
			if strings.HasPrefix(path, ".config/") || strings.HasPrefix(path, ".local/") {
				amend(a.T, filepath.Join(a.Home, path), text) // These folders are not an account's.
			} else {
				amend(a.T, filepath.Join(home, path), text)
			}
		}
	}
	a.Env = slices.Concat(plain, sum.env)
	a.SetUp()
	if sum.wrapped {
		// Only the script knows the variables, as when a person picks an account with one.
		a.Env = plain
		a.Wrap(strings.Join(append([]string{"touch wrapped"}, sum.env...), "\nexport "))
	}
	a.Launch(slices.Concat(a.Asking, sum.args)...)
}

func otherHome(a *lab.Agent) string { return a.Home + "-account" }

// amend writes a file, or merges settings into those that it has.
func amend(t lab.T, path, text string) {
	if lab.Exists(path) {
		decode, encode := json.Unmarshal, json.Marshal
		if filepath.Ext(path) == ".toml" {
			decode, encode = toml.Unmarshal, toml.Marshal
		}
		var settings, more map[string]any
		lab.Must(t, decode([]byte(lab.ReadFile(t, path)), &settings))
		lab.Must(t, decode([]byte(text), &more))
		merge(settings, more)
		merged, err := encode(settings)
		lab.Must(t, err)
		text = string(merged)
	}
	lab.WriteFile(t, path, text)
}

func merge(into, from map[string]any) {
	for key, value := range from {
		old, wasTable := into[key].(map[string]any)
		if table, isTable := value.(map[string]any); isTable && wasTable {
			merge(old, table)
		} else {
			into[key] = value
		}
	}
}

// confirm breaks off if the agent has ignored a change. The greeting has proved the person's keys.
func (s *stage) confirm(all arrangement) {
	check := func(what string, holds func() bool) {
		if !s.within(quiet, holds) && s.err == nil {
			s.err = fmt.Errorf("the set-up had no effect: %s", what)
		}
	}
	for _, c := range all {
		check("the screen lacks "+c.shows, func() bool { return s.terminal.Shows(c.shows) })
		check("the output lacks "+c.prints, func() bool { return strings.Contains(s.terminal.Printed(), c.prints) })
		check("the project lacks "+c.leaves, func() bool { return lab.Exists(filepath.Join(s.project, c.leaves)) })
		if c.moved {
			check("the greeting is not on record in the other folder", func() bool { return mentions(otherHome(s.wilco.Agent), greeting) })
		}
	}
}

// mentions reports that some file below a folder has a text.
func mentions(folder, text string) (found bool) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !found && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path) // An agent's files come and go.
			found = strings.Contains(string(content), text)
		}
		return nil
	})
	return found
}
