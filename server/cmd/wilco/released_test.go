package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wilco/server/lab"
)

var release = flag.Bool("release", false, "add what is new to testdata/released")

// promises are the facts that others may build on, one a line.
type promises []string

func (p *promises) add(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

// keep fails for each released promise that is no longer made. New ones are welcome.
func (p promises) keep(t *testing.T, name string) {
	t.Helper()
	file := filepath.Join("testdata", "released", name+".txt")
	text, err := os.ReadFile(file)
	lab.Must(t, err)
	released := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, broken := range p.lacks(released) {
		t.Errorf("a release has promised: %s", broken)
	}
	if *release {
		all := slices.Compact(slices.Sorted(slices.Values(append(released, p...))))
		lab.Must(t, os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o644))
	} else if len(released) == 0 {
		t.Errorf("%s is empty", file)
	}
}

func (p promises) lacks(released []string) []string {
	return slices.DeleteFunc(slices.Clone(released), func(line string) bool { return slices.Contains(p, line) })
}

// schema is as much of a JSON Schema as a promise rests on.
type schema struct {
	Ref        string `json:"$ref"`
	Type       any
	Enum       []string
	Items      *schema
	Properties map[string]json.RawMessage
	Required   []string
}

// A direction is the way that a value travels. What Wilco takes may not demand
// more than it did, and what it gives may not leave out what it always had.
type direction string

const (
	takes direction = "takes"
	gives direction = "gives"
)

// describe adds the promises of a schema, and of the definitions that it reaches.
func (p *promises) describe(way direction, name string, raw json.RawMessage, defs map[string]json.RawMessage) {
	var s schema
	_ = json.Unmarshal(raw, &s) // The schema `true` admits anything, and promises only its name.
	for ; s.Items != nil; s = *s.Items {
		name += "[]"
	}
	if s.Ref != "" {
		def := path.Base(s.Ref)
		p.add("%s %s: %s", way, name, def)
		if !slices.ContainsFunc(*p, func(line string) bool { return strings.HasPrefix(line, fmt.Sprintf("%s %s: ", way, def)) }) {
			p.describe(way, def, defs[def], defs)
		}
		return
	}
	p.add("%s %s: %v", way, name, s.Type)
	for _, value := range s.Enum {
		p.add("%s %s = %s", way, name, value)
	}
	if way == takes && s.Type == "object" {
		p.add("%s %s with only %v", way, name, slices.Sorted(slices.Values(s.Required)))
	}
	for field, raw := range s.Properties {
		p.describe(way, name+"."+field, raw, defs)
		if way == gives && slices.Contains(s.Required, field) {
			p.add("%s %s.%s always", way, name, field)
		}
	}
}

func TestOnlyABreakingChangeBreaksAPromise(t *testing.T) {
	const before = `{"type": "object", "required": ["a"], "properties": {"a": {"type": "string", "enum": ["x"]}, "b": {"type": "integer"}}}`
	for _, test := range []struct {
		old, new     string
		takes, gives bool
	}{
		{`"b": {`, `"c": true, "b": {`, false, false},
		{`["x"]`, `["x", "y"]`, false, false},
		{`["x"]`, `["y"]`, true, true},
		{`"b"`, `"c"`, true, true},
		{`integer`, `string`, true, true},
		{`["a"]`, `["a", "b"]`, true, false},
		{`["a"]`, `["b"]`, true, true},
	} {
		for way, breaks := range map[direction]bool{takes: test.takes, gives: test.gives} {
			var released, now promises
			released.describe(way, "T", []byte(before), nil)
			now.describe(way, "T", []byte(strings.Replace(before, test.old, test.new, 1)), nil)
			if broken := now.lacks(released); (len(broken) > 0) != breaks {
				t.Errorf("%s %s for %s: broke %q", way, test.new, test.old, broken)
			}
		}
	}
}

func TestReleasedProtocol(t *testing.T) {
	t.Parallel()
	var root struct {
		Defs      map[string]json.RawMessage  `json:"$defs"`
		Constants []struct{ Name, Value any } `json:"x-constants"`
		Codes     []struct{ Name, Value any } `json:"x-error-codes"`
	}
	text, err := os.ReadFile("../../../docs/protocol.schema.json")
	lab.Must(t, err)
	decode(t, text, &root)

	var p promises
	for _, constant := range append(root.Constants, root.Codes...) {
		p.add("const %s = %v", constant.Name, constant.Value)
	}
	for _, group := range []string{"Requests", "Notifications"} {
		var methods struct{ Properties map[string]schema }
		decode(t, root.Defs[group], &methods)
		for name, method := range methods.Properties {
			if params := method.Properties["params"]; name == "state/event" || name == "link/panes" {
				p.describe(gives, name, params, root.Defs)
			} else {
				p.describe(takes, name, params, root.Defs)
			}
			if result, isRequest := method.Properties["result"]; isRequest {
				p.describe(gives, name, result, root.Defs)
			}
		}
	}
	p.keep(t, "protocol")
}

func TestReleasedTools(t *testing.T) {
	t.Parallel()
	list, err := connectTools(newPerson(t)).session.ListTools(t.Context(), nil)
	lab.Must(t, err)
	var p promises
	for _, tool := range list.Tools {
		input, _ := json.Marshal(tool.InputSchema)
		p.describe(takes, tool.Name, input, nil)
		if tool.OutputSchema != nil {
			output, _ := json.Marshal(tool.OutputSchema)
			p.describe(gives, tool.Name, output, nil)
		}
	}
	p.keep(t, "mcp")
}

var (
	usageLine = regexp.MustCompile(`Usage:\n  (.*?)(?: \[flags\])?\n`)
	verbLine  = regexp.MustCompile(`(?m)^  ([a-z-]+) +[A-Z]`)
	flagLine  = regexp.MustCompile(`(?m)^ +(-\w, )?(--[a-z-]+)( \S)?`)
)

func TestReleasedVerbsAndFlags(t *testing.T) {
	t.Parallel()
	person := newPerson(t)
	var p promises
	var visit func(verb ...string)
	visit = func(verb ...string) {
		help := person.Output(append([]string{"help"}, verb...)...)
		name := strings.Join(append([]string{"wilco"}, verb...), " ")
		p.add("%s", usageLine.FindStringSubmatch(help)[1])
		for _, flag := range flagLine.FindAllStringSubmatch(help, -1) {
			p.add("%s %s%s", name, flag[2], map[bool]string{true: " VALUE"}[flag[3] != ""])
			if short := strings.TrimSuffix(flag[1], ", "); short != "" && short != "-h" {
				p.add("%s %s is %s", name, short, flag[2])
			}
		}
		_, listing, _ := strings.Cut(help, "Usage:")
		under := slices.DeleteFunc(verbLine.FindAllStringSubmatch(listing, -1), func(found []string) bool {
			return slices.Contains([]string{"wilco", "help", "completion"}, found[1])
		})
		if !strings.Contains(help, "Examples:") {
			t.Errorf("%s --help has no example", name)
		}
		for _, found := range under {
			visit(append(slices.Clone(verb), found[1])...)
		}
	}
	visit()
	p.keep(t, "verbs")
}

func decode(t *testing.T, text []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(text, into); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
}
