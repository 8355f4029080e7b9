package stub

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Suggestion is what the model proposes when Claude Code asks for the person's next prompt.
const Suggestion = "run the tests"

// anthropic is the Messages API, as Claude Code uses it.
type anthropic struct {
	*stream
	model string
}

func (a *anthropic) read(body gjson.Result) (conversation []item, turn bool) {
	a.model = body.Get("model").Str
	for _, message := range body.Get("messages").Array() {
		content := message.Get("content")
		if message.Get("role").Str == "assistant" {
			conversation = append(conversation, texts(assistant, content)...)
			continue
		}
		for _, result := range content.Get(`#(type=="tool_result")#.content`).Array() {
			conversation = append(conversation, texts(tool, result)...)
		}
		for _, it := range texts(user, content) {
			it.note = message.Get("role").Str == "system"
			conversation = append(conversation, it)
		}
	}
	switch {
	case body.Get("tools.#").Int() == 0:
		a.fixed = stubTitle
	case slices.ContainsFunc(tail(conversation), func(it item) bool { return strings.Contains(it.text, "SUGGESTION MODE") }):
		a.fixed = Suggestion
	}
	return conversation, a.fixed == ""
}

func (a *anthropic) begin() {
	a.event("message_start", object{"message": object{
		"id": a.id("msg"), "type": "message", "role": "assistant", "model": a.model,
		"content": []object{}, "usage": object{"input_tokens": 10, "output_tokens": 1},
	}})
	a.event("content_block_start", object{"index": 0, "content_block": object{"type": "text", "text": ""}})
}

func (a *anthropic) say(text string) {
	a.event("content_block_delta", object{"index": 0, "delta": object{"type": "text_delta", "text": text}})
}

func (a *anthropic) end(reply Reply) {
	a.event("content_block_stop", object{"index": 0})
	stop := "end_turn"
	if reply.Call != nil {
		stop = "tool_use"
		name, input := a.tool(*reply.Call)
		a.event("content_block_start", object{"index": 1, "content_block": object{"type": "tool_use", "id": a.id("toolu"), "name": name, "input": object{}}})
		a.event("content_block_delta", object{"index": 1, "delta": object{"type": "input_json_delta", "partial_json": encode(input)}})
		a.event("content_block_stop", object{"index": 1})
	}
	a.event("message_delta", object{
		"delta": object{"stop_reason": stop},
		"usage": object{"input_tokens": max(reply.InputTokens, 10), "output_tokens": 5},
	})
	a.event("message_stop", object{})
}

func (*anthropic) tool(call Call) (name string, input object) {
	switch {
	case call.Command != "":
		return "Bash", object{"command": call.Command, "description": "Run it"}
	case call.Questions != nil:
		return "AskUserQuestion", questions(call, multiSelect)
	case call.Plan != "":
		return "ExitPlanMode", object{"plan": call.Plan}
	case call.File != "":
		return fileTools{"Read", "Write", "Edit", "file_path", "content", "old_string", "new_string"}.use(call)
	case call.Server == "":
		return call.Tool, orEmpty(call.Arguments)
	default:
		return "mcp__" + call.Server + "__" + call.Tool, orEmpty(call.Arguments)
	}
}
