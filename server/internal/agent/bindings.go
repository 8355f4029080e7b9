package agent

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
)

// bindingsSpec says where a person can change an agent's keys, and how that is written.
type bindingsSpec struct {
	// Actions names what each key that Wilco presses does by default.
	Actions map[string]string `toml:"actions"`
	// Others has the default keys of other actions, which keep them if a person gives one of Actions the same key.
	Others map[string][]string `toml:"others"`
	// Sources are read in order, weakest first, and the bindings are at the paths in Within.
	Sources []bindingSource `toml:"source"`
	Within  []string        `toml:"within"`
	// Layout is "keys" for tables from a key to its action, "actions" for tables from an action to
	// all of its keys, and "list" for entries that add a key to a command, or take it from a -command.
	Layout string `toml:"layout"`
	// Comments says that the JSON may have them.
	Comments bool `toml:"comments"`
	// Reloads is whether a change applies to a running agent: "always", "sometimes" or "never".
	Reloads string `toml:"reloads"`
	// Elsewhere matches the actions that never take a key from the composer.
	Elsewhere whole `toml:"elsewhere"`
	// Unless lists the flags with which the agent keeps to its defaults.
	Unless []string `toml:"unless"`
}

func (b bindingsSpec) check() error {
	if len(b.Sources) == 0 {
		return nil
	}
	return errors.Join(oneOf("layout", b.Layout, "keys", "actions", "list"), oneOf("reloads", b.Reloads, "always", "sometimes", "never"))
}

// bindingSource is a JSON or TOML file, or the values of a flag.
type bindingSource struct {
	// With Flags, each value is ${VALUE} in Path; with no Path, it is a line of TOML.
	Path  template `toml:"path"`
	Flags []string `toml:"flags"`
	// Up has a relative Path looked for in each folder down to the agent's, from the "repository" or the "root".
	Up string `toml:"up"`
}

func (s bindingSource) check() error {
	if !s.Path.given() && len(s.Flags) == 0 {
		return errors.New("needs a path or flags")
	}
	return oneOf("up", s.Up, "", "repository", "root")
}

// read returns the bindings that the sources give now.
func (b bindingsSpec) read(in scope, args arguments) keymap {
	keys := newKeymap(b.Actions, b.Others)
	if args.has(b.Unless...) {
		return keys
	}
	var layers []bindingLayer
	for _, source := range b.Sources {
		layers = append(layers, source.read(in, args, b.Comments)...)
	}
	for _, within := range b.Within {
		for _, layer := range layers {
			for _, table := range gjson.GetBytes(layer.json, within).Array() {
				keys.source = layer.name
				keys.apply(b.Layout, table)
			}
			if layer.written.After(keys.written) {
				keys.written = layer.written
			}
		}
	}
	return keys
}

// bindingLayer is the content of one file or flag.
type bindingLayer struct {
	name    string
	json    []byte
	written time.Time
}

func (s bindingSource) read(in scope, args arguments, comments bool) (layers []bindingLayer) {
	for _, path := range s.paths(in, args) {
		info, err := os.Stat(path)
		if err != nil || info.IsDir() {
			continue
		}
		layer := bindingLayer{name: path, written: info.ModTime()}
		if filepath.Ext(path) == ".toml" {
			text, _ := readSmall(path)
			layer.json = fromTOML(decodeText(text))
		} else {
			layer.json = readJSON(path, comments)
		}
		layers = append(layers, layer)
	}
	if s.Path.given() {
		return layers
	}
	for _, setting := range args.values(s.Flags) {
		layer := bindingLayer{name: "its " + s.Flags[0] + " flag", json: fromTOML([]byte(setting))}
		if key, value, _ := strings.Cut(setting, "="); layer.json == nil { // The quotes may be left out.
			layer.json = fromTOML([]byte(key + "=" + quoted(value)))
		}
		layers = append(layers, layer)
	}
	return layers
}

func (s bindingSource) paths(in scope, args arguments) (paths []string) {
	switch {
	case !s.Path.given():
	case len(s.Flags) > 0:
		for _, value := range args.values(s.Flags) {
			paths = append(paths, in.absolute(in.with(value).expand(s.Path)))
		}
	case s.Up != "":
		for _, folder := range foldersDownTo(in.dir, s.Up) {
			paths = append(paths, filepath.Join(folder, in.expand(s.Path)))
		}
	default:
		paths = []string{in.absolute(in.expand(s.Path))}
	}
	return paths
}

// foldersDownTo is just dir where it is to begin at a repository, and dir is in none.
func foldersDownTo(dir, from string) []string {
	folders := []string{dir}
	for top := dir; from == "root" || !exists(filepath.Join(top, ".git")); top = folders[0] {
		switch {
		case filepath.Dir(top) != top:
			folders = slices.Insert(folders, 0, filepath.Dir(top))
		case from == "root":
			return folders
		default:
			return []string{dir}
		}
	}
	return folders
}

// fromTOML returns the same values as JSON, and nil for text that is not TOML.
func fromTOML(text []byte) []byte {
	var values map[string]any
	if toml.Unmarshal(text, &values) != nil {
		return nil
	}
	converted, _ := json.Marshal(values)
	return converted
}
