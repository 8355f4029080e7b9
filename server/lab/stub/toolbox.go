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
	case call.Questions != nil && t.asker() == "question":
		return t.asker(), questions(call, func(q Question) object { return object{"multiple": q.Several} })
	case call.Questions != nil:
		return t.asker(), questions(call, multiSelect)
	case call.Plan != "":
		return "exit_plan_mode", object{"plan": call.Plan}
	case call.File != "":
		return t.files().use(call)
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

// fileTools are one agent's names for its tools on files, and for their arguments.
type fileTools struct{ read, write, edit, path, content, old, new string }

func (t toolbox) files() fileTools {
	switch t.first("create", "write") {
	case "create":
		return fileTools{"view", "create", "edit", "path", "file_text", "old_str", "new_str"}
	case "write":
		return fileTools{"read", "write", "edit", "filePath", "content", "oldString", "newString"}
	}
	return fileTools{"read_file", "write_file", t.first("replace", "edit"), "file_path", "content", "old_string", "new_string"}
}

func (f fileTools) use(call Call) (name string, arguments object) {
	switch {
	case call.New == "":
		return f.read, object{f.path: call.File}
	case call.Old == "":
		return f.write, object{f.path: call.File, f.content: call.New}
	}
	return f.edit, object{f.path: call.File, f.old: call.Old, f.new: call.New}
}
