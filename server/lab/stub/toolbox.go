package stub

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A toolbox is the names of the tools that a request offers. Where several
// agents share an API, it tells what this one calls each of them.
type toolbox []string

func newToolbox(declarations gjson.Result) (names toolbox) {
	for _, name := range declarations.Get("#.name").Array() {
		names = append(names, name.Str)
	}
	return names
}

// first returns the first of names that is offered.
func (t toolbox) first(names ...string) string {
	for _, name := range names {
		if slices.Contains(t, name) {
			return name
		}
	}
	return ""
}

func (t toolbox) asker() string { return t.first("ask_user", "ask_user_question", "question") }

// ownLoop tells the agent's own loop from its helpers, such as the one with which
// Qwen Code keeps notes. They may have a shell, but cannot ask the person.
func (t toolbox) ownLoop() bool { return t.asker() != "" }

func (t toolbox) use(call Call) (name string, arguments object) {
	switch {
	case call.Command != "":
		return t.first("run_shell_command", "bash"), object{"command": call.Command, "description": "Run it"}
	case call.Question != "":
		return t.asker(), object{"questions": []object{question(call.Question)}}
	}
	for _, name := range t {
		if strings.Contains(name, call.Server) && strings.HasSuffix(name, call.Tool) {
			return name, orEmpty(call.Arguments)
		}
	}
	// Qwen Code lists no MCP tool, and has one tool that calls any.
	return "tool_call", object{"name": "mcp__" + call.Server + "__" + call.Tool, "arguments": orEmpty(call.Arguments)}
}

func orEmpty(arguments object) object {
	if arguments == nil {
		return object{}
	}
	return arguments
}
