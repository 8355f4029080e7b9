package main

import (
	"maps"

	"wilco/server/lab/stub"
)

// A delegation is an agent's tool for starting a subagent.
type delegation struct {
	tool string
	// brief names the argument that has the subagent's prompt.
	brief     string
	arguments map[string]any
}

// delegations are by agent. Pi has no subagents.
var delegations = map[string]delegation{
	"claude":   {"Agent", "prompt", map[string]any{"subagent_type": "general-purpose", "description": "Look", "run_in_background": true}},
	"codex":    {"multi_agent_v1.spawn_agent", "message", nil},
	"gemini":   {"invoke_agent", "prompt", map[string]any{"agent_name": "generalist"}},
	"opencode": {"task", "prompt", map[string]any{"subagent_type": "general", "description": "Look"}},
	"kilo":     {"task", "prompt", map[string]any{"subagent_type": "general", "description": "Look"}},
	"qwen":     {"agent", "prompt", map[string]any{"subagent_type": "general-purpose", "description": "Look", "run_in_background": false}},
	"copilot":  {"task", "prompt", map[string]any{"agent_type": "general-purpose", "name": "kid", "description": "Look", "mode": "sync"}},
}

func (d delegation) call(prompt string) *stub.Call {
	arguments := map[string]any{d.brief: prompt}
	maps.Copy(arguments, d.arguments)
	return &stub.Call{Tool: d.tool, Arguments: arguments}
}
