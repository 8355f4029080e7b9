package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"wilco/protocol"
)

// Parse reads the text of config.toml over the defaults. If there are problems,
// each has its line and the settings are the defaults: a file counts whole or not at all.
func Parse(data []byte) (Settings, []protocol.Problem) {
	document, problem := Decode(data, `settings look like typing = "4s" or panes = 64`)
	if problem != nil {
		return Default(), []protocol.Problem{*problem}
	}

	settings := Default()
	r := reader{fields: settings.fields(), lines: document.Lines, given: map[string]int{}}
	r.table("", document.Tree)
	if len(r.problems) == 0 {
		for _, c := range settings.conflicts() {
			r.problem(max(r.given[c.key], r.given[c.than]), "%s must be less than %s", c.key, c.than)
		}
	}
	if len(r.problems) > 0 {
		slices.SortStableFunc(r.problems, func(a, b protocol.Problem) int { return cmp.Compare(a.Line, b.Line) })
		return Default(), r.problems
	}
	return settings, nil
}

type reader struct {
	fields map[string]any
	// lines is by each key as the file spells it, given by its proper name.
	lines, given map[string]int
	problems     []protocol.Problem
}

func (r *reader) problem(line int, format string, args ...any) {
	r.problems = append(r.problems, protocol.Problem{Line: line, Message: fmt.Sprintf(format, args...)})
}

func (r *reader) table(prefix string, table map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key, line := strings.ToLower(prefix+name), r.lines[prefix+name]
		field, known := r.fields[key]
		inner, isTable := table[name].(map[string]any)
		switch {
		case known && r.given[key] != 0:
			r.problem(max(line, r.given[key]), "%s is set twice; remove one", key)
		case known:
			r.given[key] = line
			if err := assign(key, field, table[name]); err != nil {
				r.problem(line, "%s %v", key, err)
			}
		case isTable:
			r.table(prefix+name+".", inner)
		default:
			r.problem(line, "there is no setting %q; the nearest is %s", prefix+name, r.nearest(key))
		}
	}
}

// nearest also compares the names alone, since a setting is often put under the wrong heading.
func (r *reader) nearest(key string) string {
	name := func(key string) string { return key[strings.LastIndex(key, ".")+1:] }
	distance := func(to string) int {
		return min(levenshtein.ComputeDistance(key, to), levenshtein.ComputeDistance(name(key), name(to)))
	}
	return slices.MinFunc(slices.Sorted(maps.Keys(r.fields)), func(a, b string) int {
		return cmp.Compare(distance(a), distance(b))
	})
}
