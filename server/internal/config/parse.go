package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wilco/protocol"
)

// Parse reads the text of config.toml over the defaults. If there are problems,
// each has its line and the settings are the defaults: a file counts whole or not at all.
func Parse(data []byte) (Settings, []protocol.Problem) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	var tree map[string]any
	if err == nil {
		err = toml.Unmarshal(text, &tree)
	}
	if err != nil {
		return Default(), []protocol.Problem{syntaxProblem(err, text)}
	}

	settings := Default()
	r := reader{fields: settings.fields(), lines: keyLines(text), given: map[string]int{}}
	r.table("", tree)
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

func syntaxProblem(err error, text []byte) protocol.Problem {
	problem := protocol.Problem{Message: "not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		var column int
		problem.Line, column = at.Position()
		if r := runeAt(text, problem.Line, column); r >= utf8.RuneSelf && r != utf8.RuneError {
			// The decoder names only its first byte. It is often a pasted curly quote or no-break space.
			problem.Message = fmt.Sprintf("not valid TOML: %#U cannot stand here; use plain spaces and straight quotes", r)
		}
		problem.Message += `; settings look like typing = "4s" or panes = 64`
	}
	return problem
}

// runeAt counts lines, and columns in bytes, from 1.
func runeAt(text []byte, line, column int) rune {
	lines := bytes.Split(text, []byte("\n"))
	row := lines[min(line, len(lines))-1]
	r, _ := utf8.DecodeRune(row[min(column-1, len(row)):])
	return r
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

// keyLines finds the line of every dotted key in a valid document, which decoding does not keep.
func keyLines(text []byte) map[string]int {
	lines := map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)

	var visit func(prefix string, node *unstable.Node) string
	visit = func(prefix string, node *unstable.Node) string {
		for parts := node.Key(); parts.Next(); prefix += "." {
			prefix += string(parts.Node().Data)
			if lines[prefix] == 0 {
				lines[prefix] = parser.Shape(parts.Node().Raw).Start.Line
			}
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for pairs := node.Value().Children(); pairs.Next(); {
				visit(prefix, pairs.Node())
			}
		}
		return prefix
	}
	for heading := ""; parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			visit(heading, node)
		} else {
			heading = visit("", node)
		}
	}
	return lines
}
