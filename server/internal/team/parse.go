package team

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"wilco/protocol"
	"wilco/server/internal/config"
	"wilco/server/internal/core"
	"wilco/server/internal/core/engine"
)

const example = `a member looks like [agents.lead], with agent = "claude" on the next line`

var memberKeys = []string{"agent", "args", "prompt", "worktree"}

// barred has the keys that people will try, and why the file does without them.
var barred = map[string]string{
	"env": noVariables, "environment": noVariables,
	"profile": noProfiles, "profiles": noProfiles, "command": noProfiles, "program": noProfiles,
}

const (
	noVariables = "this file comes with a repository, so it cannot set the environment; set variables in the terminal that runs `wilco up`"
	noProfiles  = "this file comes with a repository, so it cannot define a profile or its program; put that in your own profiles folder, and name it with agent"
)

// A checker gathers a file's mistakes.
type checker struct {
	path     string
	mistakes Mistakes
}

func (c *checker) mistake(line int, format string, args ...any) {
	c.mistakes = append(c.mistakes, protocol.Problem{File: c.path, Line: line, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) err() error {
	if len(c.mistakes) == 0 {
		return nil
	}
	slices.SortStableFunc(c.mistakes, func(a, b protocol.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return c.mistakes
}

type parser struct {
	checker
	lines   map[string]int
	members []Member
}

// An entry is a key of a table. Its path is the whole dotted key.
type entry struct {
	key, path string
	line      int
	value     any
}

// parse returns the members in the file's order.
func parse(path string, data []byte) ([]Member, error) {
	document, problem := config.Decode(data, example)
	p := parser{checker: checker{path: path}, lines: document.Lines}
	if problem != nil {
		p.mistake(problem.Line, "%s", problem.Message)
	}
	for e := range p.entries("", document.Tree) {
		switch agents, isTable := e.value.(map[string]any); {
		case core.Fold(e.key) != "agents":
			p.unknown(e, "; "+example)
		case !isTable:
			p.mistake(e.line, "agents must be a table: %s", example)
		default:
			for member := range p.entries(e.path+".", agents) {
				p.member(member)
			}
		}
	}
	if len(p.members) == 0 && len(p.mistakes) == 0 {
		p.mistake(0, "it has no member: %s", example)
	}
	return p.members, p.err()
}

// entries goes through a table in the file's order. Keys that differ only in case are one key, given twice.
func (p *parser) entries(prefix string, table map[string]any) iter.Seq[entry] {
	keys := slices.Sorted(maps.Keys(table))
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(p.lines[prefix+a], p.lines[prefix+b]) })
	return func(yield func(entry) bool) {
		first := map[string]int{}
		for _, key := range keys {
			e := entry{key, prefix + key, p.lines[prefix+key], table[key]}
			if line, given := first[core.Fold(key)]; given {
				p.mistake(e.line, "%q is on line %d already, and letter case makes no difference", key, line)
			} else if first[core.Fold(key)] = e.line; !yield(e) {
				return
			}
		}
	}
}

func (p *parser) unknown(e entry, advice string) {
	if why, known := barred[core.Fold(e.key)]; known {
		p.mistake(e.line, "%s", why)
	} else {
		p.mistake(e.line, "there is no key %q here%s", e.key, advice)
	}
}

func (p *parser) member(heading entry) {
	table, isTable := heading.value.(map[string]any)
	if !isTable {
		p.mistake(heading.line, "%q needs a heading with a name above it: %s", heading.key, example)
		return
	}
	before := len(p.mistakes)
	m := Member{Line: heading.line, Args: []string{}, lines: map[string]int{}}
	for e := range p.entries(heading.path+".", table) {
		key := core.Fold(e.key)
		switch m.lines[key] = e.line; key {
		case "agent":
			m.Agent = core.Fold(p.filled(e))
		case "args":
			m.Args = p.list(e)
		case "prompt":
			m.Prompt = strings.TrimSpace(p.text(e))
		case "worktree":
			m.Worktree = p.filled(e)
		default:
			p.unknown(e, "; the nearest is "+nearestKey(key))
		}
	}
	if m.Agent == "" && len(p.mistakes) == before { // Otherwise the key may only be misspelled.
		p.mistake(m.Line, `%q needs an agent, as in agent = "claude"`, heading.key)
	}
	var err error
	if m.Name, err = engine.CleanName(heading.key); err != nil {
		p.mistake(m.Line, "%v", err)
	}
	p.members = append(p.members, m)
}

func nearestKey(key string) string {
	return slices.MinFunc(memberKeys, func(a, b string) int {
		return cmp.Compare(levenshtein.ComputeDistance(key, a), levenshtein.ComputeDistance(key, b))
	})
}

func (p *parser) text(e entry) string {
	text, ok := e.value.(string)
	if !ok {
		p.mistake(e.line, "%s must be text, in quotes", e.key)
	} else if strings.ContainsRune(text, 0) {
		p.mistake(e.line, "%s has a NUL character, which no agent can be given", e.key)
	}
	return core.Clean(text)
}

func (p *parser) filled(e entry) string {
	text := strings.TrimSpace(p.text(e))
	if _, isText := e.value.(string); isText && text == "" {
		p.mistake(e.line, "%s is empty", e.key)
	}
	return text
}

func (p *parser) list(e entry) []string {
	values, ok := e.value.([]any)
	if !ok {
		p.mistake(e.line, `%s must be a list, as in ["--model", "opus"]`, e.key)
	}
	texts := []string{}
	for _, value := range values {
		texts = append(texts, p.text(entry{key: "each of " + e.key, line: e.line, value: value}))
	}
	return texts
}
