package agent

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"wilco/pty"
)

// setting is something in an agent's own files that rules out a part of Wilco's wiring.
type setting struct {
	// Files are globs. One has to exist, and if there are Keys, be JSON with a value at one of those paths.
	Files []template `toml:"files"`
	Keys  []string   `toml:"keys"`
}

type settings []setting

// find returns the first file that has one of the settings, or "".
func (all settings) find(in scope) string {
	for _, s := range all {
		for _, glob := range s.Files {
			paths, _ := filepath.Glob(in.glob(glob))
			if at := slices.IndexFunc(paths, s.isIn); at >= 0 {
				return paths[at]
			}
		}
	}
	return ""
}

// startsScript reports a program whose file begins with "#!".
func startsScript(program string, in scope) bool {
	path, _ := pty.LookPath(program, in.env, in.dir)
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}

func (s setting) isIn(path string) bool {
	if len(s.Keys) == 0 {
		return true
	}
	return slices.ContainsFunc(gjson.GetManyBytes(readJSON(path, true), s.Keys...), func(value gjson.Result) bool {
		return value.Type != gjson.False && value.String() != ""
	})
}
