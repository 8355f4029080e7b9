package stub

import (
	"strings"

	"github.com/tidwall/gjson"
)

// summaryPreface marks the model's own summary. After a compaction, Codex puts it behind the earlier prompts, as the user's.
const summaryPreface = "summary produced by the other language model"

// openAI is the Responses API, as Codex uses it.
type openAI struct {
	*stream
	said strings.Builder
}

func (o *openAI) read(body gjson.Result) (conversation []item, turn bool) {
	for _, input := range body.Get("input").Array() {
		switch {
		case input.Get("role").Str == "assistant", strings.Contains(input.Get("content.0.text").Str, summaryPreface):
			conversation = append(conversation, texts(assistant, input.Get("content"))...)
		case input.Get("role").Str == "user":
			conversation = append(conversation, texts(user, input.Get("content"))...)
		case strings.HasSuffix(input.Get("type").Str, "_output"):
			conversation = append(conversation, texts(tool, input.Get("output"))...)
		}
	}
	if body.Get("text.format").IsObject() {
		o.fixed = stubTitle
	}
	return conversation, o.fixed == ""
}

func (o *openAI) message(content ...object) object {
	return object{"type": "message", "role": "assistant", "id": o.id("msg"), "content": append([]object{}, content...)}
}

func (o *openAI) begin() {
	o.event("response.created", object{"response": object{"id": o.id("resp")}})
	o.event("response.output_item.added", object{"output_index": 0, "item": o.message()})
}

func (o *openAI) say(text string) {
	o.said.WriteString(text)
	o.event("response.output_text.delta", object{"item_id": o.id("msg"), "output_index": 0, "content_index": 0, "delta": text})
}

func (o *openAI) end(reply Reply) {
	if reply.Call != nil && reply.Call.Plan != "" { // Here a plan is no call.
		o.say("\n<proposed_plan>\n" + reply.Call.Plan + "\n</proposed_plan>\n")
		reply.Call = nil
	}
	o.event("response.output_item.done", object{"output_index": 0, "item": o.message(object{"type": "output_text", "text": o.said.String()})})
	if reply.Call != nil {
		call := o.tool(*reply.Call)
		call["type"], call["id"], call["call_id"] = "function_call", o.id("fc"), o.id("call")
		o.event("response.output_item.done", object{"output_index": 1, "item": call})
	}
	tokens := max(reply.InputTokens, 10)
	o.event("response.completed", object{"response": object{
		"id":    o.id("resp"),
		"usage": object{"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5},
	}})
}

func (o *openAI) tool(call Call) object {
	switch {
	case call.Command != "":
		arguments := object{"cmd": call.Command, "yield_time_ms": 30000}
		if call.Escalate {
			arguments["sandbox_permissions"], arguments["justification"] = "require_escalated", "May I run it?"
		}
		return object{"name": "exec_command", "arguments": encode(arguments)}
	case call.Questions != nil:
		arguments := questions(call, func(q Question) object { return object{"id": strings.ToLower(q.Topic)} })
		return object{"name": "request_user_input", "arguments": encode(arguments)}
	case call.File != "": // With this model it has no tools for files, and takes a patch from its shell.
		return o.tool(Call{Command: patch(call)})
	case call.Server == "": // One of its own, as namespace.name.
		namespace, name, _ := strings.Cut(call.Tool, ".")
		return object{"namespace": namespace, "name": name, "arguments": encode(orEmpty(call.Arguments))}
	default:
		return object{"namespace": "mcp__" + call.Server, "name": call.Tool, "arguments": encode(orEmpty(call.Arguments))}
	}
}

func patch(call Call) string {
	marked := func(mark, text string) string {
		return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark) + "\n"
	}
	change := "*** Add File: " + call.File + "\n"
	switch {
	case call.New == "":
		return "cat " + call.File
	case call.Old != "":
		change = "*** Update File: " + call.File + "\n@@\n" + marked("-", call.Old)
	}
	return "apply_patch <<'END'\n*** Begin Patch\n" + change + marked("+", call.New) + "*** End Patch\nEND"
}
