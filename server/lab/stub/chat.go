package stub

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// chat is the Chat Completions API, as OpenCode, Qwen Code and Copilot CLI use it.
type chat struct {
	*stream
	streaming bool
	tools     toolbox
	said      strings.Builder
}

func (c *chat) read(body gjson.Result) (conversation []item, turn bool) {
	c.streaming, c.tools = body.Get("stream").Bool(), newToolbox(body.Get("tools.#.function"))
	roles := map[string]role{"user": user, "tool": tool, "assistant": assistant}
	for _, message := range body.Get("messages").Array() {
		if role, ok := roles[message.Get("role").Str]; ok {
			conversation = append(conversation, texts(role, message.Get("content"))...)
		}
	}
	switch {
	case slices.ContainsFunc(tail(conversation), func(it item) bool { return strings.Contains(it.text, "SUGGESTION MODE") }):
		c.fixed = Suggestion
	case !c.tools.ownLoop():
		c.fixed = "Stub title"
	}
	return conversation, c.fixed == ""
}

func (*chat) begin() {}

func (c *chat) say(text string) {
	c.said.WriteString(text)
	if c.streaming {
		c.data(encode(c.completion("delta", object{"content": text}, nil)))
	}
}

func (c *chat) end(reply Reply) {
	message, finish := object{}, "stop"
	if reply.Call != nil {
		name, arguments := c.tool(*reply.Call)
		function := object{"name": name, "arguments": encode(arguments)}
		message["tool_calls"], finish = []object{{"index": 0, "id": c.id("call"), "type": "function", "function": function}}, "tool_calls"
	}
	field := "delta"
	if !c.streaming {
		field, message["content"] = "message", c.said.String()
	}
	last, tokens := c.completion(field, message, finish), max(reply.InputTokens, 10)
	last["usage"] = object{"prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5}
	if !c.streaming {
		c.plain(http.StatusOK, last)
		return
	}
	c.data(encode(last))
	c.data("[DONE]")
}

func (c *chat) tool(call Call) (name string, arguments object) {
	switch name, arguments = c.tools.use(call); {
	case c.tools.asker() != "ask_user": // The rest is Copilot CLI's.
	case call.Questions != nil:
		arguments = form(call.Questions)
	case call.Plan != "":
		arguments = object{"summary": call.Plan}
	}
	return name, arguments
}

// form spells its fields itself, since a map would lose their order.
func form(questions []Question) object {
	var fields []string
	for _, q := range questions {
		field := object{"type": "string", "enum": q.Options}
		if q.Several {
			field = object{"type": "array", "items": field}
		}
		field["title"], field["description"] = q.Topic, q.Text
		fields = append(fields, encode(strings.ToLower(q.Topic))+":"+encode(field))
	}
	return object{"message": questions[0].Text, "requestedSchema": object{"properties": json.RawMessage("{" + strings.Join(fields, ",") + "}")}}
}

func (c *chat) completion(field string, message object, finish any) object {
	message["role"] = "assistant"
	return object{
		"id": c.id("chat"), "object": "chat.completion.chunk", "created": 1, "model": "stub",
		"choices": []object{{"index": 0, field: message, "finish_reason": finish}},
	}
}
